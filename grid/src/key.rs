//! Where a tile is, and the square of tiles that is stored with it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Extent, Scale, Zone};

/// The side of a tile, in pixels.
pub const TILE_PIXELS: u32 = 200;
/// The side of a segment's square, in tiles.
pub const SEGMENT_TILES: u32 = 16;

/// A tile's position. `x` counts eastward and `y` northward from the zone's false origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TileKey {
    pub scale: Scale,
    pub zone: Zone,
    pub x: u32,
    pub y: u32,
}

impl TileKey {
    /// The tile that holds a point, or `None` off the grid.
    pub fn at(scale: Scale, zone: Zone, easting_m: f64, northing_m: f64) -> Option<Self> {
        let index = |metres: f64| u32::try_from(scale.column_at(metres)).ok().filter(|_| metres.is_finite());
        Some(Self { scale, zone, x: index(easting_m)?, y: index(northing_m)? })
    }

    pub fn extent(self) -> Extent {
        cell(self.x, self.y, self.scale.tile_metres())
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { scale: self.scale.coarser()?, x: self.x / 2, y: self.y / 2, ..self })
    }

    /// North-west, north-east, south-west, south-east; `None` at the finest scale.
    pub fn children(self) -> Option<[Self; 4]> {
        let (scale, x, y) = (self.scale.finer()?, self.x.checked_mul(2)?, self.y.checked_mul(2)?);
        Some([(x, y + 1), (x + 1, y + 1), (x, y), (x + 1, y)].map(|(x, y)| Self { scale, x, y, ..self }))
    }

    pub fn square(self) -> Square {
        Square { scale: self.scale, zone: self.zone, x: self.x / SEGMENT_TILES, y: self.y / SEGMENT_TILES }
    }
}

impl fmt::Display for TileKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}/{}", self.scale, self.zone, self.x, self.y)
    }
}

/// The 16×16 tiles that one segment holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Square {
    pub scale: Scale,
    pub zone: Zone,
    pub x: u32,
    pub y: u32,
}

impl Square {
    pub fn extent(self) -> Extent {
        cell(self.x, self.y, self.scale.tile_metres() * f64::from(SEGMENT_TILES))
    }

    /// A tile's place in its square: row by row from the south-west corner.
    pub fn slot(self, key: TileKey) -> u8 {
        debug_assert_eq!(key.square(), self);
        (key.y % SEGMENT_TILES * SEGMENT_TILES + key.x % SEGMENT_TILES) as u8
    }

    pub fn tile(self, slot: u8) -> TileKey {
        let (row, column) = (u32::from(slot) / SEGMENT_TILES, u32::from(slot) % SEGMENT_TILES);
        let (x, y) = (self.x * SEGMENT_TILES + column, self.y * SEGMENT_TILES + row);
        TileKey { scale: self.scale, zone: self.zone, x, y }
    }
}

fn cell(x: u32, y: u32, side_m: f64) -> Extent {
    let (min_x, min_y) = (f64::from(x) * side_m, f64::from(y) * side_m);
    Extent { min_x, min_y, max_x: min_x + side_m, max_y: min_y + side_m }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Crs, Transform};

    fn tile_at(scale: u8, lon: f64, lat: f64) -> (TileKey, [f64; 2]) {
        let zone = Zone::at(lon, lat).unwrap();
        let point = Transform::between(&Crs::wgs84(), &zone.into()).unwrap().point([lon, lat]).unwrap();
        (TileKey::at(Scale::new(scale).unwrap(), zone, point[0], point[1]).unwrap(), point)
    }

    #[test]
    fn the_statue_of_liberty_has_its_terraserver_key() {
        let (key, _) = tile_at(10, -74.0445, 40.6892);
        assert_eq!(key.to_string(), "10/18N/2903/22523");
        assert_eq!((key.extent().min_x, key.extent().min_y), (580_600.0, 4_504_600.0));
    }

    #[test]
    fn a_point_in_iowa_has_its_terraserver_key() {
        let (key, [easting, northing]) = tile_at(12, -93.0, 43.0);
        assert_eq!(key.to_string(), "12/15N/625/5951");
        assert!((easting - 500_000.0).abs() < 1e-3 && (northing - 4_760_814.796).abs() < 1e-3);
    }

    #[test]
    fn parents_children_and_slots_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let (key, _) = tile_at(random.u8(1..=23), random.f64() * 360.0 - 180.0, random.f64() * 160.0 - 79.0);
            assert_eq!(key.square().tile(key.square().slot(key)), key);
            let children = key.children().unwrap();
            assert!(children.iter().all(|child| child.parent() == Some(key)));
            assert_eq!(children[0].extent().union(&children[3].extent()), key.extent());
        }
    }
}
