//! A spread of a picture's raw values, without reading all of it.

use rayon::prelude::*;
use terra_raster::Rect;
use terra_reader::{Decoder, Result};

use crate::sampling::spread_point;

const PIXELS_PER_BLOCK: usize = 4096;
/// More blocks than this at once would mostly be decoded for nothing, once there are enough samples.
const MAX_BLOCKS_AT_ONCE: usize = 4;

/// Something that is learnt from a picture's pixels.
pub trait Tally {
    /// Takes every band of one pixel.
    fn add(&mut self, pixel: &[f64]);

    fn has_enough(&self) -> bool;
}

/// Shows `tally` some pixels of each of up to `max_blocks` blocks, the central one first, until it has enough. The
/// number of threads changes nothing that it sees.
pub fn gather(decoder: &dyn Decoder, max_blocks: usize, tally: &mut impl Tally) -> Result<()> {
    let layout = decoder.layout();
    let mut blocks = Vec::new();
    for [across, down] in (0..max_blocks).map(spread_point) {
        let block =
            layout.block_at((across * f64::from(layout.width)) as u32, (down * f64::from(layout.height)) as u32);
        if !blocks.contains(&block) {
            blocks.push(block);
        }
    }
    for batch in blocks.chunks(rayon::current_num_threads().min(MAX_BLOCKS_AT_ONCE)) {
        let sampled: Vec<_> = batch.par_iter().map(|block| sample(decoder, *block)).collect();
        for samples in sampled {
            for pixel in samples?.chunks_exact(layout.bands) {
                tally.add(pixel);
            }
            if tally.has_enough() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Every band of some evenly spaced pixels.
fn sample(decoder: &dyn Decoder, block: Rect) -> Result<Vec<f64>> {
    let layout = decoder.layout();
    let column_step = (block.area() / PIXELS_PER_BLOCK).isqrt().max(1);
    let row_step = column_step.min(block.height as usize);
    let mut samples = Vec::new();
    decoder.read(block, &mut |slab| {
        let pixels_per_row = slab.stride / layout.pixel_bytes();
        for row in 0..slab.rect.height as usize {
            if !(slab.rect.y as usize + row).is_multiple_of(row_step) {
                continue;
            }
            for column in (0..slab.rect.width as usize).step_by(column_step) {
                let pixel = row * pixels_per_row + column;
                if slab.present.is_none_or(|present| present[pixel] != 0) {
                    let value = |band| layout.sample.value(slab.bytes, pixel * layout.bands + band);
                    samples.extend((0..layout.bands).map(value));
                }
            }
        }
        Ok(())
    })?;
    Ok(samples)
}
