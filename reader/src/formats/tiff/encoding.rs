//! From a chunk's decompressed bytes to plain samples: byte order, predictors, odd bit depths and planes.

use half::f16;
use tiff::tags::{ByteOrder, Predictor, Tag};

use super::codec::Codec;
use super::directory::Directory;
use super::predictor;
use crate::formats::bit_packing;
use crate::{Error, Layout, Result, Sample};

/// How the samples of one plane are written.
pub struct SampleEncoding {
    bits: usize,
    bands: usize,
    predictor: Predictor,
    byte_order: ByteOrder,
}

impl SampleEncoding {
    pub fn read(directory: &Directory, layout: &Layout, planes: usize, codec: &Codec) -> Result<Self> {
        let bands = layout.bands / planes;
        if codec.gives_plain_samples() {
            let bits = 8 * layout.sample.bytes();
            // In a big-endian file, libtiff swaps the samples' bytes before LERC sees them.
            let byte_order =
                if matches!(codec, Codec::Lerc(_)) { directory.byte_order() } else { ByteOrder::LittleEndian };
            return Ok(Self { bits, bands, predictor: Predictor::None, byte_order });
        }
        let predictor = if codec.takes_predictor() { read_predictor(directory, layout.bits)? } else { Predictor::None };
        Ok(Self { bits: layout.bits as usize, bands, predictor, byte_order: directory.byte_order() })
    }

    pub fn row_bytes(&self, width: usize) -> usize {
        (width * self.bands * self.bits).div_ceil(8)
    }

    /// `raw` is whole rows of `width` pixels.
    pub fn to_plain(&self, mut raw: Vec<u8>, width: usize, layout: &Layout) -> Vec<u8> {
        let row_bytes = self.row_bytes(width);
        let sample_bytes = self.bits / 8;
        if !matches!(self.bits, 8 | 16 | 32 | 64) {
            // Odd sizes are packed from the highest bit. GDAL, which writes the 24-bit files that exist, reverses those
            // in a big-endian file.
            if self.bits == 24 {
                self.swap_if_big_endian(&mut raw);
            }
            return bit_packing::unpack(&raw, row_bytes, width * self.bands * layout.sample.bytes(), layout);
        }
        for row in raw.chunks_exact_mut(row_bytes) {
            match self.predictor {
                Predictor::FloatingPoint => predictor::undo_floating_point(row, sample_bytes, self.bands),
                Predictor::Horizontal => {
                    self.swap_if_big_endian(row);
                    predictor::undo_horizontal(row, sample_bytes, self.bands);
                }
                _ => self.swap_if_big_endian(row),
            }
        }
        if layout.sample == Sample::F32 && sample_bytes == size_of::<f16>() {
            let (halves, _) = raw.as_chunks();
            return halves.iter().flat_map(|half| f16::from_le_bytes(*half).to_f32().to_le_bytes()).collect();
        }
        raw
    }

    fn swap_if_big_endian(&self, samples: &mut [u8]) {
        let sample_bytes = self.bits / 8;
        if self.byte_order == ByteOrder::BigEndian && sample_bytes > 1 {
            for sample in samples.chunks_exact_mut(sample_bytes) {
                sample.reverse();
            }
        }
    }
}

fn read_predictor(directory: &Directory, bits: u32) -> Result<Predictor> {
    let none = Predictor::None.to_u16();
    // Some writers give zero for none.
    let code = directory.code(Tag::Predictor, none)?.max(none);
    match (Predictor::from_u16(code), bits) {
        (Some(Predictor::None), _) => Ok(Predictor::None),
        (Some(Predictor::Horizontal), 8 | 16 | 32 | 64) => Ok(Predictor::Horizontal),
        (Some(Predictor::FloatingPoint), 16 | 32 | 64) => Ok(Predictor::FloatingPoint),
        _ => Err(Error::unsupported(format!("predictor {code} on {bits}-bit samples"))),
    }
}

/// Puts planes of plain samples together, pixel by pixel.
pub fn interleave(mut planes: Vec<Vec<u8>>, sample_bytes: usize) -> Vec<u8> {
    if planes.len() == 1 {
        return planes.swap_remove(0);
    }
    match sample_bytes {
        1 => interleave_sized::<1>(&planes),
        2 => interleave_sized::<2>(&planes),
        4 => interleave_sized::<4>(&planes),
        _ => interleave_sized::<8>(&planes),
    }
}

fn interleave_sized<const SIZE: usize>(planes: &[Vec<u8>]) -> Vec<u8> {
    let pixel_count = planes[0].len() / SIZE;
    let mut samples = vec![[0; SIZE]; pixel_count * planes.len()];
    for (band, plane) in planes.iter().enumerate() {
        for (pixel, sample) in samples.chunks_exact_mut(planes.len()).zip(plane.as_chunks().0) {
            pixel[band] = *sample;
        }
    }
    samples.into_flattened()
}
