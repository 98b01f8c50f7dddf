//! What the blocks of an overlay's file hold. A change to any type that is stored here is a new version of the format.

use serde::{Deserialize, Serialize};
use terra_grid::Extent;

use super::blocks::Block;
use crate::definition::{Definition, Summary};
use crate::geometry::Vertex;
use crate::tiles::Quadtree;
use crate::value::Row;

/// Few enough that the ten blocks behind a search's results are read in a fraction of a millisecond.
pub const FEATURES_PER_BLOCK: usize = 64;

/// The last block, and the only one that is read when the file is opened.
#[derive(Serialize, Deserialize)]
pub struct Directory {
    pub definition: Definition,
    pub summary: Summary,
    /// Each is a list of [`FeatureRecord`]s, in order of id.
    pub records: Vec<Block>,
    /// Each is a list of features' shapes, whole. They are apart from the records because one may be megabytes.
    pub geometries: Vec<Block>,
    pub quadtree: Quadtree<Block>,
    /// `None` if no field is searched.
    pub search_index: Option<Block>,
}

/// All of a feature but its geometry.
#[derive(Serialize, Deserialize)]
pub struct FeatureRecord {
    pub extent: Extent,
    pub label_point: Vertex,
    pub row: Row,
}
