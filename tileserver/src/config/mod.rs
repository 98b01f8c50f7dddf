//! What the operator sets when the server starts.

mod console;
mod featured;
mod opening;
mod public_url;
pub mod scans;

use std::sync::Arc;
use std::time::Duration;

use terra_grid::{DatumGrids, TileMatrixSet};
use terra_mosaic::SceneTiles;
use terra_warehouse::MirrorStatus;

pub use console::{ConsoleConfig, NoConsole, SceneDescriber, SceneDetails};
pub use featured::{FeaturedError, FeaturedPlace, FeaturedPlaces};
pub use opening::Opening;
pub use public_url::PublicUrl;

pub struct Config {
    /// For encoded tiles and decoded pixels together. Zero turns both caches off.
    pub cache_bytes: u64,
    /// How long clients may reuse a tile without asking again.
    pub max_age: Duration,
    pub public_url: Option<PublicUrl>,
    /// Offered beside Web Mercator and the UTM zones.
    pub matrix_sets: Vec<TileMatrixSet>,
    /// For the systems that requests name. They should be those that the scenes were loaded with.
    pub datum_grids: DatumGrids,
    /// Draws a scene by itself from its source.
    pub scene_tiles: Arc<SceneTiles>,
    pub featured: FeaturedPlaces,
    pub opening: Option<Opening>,
    pub max_connections: usize,
    /// How long a client may stay idle, take over a request's head or leave a reply unread.
    pub timeout: Duration,
    pub access_log: bool,
    pub console: Result<ConsoleConfig, NoConsole>,
    pub advice: Advice,
}

/// The remedies that replies name. The program that runs the server knows its own flags and commands, so it words them.
#[derive(Clone, Copy)]
pub struct Advice {
    /// Follows "this needs an operator's token; ".
    pub operator_token: &'static str,
    /// Follows "this server answers only to localhost; ".
    pub proxy: &'static str,
    /// Follows "ask for less, or " where a cutout is too large.
    pub export: &'static str,
    /// A sentence on how to import place names.
    pub import_places: &'static str,
    /// Follows "no mirror has a good copy of 2 files; ".
    pub lost_files: &'static str,
    /// What is wrong with a mirror, and the remedy. It must name no folder.
    pub mirror: fn(&MirrorStatus) -> Option<String>,
}

impl Advice {
    /// For the replies that anyone may get.
    pub(crate) fn for_visitors(self) -> Self {
        Self {
            export: "ask whoever runs this site for an export",
            import_places: "Whoever runs this site can add them.",
            ..self
        }
    }
}

/// Plain words, with no flag or command.
impl Default for Advice {
    fn default() -> Self {
        Self {
            operator_token: "ask the operator for one",
            proxy: "to put it behind a proxy, give it a public URL",
            export: "export the area",
            import_places: "Import a GeoNames, GNIS, GeoJSON or CSV file.",
            lost_files: "a scrub tells which imagery that affects",
            mirror: |mirror| mirror.detail.as_ref().map(ToString::to_string),
        }
    }
}
