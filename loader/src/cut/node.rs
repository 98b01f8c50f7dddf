//! A place in a zone's quadtree.

use serde::{Deserialize, Serialize};
use terra_grid::geodesy::wrap_longitude;
use terra_grid::{Crs, Extent, Hemisphere, SEGMENT_TILES, Scale, TileKey, Transform, Zone};

/// A segment holds the tiles that lie this many levels below one node.
pub const SEGMENT_LEVELS: u8 = SEGMENT_TILES.ilog2() as u8;
const SOUTHERN_EQUATOR_M: f64 = 10_000_000.0;
const CENTRAL_EASTING_M: f64 = 500_000.0;

/// A tile, or one of the four levels above the coarsest scale, which gather the last segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    /// Which of the cut's trees.
    pub tree: usize,
    pub level: u8,
    pub x: u32,
    pub y: u32,
}

impl Node {
    pub fn root(tree: usize) -> Self {
        Self { tree, level: Scale::COARSEST.get() + SEGMENT_LEVELS, x: 0, y: 0 }
    }

    pub fn key(self, zone: Zone) -> Option<TileKey> {
        Some(TileKey { scale: Scale::new(self.level)?, zone, x: self.x, y: self.y })
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x / 2, y: self.y / 2, ..self }
    }

    /// North-west, north-east, south-west, south-east: the order in which files store their rows.
    pub fn children(self) -> [Self; 4] {
        [(0, 1), (1, 1), (0, 0), (1, 0)].map(|(x, y)| Self {
            level: self.level - 1,
            x: 2 * self.x + x,
            y: 2 * self.y + y,
            ..self
        })
    }

    /// Its place among the nodes of its level, in a depth-first order that starts from the south-west.
    pub fn interleaved(self) -> u64 {
        (0..32).fold(0, |order, bit| {
            order | u64::from(self.x >> bit & 1) << (2 * bit) | u64::from(self.y >> bit & 1) << (2 * bit + 1)
        })
    }

    pub fn extent(self) -> Extent {
        let side_m = Scale::FINEST.tile_metres() * f64::from(1u32 << self.level);
        let (min_x, min_y) = (f64::from(self.x) * side_m, f64::from(self.y) * side_m);
        Extent { min_x, min_y, max_x: min_x + side_m, max_y: min_y + side_m }
    }

    /// Zones narrow towards the poles, so it is enough to test the point nearest to where the equator meets the
    /// central meridian.
    pub fn touches(self, zone: Zone) -> Result<bool, terra_grid::Error> {
        let extent = self.extent();
        let (northing, from_equator_m) = match zone.hemisphere() {
            Hemisphere::North => (extent.min_y, extent.min_y),
            Hemisphere::South if extent.min_y >= SOUTHERN_EQUATOR_M => return Ok(false),
            Hemisphere::South => (extent.max_y.min(SOUTHERN_EQUATOR_M), SOUTHERN_EQUATOR_M - extent.max_y),
        };
        let easting = CENTRAL_EASTING_M.clamp(extent.min_x, extent.max_x);
        if from_equator_m > 9_400_000.0 || (easting - CENTRAL_EASTING_M).abs() > 340_000.0 {
            return Ok(false);
        }
        let point = Transform::between(&zone.into(), &Crs::wgs84())?.point([easting, northing]);
        Ok(point.is_some_and(|[lon, lat]| {
            wrap_longitude(lon - zone.central_meridian()).abs() < 3.0 && (-80.0..84.0).contains(&lat)
        }))
    }
}
