//! Loads scenes into a warehouse, corrects them and withdraws them.
//!
//! A tile is a function of the active scenes' files and recipes. Each command only says which scenes change, and one
//! planner turns that into a commit. A module uses only those above it in this table.
//!
//! | Module | Does |
//! |---|---|
//! | `report/` | Errors, rejections, notes and progress, all typed |
//! | `scene/` | What a scene is: id, source, settings, findings, fields and recipe; and its stored record |
//! | `pixels/` | Any window of a scene, through a cache with one memory budget |
//! | `date_text/` | Dates as people write them, in names and tags |
//! | `context` | Threads, temporary files and datum grids |
//! | `gone` | Whether a stored scene's source is still there |
//! | `private_paths` | The folders and files that have been loaded privately |
//! | `find/` | Sorts a delivery's files into scenes, sidecars and the rest |
//! | `table/` | Tables that give each file its settings, or correct stored scenes |
//! | `confined` | Finds what to load in a folder from which nothing may lead elsewhere, such as an upload |
//! | `inspect/` | Decides one scene's recipe from its file and its settings |
//! | `originals/` | Stores a scene's files in the warehouse, and gives them back |
//! | `cut/` | Redraws dirty tiles and their pyramid |
//! | `plan/` | The planner: from edits to scenes, through guards and the cutter, to a commit |
//! | `selector`, `listing` | The stored scenes that a person names, and a list of them |
//! | `align/` | Matches scenes against other imagery, and says where they belong |
//! | `balance/` | Evens out the colours of photos and finds their seams, as a command and for scenes that join them |
//! | `load/`, `edit/`, `realign`, `rename`, `withdraw` | The commands: each makes a plan |
//! | `load_and_edit` | Joins a load and the corrections in its tables into one plan |
//! | `scans/` | A scene's own pixels and a trial fit, for placing it by hand |
//! | `review/` | The thumbnails of a dry run |
//! | `watch/` | Tells what has arrived in a watched folder, and loads it |
//! | `loader` | The entry points |
//!
//! ```
//! use terra_loader::{Config, LoadOptions, Loader, Monitor, SceneAction};
//! use terra_warehouse::Warehouse;
//!
//! # let folder = tempfile::tempdir()?;
//! # let photo = folder.path().join("photo.png");
//! # let pixels = terra_raster::Picture::from_fn(8, 8, |_, _| terra_raster::Rgba::grey(90));
//! # std::fs::write(&photo, terra_raster::png::encode(&pixels)?)?;
//! # std::fs::write(photo.with_extension("pgw"), "1 0 0 -1 420000.5 4509999.5")?;
//! # std::fs::write(photo.with_extension("prj"), "EPSG:26912")?;
//! let loader = Loader::new(&Config::default())?;
//! let delivery = loader.find(&[photo])?;
//! let warehouse = Warehouse::open_or_create(&folder.path().join("warehouse").as_path().into())?;
//!
//! let mut options = LoadOptions::default();
//! options.settings.vintage = Some("2021".parse()?);
//! let monitor = Monitor::new(|progress| println!("{progress:?}"));
//! let summary = loader.load(&warehouse, delivery, &options, &monitor)?;
//!
//! assert_eq!(summary.scenes[0].action, SceneAction::Added);
//! assert_eq!(summary.scenes[0].layer().to_string(), "photo@2021");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod align;
mod balance;
mod confined;
mod context;
mod cut;
mod date_text;
mod edit;
mod find;
mod gone;
mod inspect;
mod listing;
mod load;
mod load_and_edit;
mod loader;
mod originals;
mod pixels;
mod plan;
mod points_file;
mod private_paths;
mod realign;
mod rename;
mod report;
mod review;
mod sampling;
mod scans;
mod scene;
mod selector;
mod table;
#[cfg(test)]
mod tests;
mod watch;
mod withdraw;

pub use align::{Aligned, Alignment, FlightMoved, FramePlaced, Heights, MatchedWith, Unaligned};
pub use balance::{BalanceOptions, Colours};
pub use context::{Config, RemoteAccess};
pub use cut::Cost;
pub use date_text::{DateError, parse_vintage};
pub use edit::{Correction, EditOptions};
pub use find::Delivery;
pub use listing::{ListedScene, SceneFilter};
pub use load::LoadOptions;
pub use loader::Loader;
pub use originals::{KeptScene, KeptScenes, Restored};
pub use plan::{Guards, SceneAction, SceneReport, Shard, Summary};
pub use realign::AlignOptions;
pub use rename::Rename;
pub use report::{BadRow, Balanced, RowFault, RowPlace};
pub use report::{
    CalibrationFault, CatalogFault, Error, Monitor, Note, NoteKind, Outlier, PlacementFault, Progress, Rejected,
    Rejection, SettingName, SkipReason, Skipped,
};
pub use review::{Thumbnails, UnplacedPicture};
pub use scans::{Lattice, MarkedPoint, PointResidual, SCAN_TILE_PIXELS, ScanPlacement, Scans, Trial};
pub use scene::{
    AlphaBand, Bands, Basis, Calibration, CollarMode, CrsDefinition, Cutline, Finding, Findings, GivenPoints,
    GroundSize, Nodata, RoughPlace, Settings, Shift, StretchRange, Subject,
};
pub use scene::{Index, InvalidField, ValueUnit, field_name, parse_field};
pub use table::SceneCells;
pub use terra_adjust::{FitError, Model};
pub use watch::{HeldBack, Leftovers, Mark, Pass, PassEvent, Selection, Settling, Survey, WatchedFolder};
pub use withdraw::Withdrawal;
