//! A box of longitude and latitude that may cross 180°.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Extent};

const EXPECTED: &str = "a box of west,south,east,north in degrees, with south below north";
/// A stored longitude may lie past 180° by rounding, though never by this much.
const ROUNDING_DEGREES: f64 = 1e-9;

/// Degrees of WGS 84. `west` is greater than `east` where the box crosses 180°. Stored as `[west, south, east, north]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 4]", into = "[f64; 4]")]
pub struct Bounds {
    west: f64,
    south: f64,
    east: f64,
    north: f64,
}

impl Bounds {
    pub const WORLD: Self = Self { west: -180.0, south: -90.0, east: 180.0, north: 90.0 };

    pub fn new(west: f64, south: f64, east: f64, north: f64) -> Result<Self, Error> {
        let bounds = Self { west, south, east, north };
        let is_on_earth = Self::WORLD.contains(west, south) && Self::WORLD.contains(east, north);
        if !is_on_earth || south > north {
            return Err(Error::invalid(bounds, EXPECTED));
        }
        Ok(bounds)
    }

    /// The box that is one point.
    pub fn point(lon: f64, lat: f64) -> Result<Self, Error> {
        Self::new(lon, lat, lon, lat)
    }

    /// From an extent in degrees whose longitudes may run past ±180°, and its latitudes past the poles.
    pub fn wrapping(extent: &Extent) -> Self {
        let south = extent.min_y.clamp(-90.0, 90.0);
        let north = extent.max_y.clamp(-90.0, 90.0);
        if extent.width() >= 360.0 {
            return Self { south, north, ..Self::WORLD };
        }
        let whole_turns = ((extent.min_x + 180.0) / 360.0).floor() * 360.0;
        // Rounding can take one turn too many from a longitude that is just short of 180°.
        let west = (extent.min_x - whole_turns).max(-180.0);
        let east = (extent.max_x - whole_turns).max(-180.0);
        Self { west, south, east: if east > 180.0 { east - 360.0 } else { east }, north }
    }

    pub const fn west(&self) -> f64 {
        self.west
    }

    pub const fn south(&self) -> f64 {
        self.south
    }

    pub const fn east(&self) -> f64 {
        self.east
    }

    pub const fn north(&self) -> f64 {
        self.north
    }

    /// West, south, east, north.
    pub const fn edges(&self) -> [f64; 4] {
        [self.west, self.south, self.east, self.north]
    }

    pub fn crosses_antimeridian(&self) -> bool {
        self.west > self.east
    }

    /// The box with its eastern edge past 180° where it crosses that line.
    pub fn unwrapped(&self) -> Extent {
        let max_x = if self.crosses_antimeridian() { self.east + 360.0 } else { self.east };
        Extent { min_x: self.west, min_y: self.south, max_x, max_y: self.north }
    }

    /// For formats whose boxes cannot cross 180°: a box that does so goes all the way round.
    pub fn uncrossed(&self) -> Self {
        if self.crosses_antimeridian() { Self { west: -180.0, east: 180.0, ..*self } } else { *self }
    }

    /// The box itself, or its two sides of 180°.
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<> {
        let parts = if self.crosses_antimeridian() {
            [Some(Self { east: 180.0, ..*self }), Some(Self { west: -180.0, ..*self })]
        } else {
            [Some(*self), None]
        };
        parts.into_iter().flatten()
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

    /// The narrowest box around all that the two have in common. Edges count.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let overlap = |ours: Self, theirs: Self| Self {
            west: ours.west.max(theirs.west),
            south: ours.south.max(theirs.south),
            east: ours.east.min(theirs.east),
            north: ours.north.min(theirs.north),
        };
        let pairs = self.parts().flat_map(|ours| other.parts().map(move |theirs| (ours, theirs)));
        pairs
            .filter(|(ours, theirs)| ours.intersects(theirs))
            .map(|(ours, theirs)| overlap(ours, theirs))
            .reduce(|all, part| all.union(&part))
    }

    /// The narrowest box around both, whichever way round the Earth that is.
    pub fn union(&self, other: &Self) -> Self {
        let south = self.south.min(other.south);
        let north = self.north.max(other.north);
        // The answer runs from the western edge of one box to the eastern edge of one, or else all the way round.
        let candidates = [
            Self { west: self.west, south, east: self.east, north },
            Self { west: other.west, south, east: other.east, north },
            Self { west: self.west, south, east: other.east, north },
            Self { west: other.west, south, east: self.east, north },
        ];
        candidates
            .into_iter()
            .filter(|both| both.spans_longitudes_of(self) && both.spans_longitudes_of(other))
            .min_by(|a, b| a.unwrapped().width().total_cmp(&b.unwrapped().width()))
            .unwrap_or(Self { south, north, ..Self::WORLD })
    }

    fn spans_longitudes_of(&self, inner: &Self) -> bool {
        inner.parts().all(|part| self.parts().any(|whole| whole.west <= part.west && part.east <= whole.east))
    }
}

impl TryFrom<[f64; 4]> for Bounds {
    type Error = Error;

    fn try_from([west, south, east, north]: [f64; 4]) -> Result<Self, Error> {
        let rounded = |lon: f64| if lon.abs() < 180.0 + ROUNDING_DEGREES { lon.clamp(-180.0, 180.0) } else { lon };
        Self::new(rounded(west), south, rounded(east), north)
    }
}

impl From<Bounds> for [f64; 4] {
    fn from(bounds: Bounds) -> Self {
        bounds.edges()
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
        assert!(fiji.contains(179.0, -17.0));
        assert!(fiji.contains(-179.0, -17.0));
        assert!(!fiji.contains(0.0, -17.0));
        assert_eq!(fiji.uncrossed().to_string(), "-180,-19,180,-16");
    }

    #[test]
    fn an_intersection_may_cross_the_antimeridian() {
        for (a, b, common) in [
            ("170,0,-170,5", "174,2,180,9", Some("174,2,180,5")),
            ("170,0,-170,5", "175,0,-160,5", Some("175,0,-170,5")),
            ("0,0,1,1", "2,0,3,1", None),
        ] {
            let [a, b] = [a, b].map(|text| text.parse::<Bounds>().unwrap());
            assert_eq!(a.intersection(&b), common.map(|text| text.parse().unwrap()));
        }
    }

    #[test]
    fn bounds_are_checked_when_they_are_read_back() {
        let read = |json| serde_json::from_str::<Bounds>(json).ok().map(|bounds| bounds.edges());
        assert_eq!(read("[170,0,-170,1]"), Some([170.0, 0.0, -170.0, 1.0]));
        assert_eq!(read("[-180.00000000000003,0,-179,1]"), Some([-180.0, 0.0, -179.0, 1.0]));
        assert_eq!(read("[-181,0,-179,1]"), None);
        assert_eq!(read("[0,1,1,0]"), None);
    }

    #[test]
    fn wrapping_always_gives_bounds_on_the_earth() {
        let mut random = fastrand::Rng::with_seed(7);
        let edges = [180f64.next_down(), 180.0, -180.0, (-180f64).next_down(), 540f64.next_down()];
        let anywhere: Vec<f64> = (0..200).map(|_| random.f64() * 1440.0 - 720.0).collect();
        for min_x in edges.into_iter().chain(anywhere) {
            for width in [0.0, 1.0, 359.9, 400.0] {
                let bounds = Bounds::wrapping(&Extent { min_x, min_y: -95.0, max_x: min_x + width, max_y: 10.0 });
                assert_eq!(bounds.to_string().parse(), Ok(bounds), "{width}° from {min_x}");
                assert!((bounds.unwrapped().width() - width.min(360.0)).abs() < 1e-9, "{width}° from {min_x}");
            }
        }
    }

    #[test]
    fn impossible_boxes_are_refused() {
        for text in ["0,1,1,0", "0,0,1", "NaN,0,1,1", "0,0,181,1", "0,0,1,91"] {
            assert!(text.parse::<Bounds>().is_err(), "{text}");
        }
    }
}
