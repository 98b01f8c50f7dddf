//! Ground resolution, in powers of two.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// The side of a tile, in pixels.
pub const TILE_PIXELS: u32 = 200;
/// The finest scale's pixels, in one metre.
const FINEST_PIXELS_PER_METRE: f64 = 1024.0;
/// A scene is cut at pixels up to this many times its own, which spares the next scale's four times as many tiles.
const MAX_NATIVE_COARSENING: f64 = 1.1;
/// This many tiles of the coarsest scale reach from northing zero past the pole. One of them is wider than a zone.
const COARSEST_ROWS: u32 = 8;
/// A transform may leave a point that is on a tile's edge a few nanometres short of it.
const EDGE_TOLERANCE_M: f64 = 1e-7;
const EXPECTED: &str = "a scale from 0 to 23";

/// Ground resolution. Scale 10 is one metre per pixel, and each step up doubles that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Scale(u8);

impl Scale {
    pub const FINEST: Self = Self(0);
    pub const COARSEST: Self = Self(23);

    pub const fn new(number: u8) -> Option<Self> {
        if number <= Self::COARSEST.0 { Some(Self(number)) } else { None }
    }

    /// Every scale, finest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (Self::FINEST.0..=Self::COARSEST.0).map(Self)
    }

    /// The scale at which a scene is cut: the coarsest whose pixel is at most 1.1 times the scene's.
    /// `None` if even the finest is too coarse.
    pub fn native(ground_pixel_m: f64) -> Option<Self> {
        Self::all().rev().find(|scale| scale.metres_per_pixel() <= MAX_NATIVE_COARSENING * ground_pixel_m)
    }

    pub const fn get(self) -> u8 {
        self.0
    }

    pub fn metres_per_pixel(self) -> f64 {
        f64::from(1u32 << self.0) / FINEST_PIXELS_PER_METRE
    }

    /// The side of a tile.
    pub fn tile_metres(self) -> f64 {
        f64::from(TILE_PIXELS) * self.metres_per_pixel()
    }

    /// The width of a zone's grid, in tiles.
    pub const fn columns(self) -> u32 {
        1 << (Self::COARSEST.0 - self.0)
    }

    /// The height of a zone's grid, in tiles.
    pub const fn rows(self) -> u32 {
        COARSEST_ROWS * self.columns()
    }

    pub fn coarser(self) -> Option<Self> {
        Self::new(self.0 + 1)
    }

    pub fn finer(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }

    /// The column that holds an easting, or the row that holds a northing. Negative before the grid's origin.
    pub fn column_at(self, metres: f64) -> i64 {
        ((metres + EDGE_TOLERANCE_M) / self.tile_metres()).floor() as i64
    }
}

impl TryFrom<u8> for Scale {
    type Error = Error;

    fn try_from(number: u8) -> Result<Self, Error> {
        Self::new(number).ok_or_else(|| Error::invalid(number, EXPECTED))
    }
}

impl From<Scale> for u8 {
    fn from(scale: Scale) -> Self {
        scale.0
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().ok().and_then(Self::new).ok_or_else(|| Error::invalid(text, EXPECTED))
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_native_scale_gives_up_at_most_a_tenth_of_the_resolution() {
        for (pixel_m, cut_at_m) in [(0.6, 0.5), (30.0, 32.0), (1.0, 1.0), (0.92, 1.0), (0.9, 0.5), (1e5, 8192.0)] {
            assert_eq!(Scale::native(pixel_m).unwrap().metres_per_pixel(), cut_at_m, "{pixel_m} m");
        }
        assert_eq!(Scale::native(0.0005), None);
        assert_eq!(Scale::native(f64::NAN), None);
    }
}
