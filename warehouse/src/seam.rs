//! Where a balanced scene leaves its ground to others.

use geo::{Contains, MultiPolygon, Point};
use serde::{Deserialize, Serialize};

use crate::scene::rings;

/// Balanced scenes are laid one over another, each with a seam against those that were there before it. So a new one
/// changes no other's seam.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seam {
    /// A later turn lies on top.
    pub turn: u32,
    /// Each polygon is one ring in longitude and latitude. Within an odd number of them, the scene shows only where those
    /// beneath it have no data.
    #[serde(with = "rings")]
    pub yielded: MultiPolygon,
}

impl Default for Seam {
    fn default() -> Self {
        Self { turn: 0, yielded: MultiPolygon(Vec::new()) }
    }
}

impl Seam {
    pub fn yields_any(&self) -> bool {
        !self.yielded.0.is_empty()
    }

    pub fn yields_at(&self, lon_lat: [f64; 2]) -> bool {
        self.yielded.iter().filter(|ring| ring.contains(&Point::from(lon_lat))).count() % 2 == 1
    }
}
