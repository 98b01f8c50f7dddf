//! A pixel that holds a number: a height in metres, or a measured value such as a temperature.

use bytemuck::{Pod, Zeroable};

use crate::pixel::{MIN_ALPHA, Pixel};
use crate::sample_line::{Neighbours, ONE_PIXEL, SampleLine};

const CENTIMETRES_PER_METRE: f32 = 100.0;
/// 1.5 × 2⁵². Adding this to an `f64` leaves its nearest whole number in the low bits. Unlike a cast, that
/// compiles to SIMD.
const ROUNDING_BIAS: f64 = 6_755_399_441_055_744.0;

/// A number premultiplied by its alpha, and that alpha from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Value {
    weighted: f32,
    alpha: f32,
}

impl Value {
    pub const EMPTY: Self = Self { weighted: 0.0, alpha: 0.0 };

    #[inline]
    pub const fn of(number: f32) -> Self {
        Self { weighted: number, alpha: 1.0 }
    }

    #[inline]
    pub fn number(self) -> Option<f32> {
        if self.is_empty() { None } else { Some(self.weighted / self.alpha) }
    }

    /// The height of a full pixel as it is stored; zero for an empty one.
    #[inline]
    pub(crate) fn centimetres(self) -> i32 {
        (f64::from(self.weighted) * f64::from(CENTIMETRES_PER_METRE) + ROUNDING_BIAS).to_bits() as i32
    }

    #[inline]
    pub(crate) fn of_centimetres(centimetres: i32) -> Self {
        Self::of(centimetres as f32 / CENTIMETRES_PER_METRE)
    }

    /// A full or empty pixel as it will read back once stored.
    #[inline]
    pub fn rounded(self) -> Self {
        Self { alpha: self.alpha, ..Self::of_centimetres(self.centimetres()) }
    }

    #[inline]
    fn towards(self, other: Self, fraction: f32) -> Self {
        Self {
            weighted: self.weighted + (other.weighted - self.weighted) * fraction,
            alpha: self.alpha + (other.alpha - self.alpha) * fraction,
        }
    }
}

impl Pixel for Value {
    #[inline]
    fn is_empty(self) -> bool {
        self.alpha == 0.0
    }

    #[inline]
    fn is_full(self) -> bool {
        self.alpha == 1.0
    }

    #[inline]
    fn over(self, below: Self) -> Self {
        let missing_alpha = 1.0 - self.alpha;
        if below.alpha > missing_alpha {
            Self::of(self.weighted + below.weighted * (missing_alpha / below.alpha))
        } else {
            Self { weighted: self.weighted + below.weighted, alpha: self.alpha + below.alpha }
        }
    }

    #[inline]
    fn thresholded(self) -> Self {
        if self.alpha * 255.0 >= f32::from(MIN_ALPHA) { Self::of(self.weighted / self.alpha) } else { Self::EMPTY }
    }

    #[inline]
    fn mean([a, b, c, d]: [Self; 4]) -> Self {
        let count = a.alpha + b.alpha + c.alpha + d.alpha;
        if count == 0.0 { Self::EMPTY } else { Self::of((a.weighted + b.weighted + c.weighted + d.weighted) / count) }
    }

    fn sample(source: &[Self], stride: usize, line: SampleLine, out: &mut [Self]) {
        for (steps, out) in out.iter_mut().enumerate() {
            let Neighbours { index, across, down } = line.neighbours(steps, stride);
            let across = f32::from(across) / ONE_PIXEL as f32;
            let down = f32::from(down) / ONE_PIXEL as f32;
            let row = |index: usize| source[index].towards(source[index + 1], across);
            *out = row(index).towards(row(index + stride), down);
        }
    }
}
