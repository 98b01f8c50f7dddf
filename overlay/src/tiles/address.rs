//! Which tile, and where it lies in world units.

use serde::{Deserialize, Serialize};
use terra_grid::Extent;

use crate::geometry::Vertex;
use crate::geometry::mercator::WORLD;

/// Its tile units are world units, so its tiles hold every vertex just as it is stored.
pub const MAX_ZOOM: u8 = 20;
/// The side of a tile, in tile units.
pub const TILE_UNITS: f64 = 4096.0;
/// How far past its edges a tile's geometry goes, so that no outline or symbol shows where it was cut.
const BUFFER_UNITS: f64 = 128.0;

/// A Web Mercator tile. Rows count southward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TileAddress {
    zoom: u8,
    column: u32,
    row: u32,
}

impl TileAddress {
    pub(crate) const ROOT: Self = Self { zoom: 0, column: 0, row: 0 };

    /// `None` if it is off the world, or finer than the finest zoom.
    pub fn new(zoom: u8, column: u32, row: u32) -> Option<Self> {
        (zoom <= MAX_ZOOM && column >> zoom == 0 && row >> zoom == 0).then_some(Self { zoom, column, row })
    }

    pub(crate) fn is_finest(self) -> bool {
        self.zoom == MAX_ZOOM
    }

    pub(crate) fn children(self) -> [Self; 4] {
        let child =
            |(east, south)| Self { zoom: self.zoom + 1, column: 2 * self.column + east, row: 2 * self.row + south };
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(child)
    }

    /// From the root down to this tile itself.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        let above =
            move |levels| Self { zoom: self.zoom - levels, column: self.column >> levels, row: self.row >> levels };
        (0..=self.zoom).rev().map(above)
    }

    /// World units in one of its own.
    pub(crate) fn unit(self) -> f64 {
        WORLD / TILE_UNITS / f64::from(1u32 << self.zoom)
    }

    pub(crate) fn extent(self) -> Extent {
        let side = self.unit() * TILE_UNITS;
        let min_x = f64::from(self.column) * side;
        let min_y = f64::from(self.row) * side;
        Extent { min_x, min_y, max_x: min_x + side, max_y: min_y + side }
    }

    /// Its extent and its buffer.
    pub(crate) fn window(self) -> Extent {
        self.extent().grown(BUFFER_UNITS * self.unit())
    }

    /// A tile owns its western and northern edges, so a point is in one tile of each zoom.
    pub(crate) fn owns(self, [x, y]: Vertex) -> bool {
        let extent = self.extent();
        (extent.min_x..extent.max_x).contains(&x) && (extent.min_y..extent.max_y).contains(&y)
    }

    /// What takes world units to its own.
    pub(crate) fn transform(self) -> impl Fn(Vertex) -> Vertex + Copy {
        let extent = self.extent();
        let scale = 1.0 / self.unit();
        move |[x, y]| [(x - extent.min_x) * scale, (y - extent.min_y) * scale]
    }
}
