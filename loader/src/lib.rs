//! Reads scenes, plans a load and cuts it into tiles.
//!
//! A load has three steps. The **survey** reads each file's header and a few samples, and writes down every decision
//! in a recipe. The **plan** holds those scenes against the warehouse: new, unchanged, moved, replacing or clashing.
//! The **cut** redraws the tiles that the change touches, from every scene that touches them.
//!
//! A tile is a function of the active scenes' files and recipes, and of nothing else.

mod affine;
mod clip;
mod collar;
mod cut;
mod fault;
mod footprint;
mod format;
mod grids;
mod input;
mod load;
mod options;
mod plan;
mod position;
mod publish;
mod recipe;
mod scatter;
mod shard;
mod source;
mod stretch;
mod summary;
mod survey;
mod withdraw;

use std::path::PathBuf;

pub use clip::Cutline;
pub use cut::Estimate;
pub use fault::Fault;
pub use grids::Grids;
pub use load::{dry_run, load};
pub use options::{Alpha, Bands, HeightUnit, Nodata, Options, Range, Trim};
pub use shard::Shard;
pub use summary::{Action, SceneReport, Summary};
pub use withdraw::withdraw;

/// What stops a whole load or withdrawal. Nothing has changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Codec(#[from] terra_raster::Error),
    #[error(transparent)]
    Grid(#[from] terra_grid::Error),
    #[error("{}: {fault}", path.display())]
    File { path: PathBuf, fault: Fault },
    #[error("found no imagery in {paths}; Terra reads TIFF, JPEG, PNG and JPEG 2000, also in zips")]
    NoImagery { paths: String },
    #[error(
        "this load needs about {needed_mb} MB on each mirror, and only {free_mb} MB are free; make room, or run terra gc"
    )]
    NoRoom { needed_mb: u64, free_mb: u64 },
    #[error("no scene has the path or id {0:?}; terra log lists them")]
    NoSuchScene(String),
    #[error("{name:?} is loaded into {found}, not {wanted}")]
    OtherTheme { name: String, found: terra_grid::ThemeName, wanted: terra_grid::ThemeName },
    #[error(
        "this would uncover pixels of {}, whose file has moved or changed; load it from where it is now, \
         or accept a hole with --force",
        .0.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
    )]
    WouldUncover(Vec<PathBuf>),
    #[error("another loader stored something that this change clashes with; run the command again")]
    Overtaken,
    #[error("scene {name} was recorded in a form that this version cannot read ({cause}); upgrade Terra")]
    NewerRecipe { name: String, cause: String },
}

/// How far a load has come. Reports may arrive from any thread.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Another change holds the warehouse.
    Waiting,
    Surveying {
        done: u64,
        scenes: u64,
    },
    /// Counted in tiles at the scenes' native scales.
    Cutting {
        done: u64,
        tiles: u64,
    },
    Publishing,
}

pub type Observer<'a> = &'a (dyn Fn(Progress) + Sync);
