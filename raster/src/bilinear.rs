//! Bilinear sampling of colour along a straight line: the warp's inner loop.

use crate::Rgba;

/// Evenly spaced positions in a source window, in 65536ths of a pixel from the centre of its first pixel.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub(crate) start: [i32; 2],
    pub(crate) step: [i32; 2],
}

impl Walk {
    #[inline]
    fn position(self, step: usize) -> [i32; 2] {
        [self.start[0] + self.step[0] * step as i32, self.start[1] + self.step[1] * step as i32]
    }

    /// The index of the pixel above and left of a position, and how far past it the position is.
    #[inline]
    pub(crate) fn at(self, step: usize, stride: usize) -> (usize, [u16; 2]) {
        let [x, y] = self.position(step);
        ((y >> 16) as usize * stride + (x >> 16) as usize, [x as u16, y as u16])
    }
}

pub fn colours(source: &[Rgba], stride: usize, walk: Walk, out: &mut [Rgba]) {
    let done = in_eights(source, stride, walk, out);
    one_by_one(source, stride, Walk { start: walk.position(done), ..walk }, &mut out[done..]);
}

/// Weights have seven bits, and the rounding is that of the SIMD instructions.
fn one_by_one(source: &[Rgba], stride: usize, walk: Walk, out: &mut [Rgba]) {
    for (step, out) in out.iter_mut().enumerate() {
        let (index, [across, down]) = walk.at(step, stride);
        let (across, down) = (i32::from(across >> 9), i32::from(down >> 9));
        *out = Rgba(std::array::from_fn(|channel| {
            let value = |index: usize| i32::from(source[index].0[channel]);
            let row = |index: usize| value(index) * (128 - across) + value(index + 1) * across;
            let (upper, lower) = (row(index), row(index + stride));
            ((upper + (((lower - upper) * down + 64) >> 7) + 64) >> 7) as u8
        }));
    }
}

/// Fills as much of `out` as SIMD can, and says how much.
#[cfg(target_arch = "x86_64")]
fn in_eights(source: &[Rgba], stride: usize, walk: Walk, out: &mut [Rgba]) -> usize {
    let (eights, _) = out.as_chunks_mut::<8>();
    if eights.is_empty() || !is_x86_feature_detected!("avx2") {
        return 0;
    }
    let count = eights.len() * 8;
    let rows = source.len() / stride;
    let inside =
        |[x, y]: [i32; 2]| x >= 0 && y >= 0 && (x >> 16) as usize + 1 < stride && (y >> 16) as usize + 1 < rows;
    let last = [0, 1].map(|axis| i64::from(walk.start[axis]) + i64::from(walk.step[axis]) * (count as i64 - 1));
    let last = last.map(|position| i32::try_from(position).unwrap_or(-1));
    assert!(stride < 1 << 15 && inside(walk.start) && inside(last), "the walk leaves its window");
    // SAFETY: AVX2 is present, and a straight walk whose ends are inside the window stays inside it.
    unsafe { avx2(source, stride, walk, eights) };
    count
}

#[cfg(not(target_arch = "x86_64"))]
fn in_eights(_: &[Rgba], _: usize, _: Walk, _: &mut [Rgba]) -> usize {
    0
}

/// # Safety
/// The 2×2 block at every position of the walk lies within `source`, and `stride` fits 15 bits.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn avx2(source: &[Rgba], stride: usize, walk: Walk, out: &mut [[Rgba; 8]]) {
    use std::arch::x86_64::*;

    let both_halves = |bytes: [i8; 16]| _mm256_broadcastsi128_si256(bytemuck::cast(bytes));
    let pair_channels = both_halves([0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]);
    // These copy the 16-bit weights of pixels 0, 1, 4, 5, or of 2, 3, 6, 7, to each pixel's four channels.
    let spread_first = both_halves([0, 1, 0, 1, 0, 1, 0, 1, 4, 5, 4, 5, 4, 5, 4, 5]);
    let spread_second = both_halves([8, 9, 8, 9, 8, 9, 8, 9, 12, 13, 12, 13, 12, 13, 12, 13]);
    let sign = _mm256_set1_epi8(-128);
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let begin = |axis: usize| {
        _mm256_add_epi32(
            _mm256_set1_epi32(walk.start[axis]),
            _mm256_mullo_epi32(lanes, _mm256_set1_epi32(walk.step[axis])),
        )
    };
    let (mut x, mut y) = (begin(0), begin(1));
    let (step_x, step_y) =
        (_mm256_set1_epi32(walk.step[0].wrapping_mul(8)), _mm256_set1_epi32(walk.step[1].wrapping_mul(8)));
    let (upper_row, lower_row) = (source.as_ptr(), source[stride..].as_ptr());

    for out in out {
        let row_start = _mm256_madd_epi16(_mm256_srli_epi32::<16>(y), _mm256_set1_epi32(stride as i32));
        let indices: [u32; 8] = bytemuck::cast(_mm256_add_epi32(row_start, _mm256_srli_epi32::<16>(x)));
        // Reading the indices back from memory is quicker than moving them out of the register one by one.
        let indices = std::hint::black_box(&indices);
        let right = _mm256_and_si256(_mm256_srli_epi32::<9>(x), _mm256_set1_epi32(127));
        let across = _mm256_or_si256(_mm256_sub_epi32(_mm256_set1_epi32(128), right), _mm256_slli_epi32::<8>(right));
        let down = _mm256_and_si256(_mm256_srli_epi32::<1>(y), _mm256_set1_epi32(0x7f00));

        let four = |which: [usize; 4], spread: __m256i| {
            let across = _mm256_shuffle_epi8(across, spread);
            let row = |row: *const Rgba| {
                // SAFETY: as the caller promises. Plain loads beat a gather on processors with the Downfall fix.
                let pair =
                    |lane: usize| unsafe { row.add(indices[which[lane]] as usize).cast::<i64>().read_unaligned() };
                let pairs = _mm256_setr_epi64x(pair(0), pair(1), pair(2), pair(3));
                // The multiply takes one signed operand. The weights reach 128, so it is the pixels that shift.
                _mm256_maddubs_epi16(across, _mm256_xor_si256(_mm256_shuffle_epi8(pairs, pair_channels), sign))
            };
            let (upper, lower) = (row(upper_row), row(lower_row));
            let drop = _mm256_mulhrs_epi16(_mm256_sub_epi16(lower, upper), _mm256_shuffle_epi8(down, spread));
            _mm256_mulhrs_epi16(_mm256_add_epi16(upper, drop), _mm256_set1_epi16(256))
        };
        let packed = _mm256_packs_epi16(four([0, 1, 4, 5], spread_first), four([2, 3, 6, 7], spread_second));
        *out = bytemuck::cast(_mm256_xor_si256(packed, sign));
        (x, y) = (_mm256_add_epi32(x, step_x), _mm256_add_epi32(y, step_y));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simd_and_plain_code_give_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(3);
        let source: Vec<Rgba> = (0..128 * 128).map(|_| Rgba(random.u32(..).to_le_bytes())).collect();
        for _ in 0..500 {
            let start = [(); 2].map(|()| random.i32(60 << 16..68 << 16));
            let walk = Walk { start, step: [(); 2].map(|()| random.i32(-90_000..90_000)) };
            let mut fast = vec![Rgba::EMPTY; random.usize(..40)];
            let mut plain = fast.clone();
            colours(&source, 128, walk, &mut fast);
            one_by_one(&source, 128, walk, &mut plain);
            assert_eq!(fast, plain, "{walk:?}");
        }
    }
}
