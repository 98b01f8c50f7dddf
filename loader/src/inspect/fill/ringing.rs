//! Takes a blank area across the ringing that JPEG leaves between flat fill and the picture's real edge.

use rayon::prelude::*;
use terra_raster::Rect;

use super::cell::{self, Cell};
use super::rings::Surroundings;
use super::search::FillSearch;
use crate::report::Rejection;
use crate::scene::{Blank, Region};

/// Faint ringing reaches across a block, which for colour is 16 pixels.
const MAX_FAINT_PIXELS: u32 = 14;
/// Ringing is under this fraction of the highest contrast nearby, so dark ground beside black fill is not taken for it.
const RINGING_FRACTION: f32 = 1.0 / 3.0;
/// In levels. Fainter pixels always count as ringing, and stronger ones never do.
pub const FAINT_CONTRAST: f32 = 4.0;
const MAX_RINGING_CONTRAST: f32 = 32.0;
/// The highest contrast is taken from a pixel's own block and the eight round it.
const BLOCK_PIXELS: usize = 8;
/// Stronger ringing is left as islands. Those within this depth and area go too.
const MAX_ISLAND_DEPTH: u32 = 4;
const MAX_ISLAND_PIXELS: u64 = 80;

/// How strong the ringing is that an area takes in.
#[derive(Clone, Copy)]
enum Strength {
    Faint,
    Any,
}

/// The area as a lossy file would give it, for a lossless file that was a JPEG once.
pub fn grow_across_faint(search: &FillSearch, area: &Region, colour: Blank) -> Result<Region, Rejection> {
    grow(search, area, colour, MAX_FAINT_PIXELS, Strength::Faint)
}

/// Dark ground beside black fill can pass for ringing, so this goes no further than so many pixels.
pub fn grow_across(search: &FillSearch, area: &Region, colour: Blank, pixels: u32) -> Result<Region, Rejection> {
    grow(search, area, colour, pixels, Strength::Any)
}

pub fn with_islands(area: &Region, picture: Rect) -> Region {
    let mut islands = area.grown(MAX_ISLAND_DEPTH).within(picture).without(area).parts();
    islands.retain(|island| island.area() <= MAX_ISLAND_PIXELS && island.edge(picture).without(area).is_empty());
    Region::union_of(islands.iter().chain([area]))
}

fn grow(
    search: &FillSearch,
    area: &Region,
    colour: Blank,
    pixels: u32,
    strength: Strength,
) -> Result<Region, Rejection> {
    let near_edge = area.edge(search.picture).grown(pixels).within(search.picture);
    let Some(bounds) = near_edge.bounds() else { return Ok(area.clone()) };
    let ringing_in = |part: Rect| {
        let window = cell::grown(part, MAX_FAINT_PIXELS.max(pixels)).intersection(search.picture).unwrap_or(part);
        let around = Surroundings::read(search, window, area, colour)?;
        let peaks = BlockPeaks::of(&around);
        let max_contrast = |pixel: usize| match strength {
            Strength::Faint => FAINT_CONTRAST,
            Strength::Any => {
                (peaks.near(around.place(pixel)) * RINGING_FRACTION).clamp(FAINT_CONTRAST, MAX_RINGING_CONTRAST)
            }
        };
        let rings = around.rings(pixels as usize, |pixel| around.contrasts[pixel] <= max_contrast(pixel));
        Ok(rings.into_iter().flatten().map(|pixel| around.run_of(pixel)).collect::<Region>().within(part))
    };
    let parts: Vec<Rect> = Cell::all_holding(&near_edge).into_iter().filter_map(|cell| cell.within(bounds)).collect();
    let ringing: Vec<Region> = parts.into_par_iter().map(ringing_in).collect::<Result<_, Rejection>>()?;
    Ok(with_islands(&Region::union_of(ringing.iter().chain([area])), search.picture))
}

/// The highest contrast in each block of a window, by row and column.
struct BlockPeaks(Vec<Vec<f32>>);

impl BlockPeaks {
    fn of(around: &Surroundings) -> Self {
        let width = around.window.width as usize;
        let peaks_of_rows = |rows: &[f32]| {
            let mut peaks = vec![0_f32; width.div_ceil(BLOCK_PIXELS)];
            for row in rows.chunks(width) {
                for (peak, contrasts) in peaks.iter_mut().zip(row.chunks(BLOCK_PIXELS)) {
                    *peak = contrasts.iter().copied().fold(*peak, f32::max);
                }
            }
            peaks
        };
        Self(around.contrasts.chunks(width * BLOCK_PIXELS).map(peaks_of_rows).collect())
    }

    fn near(&self, place: [usize; 2]) -> f32 {
        let [column, row] = place.map(|pixels| pixels / BLOCK_PIXELS);
        let rows = self.0.iter().take(row + 2).skip(row.saturating_sub(1));
        rows.flat_map(|peaks| peaks.iter().take(column + 2).skip(column.saturating_sub(1))).copied().fold(0.0, f32::max)
    }
}
