//! A spread of a picture's raw values, without reading all of it.

use rayon::prelude::*;
use terra_raster::Rect;

use crate::Fault;
use crate::format::Decoder;
use crate::scatter::scatter;

const PIXELS_PER_BLOCK: usize = 4096;

/// Calls `visit` with the samples of some pixels in each of up to `most_blocks` blocks, the central one first, for as
/// long as `visit`'s state is not yet `enough`. The number of threads changes nothing that `visit` sees.
pub fn gather<S>(
    decoder: &dyn Decoder,
    most_blocks: usize,
    mut state: S,
    mut visit: impl FnMut(&mut S, &[f64]),
    enough: impl Fn(&S) -> bool,
) -> Result<S, Fault> {
    let (layout, mut blocks) = (decoder.layout(), Vec::new());
    for [across, along] in (0..most_blocks).map(scatter) {
        let block =
            layout.block_at((across * f64::from(layout.width)) as u32, (along * f64::from(layout.height)) as u32);
        if !blocks.contains(&block) {
            blocks.push(block);
        }
    }
    for batch in blocks.chunks(rayon::current_num_threads().min(4)) {
        for samples in batch.par_iter().map(|block| sample(decoder, *block)).collect::<Vec<_>>() {
            samples?.chunks_exact(layout.bands).for_each(|pixel| visit(&mut state, pixel));
            if enough(&state) {
                return Ok(state);
            }
        }
    }
    Ok(state)
}

/// Every band of some evenly spaced pixels.
fn sample(decoder: &dyn Decoder, block: Rect) -> Result<Vec<f64>, Fault> {
    let (layout, mut samples) = (decoder.layout(), Vec::new());
    let gap = (block.area() / PIXELS_PER_BLOCK).isqrt().max(1);
    decoder.read(block, &mut |slab| {
        let is_sampled = |row: &usize| (slab.rect.y as usize + row).is_multiple_of(gap.min(block.height as usize));
        for row in (0..slab.rect.height as usize).filter(is_sampled) {
            for column in (0..slab.rect.width as usize).step_by(gap) {
                let index = row * (slab.stride / layout.pixel_bytes()) + column;
                if slab.present.is_none_or(|present| present[index] != 0) {
                    let value = |band| layout.sample.value(slab.bytes, index * layout.bands + band);
                    samples.extend((0..layout.bands).map(value));
                }
            }
        }
        Ok(())
    })?;
    Ok(samples)
}
