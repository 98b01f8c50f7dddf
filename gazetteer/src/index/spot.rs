//! The fixed-size summary of a place that both indexes hold, so that filtering and ranking never read the database.

use bytemuck::{Pod, Zeroable};

use crate::kind::Score;

const UNITS_PER_DEGREE: f64 = 1e7;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Spot {
    /// The row in the database. Places are numbered most important first, so this also breaks ties.
    pub place: u32,
    /// Indexes [`super::Geography`]'s areas.
    pub area: u32,
    /// Longitude and latitude in ten-millionths of a degree, about a centimetre.
    pub units: [i32; 2],
    /// The place's importance, less the cost of the name under which it is filed.
    pub rank: i16,
    pub kind: u16,
}

impl Spot {
    pub fn units_of(position: [f64; 2]) -> [i32; 2] {
        position.map(|degrees| (degrees * UNITS_PER_DEGREE).round() as i32)
    }

    #[inline]
    pub fn position(&self) -> [f64; 2] {
        [f64::from(self.units[0]) / UNITS_PER_DEGREE, f64::from(self.units[1]) / UNITS_PER_DEGREE]
    }

    #[inline]
    pub fn rank(&self) -> Score {
        Score::from(self.rank)
    }
}
