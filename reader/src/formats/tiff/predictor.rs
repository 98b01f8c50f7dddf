//! Undoes TIFF's predictors, one row at a time. Samples come out little-endian.

use multiversion::multiversion;

/// The horizontal predictor stores each sample as its difference from the same band's in the pixel before.
pub fn undo_horizontal(row: &mut [u8], sample_bytes: usize, bands: usize) {
    match (sample_bytes, bands) {
        (1, 1) => accumulate_bytes::<1>(row),
        (1, 3) => accumulate_bytes::<3>(row),
        (1, 4) => accumulate_four_bytes(row),
        (1, _) => accumulate::<1>(row, bands),
        (2, _) => accumulate::<2>(row, bands),
        (4, _) => accumulate::<4>(row, bands),
        _ => accumulate::<8>(row, bands),
    }
}

/// The floating-point predictor stores every sample's highest byte first, then every second byte, and so on. It then
/// takes differences of those bytes, as the horizontal predictor does.
pub fn undo_floating_point(row: &mut [u8], sample_bytes: usize, bands: usize) {
    undo_horizontal(row, 1, bands);
    match sample_bytes {
        2 => gather_bytes::<2>(row),
        4 => gather_bytes::<4>(row),
        _ => gather_bytes::<8>(row),
    }
}

/// A running sum for each band, of samples that are `SIZE` bytes long.
fn accumulate<const SIZE: usize>(row: &mut [u8], bands: usize) {
    let (samples, _) = row.as_chunks_mut::<SIZE>();
    for band in 0..bands {
        let mut sum = 0u64;
        for sample in samples.iter_mut().skip(band).step_by(bands) {
            let mut widened = [0; 8];
            widened[..SIZE].copy_from_slice(sample);
            sum = sum.wrapping_add(u64::from_le_bytes(widened));
            sample.copy_from_slice(&sum.to_le_bytes()[..SIZE]);
        }
    }
}

/// The same for 8-bit bands, in one pass.
fn accumulate_bytes<const BANDS: usize>(row: &mut [u8]) {
    let mut sum = [0u8; BANDS];
    for pixel in row.as_chunks_mut::<BANDS>().0 {
        sum = std::array::from_fn(|band| sum[band].wrapping_add(pixel[band]));
        *pixel = sum;
    }
}

/// The same for four 8-bit bands. One word sums the even bands and another the odd, with a spare byte above each band
/// for its carries. Those are dropped before they can fill that byte.
fn accumulate_four_bytes(row: &mut [u8]) {
    const ALTERNATE_BYTES: u32 = 0x00ff_00ff;
    const PIXELS_BETWEEN_DROPS: usize = 128;
    let mut even = 0;
    let mut odd = 0;
    for run in row.as_chunks_mut().0.chunks_mut(PIXELS_BETWEEN_DROPS) {
        for pixel in run {
            let word = u32::from_le_bytes(*pixel);
            even += word & ALTERNATE_BYTES;
            odd += word >> 8 & ALTERNATE_BYTES;
            *pixel = (even & ALTERNATE_BYTES | (odd & ALTERNATE_BYTES) << 8).to_le_bytes();
        }
        even &= ALTERNATE_BYTES;
        odd &= ALTERNATE_BYTES;
    }
}

/// Makes each sample from one byte of each of the row's `SIZE` runs, the last run giving the lowest byte.
#[multiversion(targets("x86_64+avx2"))]
fn gather_bytes<const SIZE: usize>(row: &mut [u8]) {
    let stored = row.to_vec();
    let (samples, _) = row.as_chunks_mut::<SIZE>();
    let count = samples.len();
    let runs: [&[u8]; SIZE] = std::array::from_fn(|byte| &stored[(SIZE - 1 - byte) * count..][..count]);
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample = std::array::from_fn(|byte| runs[byte][index]);
    }
}
