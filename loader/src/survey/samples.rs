//! A spread of a picture's raw values, without reading all of it.

use crate::Fault;
use crate::format::Decoder;
use crate::scatter::scatter;

const PIXELS_PER_BLOCK: usize = 4096;

/// Calls `visit` with the samples of some pixels in each of up to `most_blocks` blocks, the central one first, for as
/// long as `visit`'s state is not yet `enough`.
pub fn gather<S>(
    decoder: &dyn Decoder,
    most_blocks: usize,
    mut state: S,
    mut visit: impl FnMut(&mut S, &[f64]),
    enough: impl Fn(&S) -> bool,
) -> Result<S, Fault> {
    let (layout, mut seen, mut pixel) = (decoder.layout(), Vec::new(), Vec::new());
    for step in 0..most_blocks {
        let [across, along] = scatter(step);
        let (x, y) = (across * f64::from(layout.width), along * f64::from(layout.height));
        let block = layout.block_at(x as u32, y as u32);
        if seen.contains(&block) {
            continue;
        }
        seen.push(block);
        let gap = (block.area() / PIXELS_PER_BLOCK).isqrt().max(1);
        decoder.read(block, &mut |slab| {
            for row in (0..slab.rect.height as usize)
                .filter(|row| (slab.rect.y as usize + row).is_multiple_of(gap.min(block.height as usize)))
            {
                for column in (0..slab.rect.width as usize).step_by(gap) {
                    let index = row * (slab.stride / layout.pixel_bytes()) + column;
                    if slab.present.is_none_or(|present| present[index] != 0) {
                        pixel.clear();
                        pixel.extend(
                            (0..layout.bands).map(|band| layout.sample.value(slab.bytes, index * layout.bands + band)),
                        );
                        visit(&mut state, &pixel);
                    }
                }
            }
            Ok(())
        })?;
        if enough(&state) {
            break;
        }
    }
    Ok(state)
}
