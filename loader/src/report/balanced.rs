//! What balancing found for one block of photos.

use serde::Serialize;
use terra_grid::Layer;

/// The scenes of one theme and year are a block.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Balanced {
    pub layers: Vec<Layer>,
    pub scenes: usize,
    /// The root mean square difference between neighbours, in 8-bit levels.
    pub difference_before: f32,
    pub difference_after: f32,
    /// Scenes with no neighbour to be compared with.
    pub alone: usize,
    /// Scenes with none of the imagery to match beneath them. `None` if there was nothing to match.
    pub unmatched: Option<usize>,
}
