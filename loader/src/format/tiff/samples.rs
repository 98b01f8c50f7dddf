//! From a chunk's unpacked bytes to plain samples: byte order, predictors, odd bit depths and planes.

use multiversion::multiversion;

use super::codec::{Codec, Scheme};
use crate::format::{Layout, Sample};

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    Horizontal,
    Float,
}

/// How the samples of one plane are written.
pub struct Encoding {
    bits: usize,
    bands: usize,
    predictor: Predictor,
    big_endian: bool,
}

impl Encoding {
    /// `None` if the predictor does not suit the samples.
    pub fn new(layout: &Layout, planes: usize, predictor: u64, big_endian: bool, codec: &Codec) -> Option<Self> {
        let predictor = match (predictor, layout.bits) {
            (0 | 1, _) => Predictor::None,
            (2, 8 | 16 | 32 | 64) => Predictor::Horizontal,
            (3, 16 | 32 | 64) => Predictor::Float,
            _ => return None,
        };
        // These codecs give numbers, not the file's own bytes.
        let gives_numbers = matches!(codec.scheme, Scheme::Jpeg | Scheme::Lerc(_));
        let bits = if gives_numbers { 8 * layout.sample.bytes() } else { layout.bits as usize };
        Some(Self { bits, bands: layout.bands / planes, predictor, big_endian: big_endian && !gives_numbers })
    }

    pub fn row_bytes(&self, width: usize) -> usize {
        (width * self.bands * self.bits).div_ceil(8)
    }

    pub fn restore(&self, mut raw: Vec<u8>, width: usize, layout: &Layout) -> Vec<u8> {
        let (row_bytes, size) = (self.row_bytes(width), self.bits / 8);
        if ![8, 16, 32, 64].contains(&self.bits) {
            // Odd sizes are packed from the highest bit. GDAL, which writes the 24-bit files that exist, reverses those
            // in a big-endian file.
            if self.bits == 24 && self.big_endian {
                raw.chunks_exact_mut(3).for_each(<[u8]>::reverse);
            }
            return unpack_bits(&raw, row_bytes, width * self.bands * layout.sample.bytes(), layout);
        }
        for row in raw.chunks_exact_mut(row_bytes) {
            if self.predictor == Predictor::Float {
                add_up::<1>(row, self.bands);
                match size {
                    2 => gather_bytes::<2>(row),
                    4 => gather_bytes::<4>(row),
                    _ => gather_bytes::<8>(row),
                }
            } else if self.big_endian && size > 1 {
                row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
            }
            match (self.predictor, size) {
                (Predictor::Horizontal, 1) => add_up::<1>(row, self.bands),
                (Predictor::Horizontal, 2) => add_up::<2>(row, self.bands),
                (Predictor::Horizontal, 4) => add_up::<4>(row, self.bands),
                (Predictor::Horizontal, _) => add_up::<8>(row, self.bands),
                _ => {}
            }
        }
        if layout.sample == Sample::F32 && size == 2 {
            return raw.as_chunks().0.iter().flat_map(|half| widen(u16::from_le_bytes(*half)).to_le_bytes()).collect();
        }
        raw
    }
}

/// Undoes horizontal differencing of samples that are `SIZE` bytes long.
fn add_up<const SIZE: usize>(row: &mut [u8], bands: usize) {
    match (SIZE, bands) {
        (1, 1) => return add_up_pixels::<1>(row),
        (1, 3) => return add_up_pixels::<3>(row),
        (1, 4) => return add_up_words(row),
        _ => {}
    }
    let (samples, _) = row.as_chunks_mut::<SIZE>();
    for band in 0..bands {
        let mut sum = 0u64;
        for sample in samples.iter_mut().skip(band).step_by(bands) {
            let mut wide = [0; 8];
            wide[..SIZE].copy_from_slice(sample);
            sum = sum.wrapping_add(u64::from_le_bytes(wide));
            sample.copy_from_slice(&sum.to_le_bytes()[..SIZE]);
        }
    }
}

/// Four 8-bit bands, two at a time with a spare byte between them. Carries are dropped before they can fill it.
fn add_up_words(row: &mut [u8]) {
    const LANES: u32 = 0x00ff_00ff;
    let (mut even, mut odd) = (0, 0);
    for run in row.as_chunks_mut().0.chunks_mut(128) {
        for pixel in run {
            let word = u32::from_le_bytes(*pixel);
            (even, odd) = (even + (word & LANES), odd + (word >> 8 & LANES));
            *pixel = (even & LANES | (odd & LANES) << 8).to_le_bytes();
        }
        (even, odd) = (even & LANES, odd & LANES);
    }
}

fn add_up_pixels<const BANDS: usize>(row: &mut [u8]) {
    let mut sum = [0u8; BANDS];
    for pixel in row.as_chunks_mut::<BANDS>().0 {
        sum = std::array::from_fn(|band| sum[band].wrapping_add(pixel[band]));
        *pixel = sum;
    }
}

/// The floating-point predictor stores every sample's highest byte first, then every second byte, and so on.
#[multiversion(targets("x86_64+avx2"))]
fn gather_bytes<const SIZE: usize>(row: &mut [u8]) {
    let (spread, (samples, _)) = (row.to_vec(), row.as_chunks_mut::<SIZE>());
    let runs: [&[u8]; SIZE] = std::array::from_fn(|byte| &spread[(SIZE - 1 - byte) * samples.len()..][..samples.len()]);
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample = std::array::from_fn(|byte| runs[byte][index]);
    }
}

/// A 16-bit float.
fn widen(half: u16) -> f32 {
    let magnitude = f32::from_bits(u32::from(half & 0x7fff) << 13) * 2f32.powi(112);
    if half & 0x7c00 == 0x7c00 {
        f32::NAN
    } else if half >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

/// Widens samples that are packed from the highest bit, each row starting on a byte, into rows of `stride` bytes.
pub fn unpack_bits(packed: &[u8], packed_stride: usize, stride: usize, layout: &Layout) -> Vec<u8> {
    let (bits, size) = (layout.bits, layout.sample.bytes());
    let signed = matches!(layout.sample, Sample::I8 | Sample::I16 | Sample::I32 | Sample::I64);
    let mut samples = vec![0; packed.len() / packed_stride * stride];
    for (packed, row) in packed.chunks_exact(packed_stride).zip(samples.chunks_exact_mut(stride)) {
        if !signed && 8 % bits == 0 {
            for (byte, run) in packed.iter().zip(row.chunks_mut(8 / bits as usize)) {
                run.iter_mut().zip(0..).for_each(|(sample, place)| *sample = byte << (place * bits) >> (8 - bits));
            }
            continue;
        }
        let (mut bytes, mut held, mut count) = (packed.iter(), 0u128, 0);
        for sample in row.chunks_exact_mut(size) {
            while count < bits {
                (held, count) = (held << 8 | u128::from(*bytes.next().unwrap_or(&0)), count + 8);
            }
            count -= bits;
            let top = ((held >> count) as u64) << (64 - bits);
            let value = if signed { (top as i64 >> (64 - bits)) as u64 } else { top >> (64 - bits) };
            sample.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    samples
}

/// Puts planes of samples `size` bytes long together, pixel by pixel.
pub fn interleave(mut planes: Vec<Vec<u8>>, size: usize) -> Vec<u8> {
    fn weave<const SIZE: usize>(planes: &[Vec<u8>]) -> Vec<u8> {
        let mut samples = vec![[0; SIZE]; planes[0].len() / SIZE * planes.len()];
        for (band, plane) in planes.iter().enumerate() {
            samples
                .chunks_exact_mut(planes.len())
                .zip(plane.as_chunks().0)
                .for_each(|(pixel, sample)| pixel[band] = *sample);
        }
        samples.into_flattened()
    }
    match (planes.len(), size) {
        (1, _) => planes.swap_remove(0),
        (_, 1) => weave::<1>(&planes),
        (_, 2) => weave::<2>(&planes),
        (_, 4) => weave::<4>(&planes),
        _ => weave::<8>(&planes),
    }
}

/// Converts the first three bytes of a pixel.
pub fn ycbcr_to_rgb(pixel: &mut [u8]) {
    let [luma, blue, red] = [f32::from(pixel[0]) + 0.5, f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0];
    let rgb = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
    pixel[..3].copy_from_slice(&rgb.map(|level| level as u8));
}
