//! What the console needs in order to place a scan by hand, and only the loader can give.

use std::error::Error;

use serde::{Deserialize, Serialize};
use terra_warehouse::Scene;
use utoipa::ToSchema;

use crate::reply::schema::LonLat;

pub enum ScanError {
    /// It has gone, and no original is kept.
    NoFile,
    Unreadable(Box<dyn Error + Send + Sync>),
}

/// Its methods block, and change nothing.
#[expect(clippy::disallowed_types, reason = "only `access` can call it")]
pub trait ScanPlacer: Send + Sync {
    fn placement(&self, snapshot: &terra_warehouse::Snapshot, scene: &Scene) -> Result<ScanPlacement, ScanError>;

    /// A square of its own picture when that has been halved so many times, as WebP. `None` beyond the picture.
    fn tile(
        &self,
        snapshot: &terra_warehouse::Snapshot,
        scene: &Scene,
        halvings: u32,
        column_and_row: [u32; 2],
    ) -> Result<Option<Vec<u8>>, ScanError>;

    fn try_points(
        &self,
        snapshot: &terra_warehouse::Snapshot,
        scene: &Scene,
        marked: &MarkedPoints,
    ) -> Result<Trial, ScanError>;

    /// Lets go of open files, decoded pixels and the snapshots that it was given.
    fn close_sources(&self);
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ControlPoint {
    /// Column and row, from the top left corner of the first pixel.
    #[schema(min_items = 2, max_items = 2)]
    pub pixel: [f64; 2],
    #[schema(value_type = LonLat)]
    pub ground: [f64; 2],
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkedPoints {
    pub points: Vec<ControlPoint>,
    /// Without one, the one that suits the points best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub model: Option<String>,
}

/// Evenly spaced places in a picture, row by row and from edge to edge, as longitude and latitude.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Vec<Vec<LonLat>>)]
pub struct Lattice(pub Vec<Vec<[f64; 2]>>);

/// How a scene is placed now.
#[derive(Serialize, ToSchema)]
pub struct ScanPlacement {
    pub marked: MarkedPoints,
    pub lattice: Lattice,
    /// The side of a tile of its pixels.
    pub tile_pixels: u32,
}

/// What an edit with some control points would do.
#[derive(Serialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Trial {
    Fitted {
        /// The text of a QGIS `.points` file, for an edit's `points`.
        points_file: String,
        /// The model and its errors, in words.
        description: String,
        /// One for each point.
        residuals: Vec<Residual>,
        resolution_m: f64,
        lattice: Lattice,
    },
    Refused {
        cause: String,
    },
}

#[derive(Serialize, ToSchema)]
pub struct Residual {
    /// From where the point is marked in the picture to where the fit puts its ground.
    pub pixels: f64,
    pub outlier: bool,
    /// An outlier has no part in the fit, unless a model is named.
    pub left_out: bool,
}
