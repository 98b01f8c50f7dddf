//! An elevation pixel.

use bytemuck::{Pod, Zeroable};

use crate::bilinear::Walk;
use crate::pixel::{LEAST_COVER, Pixel};

/// A height multiplied by its cover, and that cover from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Height {
    weighted_m: f32,
    cover: f32,
}

impl Height {
    pub const EMPTY: Self = Self { weighted_m: 0.0, cover: 0.0 };

    #[inline]
    pub const fn of(metres: f32) -> Self {
        Self { weighted_m: metres, cover: 1.0 }
    }

    #[inline]
    pub fn metres(self) -> Option<f32> {
        (!self.is_empty()).then(|| self.weighted_m / self.cover)
    }

    /// A settled height as it is stored; zero if empty.
    #[inline]
    pub(crate) fn centimetres(self) -> i32 {
        // Adding 1.5 × 2⁵² leaves the nearest whole number in the low bits. Unlike a cast, that compiles to SIMD.
        (f64::from(self.weighted_m) * 100.0 + 6_755_399_441_055_744.0).to_bits() as i32
    }

    #[inline]
    pub(crate) fn of_centimetres(centimetres: i32) -> Self {
        Self::of(centimetres as f32 / 100.0)
    }

    /// A settled height as it will read back once stored.
    #[inline]
    pub fn rounded(self) -> Self {
        Self { cover: self.cover, ..Self::of_centimetres(self.centimetres()) }
    }

    #[inline]
    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            weighted_m: self.weighted_m + (other.weighted_m - self.weighted_m) * share,
            cover: self.cover + (other.cover - self.cover) * share,
        }
    }
}

impl Pixel for Height {
    #[inline]
    fn is_empty(self) -> bool {
        self.cover == 0.0
    }

    #[inline]
    fn is_full(self) -> bool {
        self.cover == 1.0
    }

    #[inline]
    fn over(self, below: Self) -> Self {
        let room = 1.0 - self.cover;
        if below.cover > room {
            Self::of(self.weighted_m + below.weighted_m * (room / below.cover))
        } else {
            Self { weighted_m: self.weighted_m + below.weighted_m, cover: self.cover + below.cover }
        }
    }

    #[inline]
    fn thresholded(self) -> Self {
        if self.cover * 255.0 >= f32::from(LEAST_COVER) { Self::of(self.weighted_m / self.cover) } else { Self::EMPTY }
    }

    #[inline]
    fn mean([a, b, c, d]: [Self; 4]) -> Self {
        let count = a.cover + b.cover + c.cover + d.cover;
        if count == 0.0 {
            Self::EMPTY
        } else {
            Self::of((a.weighted_m + b.weighted_m + c.weighted_m + d.weighted_m) / count)
        }
    }

    fn sample(source: &[Self], stride: usize, walk: Walk, out: &mut [Self]) {
        for (step, out) in out.iter_mut().enumerate() {
            let (index, [across, down]) = walk.at(step, stride);
            let [across, down] = [f32::from(across) / 65536.0, f32::from(down) / 65536.0];
            let row = |index: usize| source[index].towards(source[index + 1], across);
            *out = row(index).towards(row(index + stride), down);
        }
    }
}
