//! Bilinear sampling of colour along a straight line: the warp's inner loop.
//!
//! Each sample blends the two pixels of the row above, and of the row below, and then blends those two results. The
//! plain code rounds as the SIMD instructions do, so both give the same bytes.

use crate::sample_line::{FRACTION_BITS, Neighbours, SampleLine};

/// One pixel's red, green, blue and alpha, which are all blended alike.
type Channels = [u8; 4];

/// With this many bits in a weight, a weighted level fits a signed 16-bit lane.
const WEIGHT_BITS: u32 = 7;
const FULL_WEIGHT: i32 = 1 << WEIGHT_BITS;
/// The lowest bits of a position, which are finer than a weight.
const DROPPED_BITS: u32 = FRACTION_BITS - WEIGHT_BITS;

/// Fills `out` with samples of `source`, whose rows are `stride` pixels long.
pub fn sample(source: &[Channels], stride: usize, line: SampleLine, out: &mut [Channels]) {
    // Half of a weight's last bit, so that dropping the bits below it rounds to the nearest.
    let rounding = 1 << (DROPPED_BITS - 1);
    let line = SampleLine { start: line.start.map(|position| position + rounding), ..line };
    let done = sample_with_simd(source, stride, line, out);
    sample_plainly(source, stride, SampleLine { start: line.position(done), ..line }, &mut out[done..]);
}

fn sample_plainly(source: &[Channels], stride: usize, line: SampleLine, out: &mut [Channels]) {
    let unweighted = |value: i32| (value + FULL_WEIGHT / 2) >> WEIGHT_BITS;
    for (steps, out) in out.iter_mut().enumerate() {
        let Neighbours { index, across, down } = line.neighbours(steps, stride);
        let right_weight = i32::from(across >> DROPPED_BITS);
        let lower_weight = i32::from(down >> DROPPED_BITS);
        *out = std::array::from_fn(|channel| {
            let level = |index: usize| i32::from(source[index][channel]);
            let row = |index: usize| level(index) * (FULL_WEIGHT - right_weight) + level(index + 1) * right_weight;
            let upper = row(index);
            let lower = row(index + stride);
            unweighted(upper + unweighted((lower - upper) * lower_weight)) as u8
        });
    }
}

/// Fills as much of `out` as SIMD can, and says how many pixels that is.
#[cfg(target_arch = "x86_64")]
fn sample_with_simd(source: &[Channels], stride: usize, line: SampleLine, out: &mut [Channels]) -> usize {
    let (eights, _) = out.as_chunks_mut::<8>();
    if eights.is_empty() || !is_x86_feature_detected!("avx2") {
        return 0;
    }
    let count = eights.len() * 8;
    let sides = [stride, source.len() / stride];
    let is_inside = |steps: usize| {
        (0..2).all(|axis| {
            let position = i64::from(line.start[axis]) + i64::from(line.step[axis]) * steps as i64;
            (0..=i32::MAX.into()).contains(&position) && (position >> FRACTION_BITS) as usize + 1 < sides[axis]
        })
    };
    assert!(i16::try_from(stride).is_ok() && is_inside(0) && is_inside(count - 1), "the line leaves its window");
    // SAFETY: AVX2 is present, and a straight line whose ends are inside the window stays inside it.
    unsafe { sample_with_avx2(source, stride, line, eights) };
    count
}

#[cfg(not(target_arch = "x86_64"))]
fn sample_with_simd(_: &[Channels], _: usize, _: SampleLine, _: &mut [Channels]) -> usize {
    0
}

/// Works out eight positions at a time, one in each 32-bit lane. It then blends them four at a time, with a 16-bit lane
/// for each channel.
///
/// # Safety
/// The 2×2 block at every position of the line lies within `source`, and `stride` fits an `i16`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn sample_with_avx2(source: &[Channels], stride: usize, line: SampleLine, out: &mut [[Channels; 8]]) {
    use std::arch::x86_64::*;

    const TO_WHOLE_PIXELS: i32 = FRACTION_BITS as i32;
    const TO_WEIGHT: i32 = DROPPED_BITS as i32;
    /// `mulhrs` multiplies, then divides by 2¹⁵ and rounds. So it divides by a full weight if one factor is shifted
    /// up by this much.
    const MULHRS_SHIFT: i32 = 15 - WEIGHT_BITS as i32;

    let both_halves = |bytes: [i8; 16]| _mm256_broadcastsi128_si256(bytemuck::cast(bytes));
    // Puts each channel of a left pixel next to the same channel of the right pixel.
    let pair_channels = both_halves([0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]);
    // These copy the 16-bit weights of pixels 0, 1, 4, 5, or of 2, 3, 6, 7, to each pixel's four channels.
    let spread_first = both_halves([0, 1, 0, 1, 0, 1, 0, 1, 4, 5, 4, 5, 4, 5, 4, 5]);
    let spread_second = both_halves([8, 9, 8, 9, 8, 9, 8, 9, 12, 13, 12, 13, 12, 13, 12, 13]);
    let sign_bits = _mm256_set1_epi8(i8::MIN);
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let first_eight = |axis: usize| {
        let offsets = _mm256_mullo_epi32(lanes, _mm256_set1_epi32(line.step[axis]));
        _mm256_add_epi32(_mm256_set1_epi32(line.start[axis]), offsets)
    };
    let mut x = first_eight(0);
    let mut y = first_eight(1);
    let step_x = _mm256_set1_epi32(line.step[0].wrapping_mul(8));
    let step_y = _mm256_set1_epi32(line.step[1].wrapping_mul(8));
    let upper_row = source.as_ptr();
    let lower_row = source[stride..].as_ptr();

    for out in out {
        let row_start = _mm256_madd_epi16(_mm256_srli_epi32::<TO_WHOLE_PIXELS>(y), _mm256_set1_epi32(stride as i32));
        let indices: [u32; 8] = bytemuck::cast(_mm256_add_epi32(row_start, _mm256_srli_epi32::<TO_WHOLE_PIXELS>(x)));
        // Reading the indices back from memory is quicker than moving them out of the register one by one.
        let indices = std::hint::black_box(&indices);
        let right_weight = _mm256_and_si256(_mm256_srli_epi32::<TO_WEIGHT>(x), _mm256_set1_epi32(FULL_WEIGHT - 1));
        let left_weight = _mm256_sub_epi32(_mm256_set1_epi32(FULL_WEIGHT), right_weight);
        let weight_pairs = _mm256_or_si256(left_weight, _mm256_slli_epi32::<8>(right_weight));
        let lower_weight = _mm256_and_si256(
            _mm256_srli_epi32::<{ TO_WEIGHT - MULHRS_SHIFT }>(y),
            _mm256_set1_epi32((FULL_WEIGHT - 1) << MULHRS_SHIFT),
        );

        let blend_four = |which: [usize; 4], spread: __m256i| {
            let weight_pairs = _mm256_shuffle_epi8(weight_pairs, spread);
            let blend_row = |row: *const Channels| {
                // SAFETY: as the caller promises. Plain loads beat a gather on processors with the Downfall fix.
                let pair =
                    |lane: usize| unsafe { row.add(indices[which[lane]] as usize).cast::<i64>().read_unaligned() };
                let pairs = _mm256_shuffle_epi8(_mm256_setr_epi64x(pair(0), pair(1), pair(2), pair(3)), pair_channels);
                // One factor must be a signed byte. A weight may be 128, so the levels are moved down by 128 instead.
                _mm256_maddubs_epi16(weight_pairs, _mm256_xor_si256(pairs, sign_bits))
            };
            let upper = blend_row(upper_row);
            let lower = blend_row(lower_row);
            let change = _mm256_mulhrs_epi16(_mm256_sub_epi16(lower, upper), _mm256_shuffle_epi8(lower_weight, spread));
            _mm256_mulhrs_epi16(_mm256_add_epi16(upper, change), _mm256_set1_epi16(1 << MULHRS_SHIFT))
        };
        let first = blend_four([0, 1, 4, 5], spread_first);
        let second = blend_four([2, 3, 6, 7], spread_second);
        *out = bytemuck::cast(_mm256_xor_si256(_mm256_packs_epi16(first, second), sign_bits));
        x = _mm256_add_epi32(x, step_x);
        y = _mm256_add_epi32(y, step_y);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample_line::ONE_PIXEL;

    #[test]
    fn simd_and_plain_code_give_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(3);
        let source: Vec<Channels> = (0..128 * 128).map(|_| random.u32(..).to_le_bytes()).collect();
        for _ in 0..500 {
            let start = std::array::from_fn(|_| random.i32(60 * ONE_PIXEL..68 * ONE_PIXEL));
            let step = std::array::from_fn(|_| random.i32(-90_000..90_000));
            let line = SampleLine { start, step };
            let mut with_simd = vec![[0; 4]; random.usize(..40)];
            let done = sample_with_simd(&source, 128, line, &mut with_simd);
            let mut plain = vec![[0; 4]; done];
            sample_plainly(&source, 128, line, &mut plain);
            assert_eq!(with_simd[..done], plain, "{line:?}");
        }
    }
}
