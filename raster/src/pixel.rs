//! What the warp, the compositor and the reducer need of a pixel.

use crate::bilinear::Walk;

/// A pixel settles as data from this much cover, in 255ths. It is just under a half, so that rounding never drops a
/// pixel whose centre is on a scene's edge, nor a line one pixel wide.
pub(crate) const LEAST_COVER: u8 = 112;

/// A value multiplied by its cover. All-zero bits are an empty pixel.
pub trait Pixel: bytemuck::Pod + PartialEq + Send + Sync {
    fn is_empty(self) -> bool;

    fn is_full(self) -> bool;

    /// This pixel, with whatever cover it lacks taken from `below`.
    fn over(self, below: Self) -> Self;

    /// Full or empty, whichever is nearer.
    fn thresholded(self) -> Self;

    /// The mean of those of four settled pixels that hold data.
    fn mean(block: [Self; 4]) -> Self;

    /// Fills `out` with bilinear samples of `source`, whose rows are `stride` pixels long.
    #[doc(hidden)]
    fn sample(source: &[Self], stride: usize, walk: Walk, out: &mut [Self]);

    /// Fills `out` with the means of the 2×2 blocks in two rows.
    #[doc(hidden)]
    fn halve(upper: &[[Self; 2]], lower: &[[Self; 2]], out: &mut [Self]) {
        for ((&[a, b], &[c, d]), out) in upper.iter().zip(lower).zip(out) {
            *out = Self::mean([a, b, c, d]);
        }
    }
}
