//! How a view is divided into overviews and blocks. TIFF calls a block a tile.

use terra_raster::Rect;

use crate::View;

/// The side of a block, as in GDAL's own COGs.
pub const BLOCK_PIXELS: u32 = 512;

/// A view, then its overviews down to one block.
pub fn with_overviews(view: &View) -> Vec<View> {
    let mut levels = vec![view.clone()];
    while let Some(last) = levels.last()
        && last.width.max(last.height) > BLOCK_PIXELS
    {
        levels.push(View { width: last.width.div_ceil(2), height: last.height.div_ceil(2), ..last.clone() });
    }
    levels
}

/// The pixels of each block, row by row. Those at the right and bottom edges are cut short.
pub fn blocks(view: &View) -> impl Iterator<Item = Rect> + use<> {
    let whole = view.rect();
    let side = i64::from(BLOCK_PIXELS);
    whole.cells(BLOCK_PIXELS, BLOCK_PIXELS).filter_map(move |(column, row)| {
        Rect::new(column * side, row * side, BLOCK_PIXELS, BLOCK_PIXELS).intersection(whole)
    })
}

pub fn block_count(view: &View) -> usize {
    view.width.div_ceil(BLOCK_PIXELS) as usize * view.height.div_ceil(BLOCK_PIXELS) as usize
}
