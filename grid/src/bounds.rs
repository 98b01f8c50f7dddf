//! A box of longitude and latitude that may cross 180°.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Extent};

const EXPECTED: &str = "a box of west,south,east,north in degrees, with south below north";

/// Degrees of WGS 84. `west` is greater than `east` where the box crosses 180°. Stored as `[west, south, east, north]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Bounds {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

impl Bounds {
    pub const WORLD: Self = Self { west: -180.0, south: -90.0, east: 180.0, north: 90.0 };

    pub fn new(west: f64, south: f64, east: f64, north: f64) -> Result<Self, Error> {
        let bounds = Self { west, south, east, north };
        let on_earth = Self::WORLD.contains(west, south) && Self::WORLD.contains(east, north);
        if on_earth && south <= north { Ok(bounds) } else { Err(Error::invalid(bounds, EXPECTED)) }
    }

    /// From an extent in degrees whose longitudes may run past ±180°.
    pub fn wrapping(extent: &Extent) -> Self {
        let (south, north) = (extent.min_y.clamp(-90.0, 90.0), extent.max_y.clamp(-90.0, 90.0));
        if extent.width() >= 360.0 {
            return Self { south, north, ..Self::WORLD };
        }
        let turns = ((extent.min_x + 180.0) / 360.0).floor() * 360.0;
        let (west, east) = (extent.min_x - turns, extent.max_x - turns);
        Self { west, south, east: if east > 180.0 { east - 360.0 } else { east }, north }
    }

    /// The box with its eastern edge past 180° where it crosses that line.
    pub fn unwrapped(&self) -> Extent {
        let max_x = if self.west > self.east { self.east + 360.0 } else { self.east };
        Extent { min_x: self.west, min_y: self.south, max_x, max_y: self.north }
    }

    /// The box itself, or its two sides of 180°.
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<> {
        let crosses = self.west > self.east;
        let first = if crosses { Self { east: 180.0, ..*self } } else { *self };
        std::iter::once(first).chain(crosses.then_some(Self { west: -180.0, ..*self }))
    }

    /// Edges count.
    pub fn contains(&self, lon: f64, lat: f64) -> bool {
        self.parts().any(|part| part.unwrapped().contains([lon, lat]))
    }

    /// Edges count.
    pub fn intersects(&self, other: &Self) -> bool {
        self.south <= other.north
            && other.south <= self.north
            && self.parts().any(|a| other.parts().any(|b| a.west <= b.east && b.west <= a.east))
    }

    /// The narrowest box around both, whichever way round the Earth that is.
    pub fn union(&self, other: &Self) -> Self {
        let (south, north) = (self.south.min(other.south), self.north.max(other.north));
        let holds = |outer: &Self, inner: &Self| {
            inner.parts().all(|part| outer.parts().any(|whole| whole.west <= part.west && part.east <= whole.east))
        };
        [(self, self), (other, other), (self, other), (other, self)]
            .map(|(from, to)| Self { west: from.west, south, east: to.east, north })
            .into_iter()
            .filter(|both| holds(both, self) && holds(both, other))
            .min_by(|a, b| a.unwrapped().width().total_cmp(&b.unwrapped().width()))
            .unwrap_or(Self { south, north, ..Self::WORLD })
    }
}

impl From<[f64; 4]> for Bounds {
    fn from([west, south, east, north]: [f64; 4]) -> Self {
        Self { west, south, east, north }
    }
}

impl From<Bounds> for [f64; 4] {
    fn from(bounds: Bounds) -> Self {
        [bounds.west, bounds.south, bounds.east, bounds.north]
    }
}

impl FromStr for Bounds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[west, south, east, north]) => Self::new(west, south, east, north),
            _ => Err(Error::invalid(text, EXPECTED)),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{},{},{}", self.west, self.south, self.east, self.north)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_takes_the_short_way_round() {
        for (a, b, both) in [
            ("170,0,175,1", "-175,2,-170,3", "170,0,-170,3"),
            ("-10,0,5,1", "0,0,20,1", "-10,0,20,1"),
            ("170,0,-170,1", "175,0,176,1", "170,0,-170,1"),
            ("-100,0,100,1", "90,0,-90,1", "-180,0,180,1"),
        ] {
            let [a, b] = [a, b].map(|text| text.parse::<Bounds>().unwrap());
            assert_eq!(a.union(&b).to_string(), both);
            assert_eq!(b.union(&a).to_string(), both);
        }
    }

    #[test]
    fn a_box_across_the_antimeridian_holds_both_sides() {
        let fiji = Bounds::wrapping(&Extent { min_x: 177.0, min_y: -19.0, max_x: 182.0, max_y: -16.0 });
        assert!(fiji.contains(179.0, -17.0) && fiji.contains(-179.0, -17.0) && !fiji.contains(0.0, -17.0));
    }

    #[test]
    fn impossible_boxes_are_refused() {
        for text in ["0,1,1,0", "0,0,1", "NaN,0,1,1", "0,0,181,1", "0,0,1,91"] {
            assert!(text.parse::<Bounds>().is_err(), "{text}");
        }
    }
}
