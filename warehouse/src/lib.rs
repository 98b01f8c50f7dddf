//! Segments, commits, the catalog and their mirrors.
//!
//! Everything is a write-once file named by its hash, apart from one small head record that names the latest commit.
//! A reader holds a [`Snapshot`] of one commit, and checks every byte that it takes from disk. A writer stages a
//! [`Change`], which counts once two mirrors hold all of it and its head. `docs/format.md` describes the files.
//!
//! ```
//! use terra_grid::{Layer, Scale, Square};
//! use terra_warehouse::{Action, Location, Report, Tile, Warehouse};
//!
//! let folder = tempfile::tempdir()?;
//! let warehouse = Warehouse::open_or_create(&Location::from(folder.path()))?;
//! let layer = Layer { theme: "photo".parse()?, vintage: "2021".parse()? };
//! let square = Square::new(Scale::new(10).unwrap(), "10N".parse()?, 171, 1310).unwrap();
//! let key = square.key(0).unwrap();
//! let tile = Tile::from_parts([Some("the encoded pixels".into())]);
//!
//! let change = warehouse.begin(|| println!("waiting for another writer"))?;
//! change.put_segment(&layer, square, vec![(key, tile.clone())])?;
//! change.commit(Report::new(Action::Load))?;
//! assert_eq!(warehouse.snapshot().tile(&layer, key)?, Some(tile));
//!
//! warehouse.undo(|| ())?;
//! assert_eq!(warehouse.snapshot().tile(&layer, key)?, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod catalog;
mod change;
mod digest;
mod error;
mod folder;
mod format;
mod location;
mod measure;
mod mirrors;
mod original;
mod overlay;
mod problem;
mod scene;
mod seam;
mod session;
mod site;
mod snapshot;
mod stacking;
mod storage;
#[cfg(test)]
mod tests;
mod theme;
mod tile;
mod upkeep;
mod warehouse;
mod witness;

pub use catalog::query::SceneQuery;
pub use catalog::scenes::SceneSummary;
pub use catalog::summary::{Theme, ThemeSummary, VintageSummary, ZoneSummary};
pub use change::{Attempt, Change, Committed, Overlap, Part, Parts, SegmentSize, StagedSegment};
pub use digest::Digest;
pub use error::{Error, FolderUse, OwnChange, RebuildRefusal, Result};
pub use folder::{CONSOLE_FOLDER, LEDGER_FOLDER, REVOCATIONS_FOLDER};
pub use format::action::Action;
pub use format::commit::CommitId;
pub use format::log::{LogEntry, LoggedScene, Reject, Report};
pub use location::Location;
pub use measure::Measure;
pub use mirrors::scrub_record::ScrubProgress;
pub use original::{HiddenGround, Original, OriginalFile, OriginalRole, OriginalTotals, PIECE_BYTES, Pieces};
pub use overlay::StoredOverlay;
pub use overlay::access::OverlayAccess;
pub use overlay::name::OverlayName;
pub use problem::{MirrorCondition, MirrorProblem};
pub use scene::{Condition, DataOutline, DatumShift, Field, Opaque, Placed, Scene, SceneId, field_name};
pub use seam::Seam;
pub use site::about::About;
pub use site::first_view::{Camera, FirstView, ViewLayer};
pub use site::logo::{Logo, LogoError, LogoFile, LogoFormat, MAX_LOGO_BYTES};
pub use site::update::SiteUpdate;
pub use site::{Site, Units};
pub use snapshot::{Attachment, OriginalReader, OriginalStore, Snapshot};
pub use stacking::{Precedence, StackingOrder, Standing, Tier};
pub use theme::access::{Downloads, ThemeAccess};
pub use theme::details::{ThemeKey, ThemeKeys, Title};
pub use theme::project::ProjectName;
pub use theme::update::{Privacy, ThemeUpdate, ThemeUpdated};
pub use tile::{Tile, TileId, TileSet};
pub use upkeep::background::Upkeep;
pub use upkeep::gc::Collected;
pub use upkeep::losses::Loss;
pub use upkeep::rebuild::{Rebuild, Rebuilt};
pub use upkeep::scrub::Scrubbed;
pub use upkeep::sharded_loads::ShardedLoad;
pub use upkeep::status::{FinishedScrub, MirrorState, MirrorStatus, Status};
pub use upkeep::sync::Synced;
pub use upkeep::undo::{Reversible, Reverted};
pub use warehouse::Warehouse;
pub use witness::staleness::Staleness;
