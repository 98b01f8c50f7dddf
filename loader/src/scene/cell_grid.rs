//! A picture divided into a coarse grid of cells, each of which either holds some data or is wholly transparent.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
use terra_raster::{Pixel, Rect};

use super::region::Region;

/// So a grid takes at most 8 kB, and a cell is under half a percent of the picture's side.
const MAX_CELLS_A_SIDE: u32 = 256;
/// With smaller cells, filling in the grid would take a noticeable part of a small scene's time.
const MIN_CELL_PIXELS: u32 = 4;

/// Cells are counted in columns and rows from the picture's first pixel. The last ones may overhang its edges.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellGrid {
    pub cell_width: u32,
    pub cell_height: u32,
    pub columns: u32,
    pub rows: u32,
    /// Row by row, the cells in which no data has been seen. It gives its memory back once there are none.
    transparent: FixedBitSet,
}

impl CellGrid {
    /// With no data yet.
    pub fn transparent(picture: Rect) -> Self {
        let mut grid = Self::opaque(picture);
        grid.transparent.grow(grid.columns as usize * grid.rows as usize);
        grid.transparent.insert_range(..);
        grid
    }

    pub fn opaque(picture: Rect) -> Self {
        let cell_side = |pixels: u32| pixels.div_ceil(MAX_CELLS_A_SIDE).max(MIN_CELL_PIXELS);
        let cell_width = cell_side(picture.width);
        let cell_height = cell_side(picture.height);
        let columns = picture.width.div_ceil(cell_width);
        let rows = picture.height.div_ceil(cell_height);
        Self { cell_width, cell_height, columns, rows, transparent: FixedBitSet::new() }
    }

    /// With data everywhere but in `removed`.
    pub fn outside(removed: &Region, picture: Rect) -> Self {
        let mut grid = Self::transparent(picture);
        for run in Region::of_rect(picture).without(removed).runs() {
            for (column, row) in run.rect().cells(grid.cell_width, grid.cell_height) {
                let number = grid.number(column as u32, row as u32);
                grid.transparent.remove(number);
            }
        }
        grid.free_if_opaque();
        grid
    }

    pub fn is_opaque(&self) -> bool {
        self.transparent.is_clear()
    }

    pub fn has_data(&self, column: u32, row: u32) -> bool {
        !self.transparent.contains(self.number(column, row))
    }

    /// Notes the data among `pixels`, which are the rows of `window`. A cell's first pixel usually settles it.
    pub fn add_pixels<P: Pixel>(&mut self, window: Rect, pixels: &[P]) {
        for (column, row) in window.cells(self.cell_width, self.cell_height) {
            let number = self.number(column as u32, row as u32);
            if self.transparent.contains(number)
                && let Some(part) = self.cell(column, row).intersection(window)
                && has_data_in(pixels, window, part)
            {
                self.transparent.remove(number);
            }
        }
        self.free_if_opaque();
    }

    /// Adds the data that has been seen in another grid of the same picture.
    pub fn add_data_of(&mut self, other: &Self) {
        self.transparent.intersect_with(&other.transparent);
        self.free_if_opaque();
    }

    /// Takes away the data wherever the grid of the picture's mask is transparent.
    pub fn apply_mask(&mut self, mask: &Self) {
        self.transparent.union_with(&mask.transparent);
    }

    /// Counts every cell that does not meet `window` as data.
    pub fn fill_outside(&mut self, window: Rect) {
        let mut within = FixedBitSet::with_capacity(self.transparent.len());
        for (column, row) in window.cells(self.cell_width, self.cell_height) {
            within.grow_and_insert(self.number(column as u32, row as u32));
        }
        self.transparent.intersect_with(&within);
    }

    /// The pixels of all the cells that meet `window`.
    pub fn whole_cells_round(&self, window: Rect) -> Rect {
        let left = window.x - window.x % i64::from(self.cell_width);
        let top = window.y - window.y % i64::from(self.cell_height);
        let width = ((window.right() - left) as u32).next_multiple_of(self.cell_width);
        let height = ((window.bottom() - top) as u32).next_multiple_of(self.cell_height);
        Rect::new(left, top, width, height)
    }

    fn cell(&self, column: i64, row: i64) -> Rect {
        let left = column * i64::from(self.cell_width);
        let top = row * i64::from(self.cell_height);
        Rect::new(left, top, self.cell_width, self.cell_height)
    }

    fn number(&self, column: u32, row: u32) -> usize {
        row as usize * self.columns as usize + column as usize
    }

    fn free_if_opaque(&mut self) {
        if self.is_opaque() {
            self.transparent = FixedBitSet::new();
        }
    }
}

/// `pixels` are the rows of `window`, which holds `part`.
fn has_data_in<P: Pixel>(pixels: &[P], window: Rect, part: Rect) -> bool {
    let first_column = (part.x - window.x) as usize;
    (part.y..part.bottom()).any(|y| {
        let row = &pixels[(y - window.y) as usize * window.width as usize..];
        // With no early exit within a row, this compiles to SIMD.
        row[first_column..][..part.width as usize].iter().fold(false, |found, pixel| found | !pixel.is_empty())
    })
}
