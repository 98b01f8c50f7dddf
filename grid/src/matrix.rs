//! One level of a tile matrix set. Columns count from the left and rows from the top.

use std::ops::RangeInclusive;

use crate::Extent;

/// The pixel by which OGC standards turn a cell size into a scale.
const STANDARD_PIXEL_M: f64 = 0.000_28;

/// A grid of square tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileMatrix {
    /// What clients call it: its level, or in a UTM set its scale.
    pub name: u8,
    /// The side of a pixel, in the system's unit.
    pub cell: f64,
    pub columns: u64,
    pub rows: u64,
    /// The top left corner.
    pub(crate) origin: [f64; 2],
    pub(crate) tile_pixels: u32,
}

/// The tiles of a matrix that meet some extent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileMatrixLimits {
    pub rows: RangeInclusive<u64>,
    pub columns: RangeInclusive<u64>,
}

impl TileMatrix {
    pub fn scale_denominator(&self, metres_per_unit: f64) -> f64 {
        self.cell * metres_per_unit / STANDARD_PIXEL_M
    }

    pub fn contains(&self, column: u32, row: u32) -> bool {
        u64::from(column) < self.columns && u64::from(row) < self.rows
    }

    pub fn extent(&self) -> Extent {
        let [min_x, max_y] = self.origin;
        let width = self.columns as f64 * self.tile_side();
        let height = self.rows as f64 * self.tile_side();
        Extent { min_x, min_y: max_y - height, max_x: min_x + width, max_y }
    }

    /// Where a tile is, or would be if the matrix reached that far.
    pub fn tile_extent(&self, column: u32, row: u32) -> Extent {
        let [left, top] = self.origin;
        let side = self.tile_side();
        let min_x = left + f64::from(column) * side;
        let max_y = top - f64::from(row) * side;
        Extent { min_x, min_y: max_y - side, max_x: min_x + side, max_y }
    }

    pub fn limits(&self, extent: &Extent) -> TileMatrixLimits {
        let [left, top] = self.origin;
        let index = |distance: f64, count: u64| ((distance / self.tile_side()) as u64).min(count - 1);
        TileMatrixLimits {
            rows: index(top - extent.max_y, self.rows)..=index(top - extent.min_y, self.rows),
            columns: index(extent.min_x - left, self.columns)..=index(extent.max_x - left, self.columns),
        }
    }

    /// In the system's unit.
    fn tile_side(&self) -> f64 {
        self.cell * f64::from(self.tile_pixels)
    }
}
