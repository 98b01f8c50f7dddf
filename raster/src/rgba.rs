//! A colour pixel.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use crate::bilinear::{self, Walk};
use crate::pixel::{LEAST_COVER, Pixel};

/// Red, green, blue and cover, with the colour multiplied by the cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const EMPTY: Self = Self([0; 4]);
    pub const BLACK: Self = Self::grey(0);
    pub const WHITE: Self = Self::grey(255);

    pub const fn of(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    pub const fn grey(level: u8) -> Self {
        Self::of(level, level, level)
    }

    /// The same colour at another cover.
    fn with_cover(self, cover: u8) -> Self {
        let (to, from) = (u32::from(cover), u32::from(self.0[3]));
        Self(self.0.map(|value| ((u32::from(value) * to + from / 2) / from).min(255) as u8))
    }
}

impl Pixel for Rgba {
    #[inline]
    fn is_empty(self) -> bool {
        u32::from_le_bytes(self.0) >> 24 == 0
    }

    #[inline]
    fn is_full(self) -> bool {
        u32::from_le_bytes(self.0) >> 24 == 255
    }

    #[inline]
    fn over(self, below: Self) -> Self {
        match 255 - self.0[3] {
            0 => self,
            255 => below,
            room => {
                let share = if below.0[3] > room { below.with_cover(room) } else { below };
                Self(std::array::from_fn(|channel| self.0[channel].saturating_add(share.0[channel])))
            }
        }
    }

    #[inline]
    fn thresholded(self) -> Self {
        match self.0[3] {
            255 => self,
            LEAST_COVER.. => self.with_cover(255),
            _ => Self::EMPTY,
        }
    }

    fn mean(block: [Self; 4]) -> Self {
        let count = block.iter().filter(|pixel| !pixel.is_empty()).count().max(1) as u32;
        let sum = |channel: usize| block.iter().map(|pixel| u32::from(pixel.0[channel])).sum::<u32>();
        Self(std::array::from_fn(|channel| ((sum(channel) + count / 2) / count) as u8))
    }

    fn sample(source: &[Self], stride: usize, walk: Walk, out: &mut [Self]) {
        // Weights keep seven bits of the position. Half of the last one rounds them to the nearest.
        bilinear::colours(source, stride, Walk { start: walk.start.map(|position| position + 256), ..walk }, out);
    }

    fn halve(upper: &[[Self; 2]], lower: &[[Self; 2]], out: &mut [Self]) {
        if !plain_means(upper, lower, out) {
            for ((&[a, b], &[c, d]), out) in upper.iter().zip(lower).zip(out) {
                if !out.is_full() && !out.is_empty() {
                    *out = Self::mean([a, b, c, d]);
                }
            }
        }
    }
}

/// Averages blocks as if all their pixels held data, and says whether they did.
#[multiversion(targets("x86_64+avx2"))]
fn plain_means(upper: &[[Rgba; 2]], lower: &[[Rgba; 2]], out: &mut [Rgba]) -> bool {
    // Two channels at a time, each with a spare byte for the carry.
    const LANES: u32 = 0x00ff_00ff;
    let mut common = u32::MAX;
    for ((upper, lower), out) in upper.iter().zip(lower).zip(out) {
        let [a, b, c, d] = [upper[0].0, upper[1].0, lower[0].0, lower[1].0];
        let (a, b, c, d) = (u32::from_le_bytes(a), u32::from_le_bytes(b), u32::from_le_bytes(c), u32::from_le_bytes(d));
        let even = (a & LANES) + (b & LANES) + (c & LANES) + (d & LANES) + 0x0002_0002;
        let odd = (a >> 8 & LANES) + (b >> 8 & LANES) + (c >> 8 & LANES) + (d >> 8 & LANES) + 0x0002_0002;
        let mean = (even >> 2 & LANES) | (odd >> 2 & LANES) << 8;
        common &= mean;
        *out = Rgba(mean.to_le_bytes());
    }
    common >> 24 == 255
}
