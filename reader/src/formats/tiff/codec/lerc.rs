//! LERC in TIFF, through `lerc-reader`. Each chunk is one LERC blob, which may be compressed again.

use std::io::Read;

use lerc_core::PixelData;
use terra_raster::geotiff::tag;

use super::chunk_shape::{ChunkShape, wrong_size};
use crate::formats::tiff::directory::Directory;
use crate::{Error, Result};

/// A blob is never longer than twice its samples and this much for its header.
const MAX_HEADER_BYTES: u64 = 4096;

/// The compression round each blob.
#[derive(Clone, Copy)]
pub enum Wrapper {
    None,
    Deflate,
    Zstd,
}

impl Wrapper {
    pub fn read(directory: &Directory) -> Result<Self> {
        const DEFLATE: u64 = 1;
        const ZSTD: u64 = 2;
        Ok(match directory.integers(tag::LERC_PARAMETERS)?[..] {
            [_version, DEFLATE, ..] => Self::Deflate,
            [_version, ZSTD, ..] => Self::Zstd,
            _ => Self::None,
        })
    }

    fn decompress(self, packed: Vec<u8>, shape: ChunkShape) -> Result<Vec<u8>> {
        let decompressor: Box<dyn Read> = match self {
            Self::None => return Ok(packed),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(&packed[..])?),
        };
        let max_blob_bytes = 2 * shape.bytes() as u64 + MAX_HEADER_BYTES;
        let mut blob = Vec::new();
        decompressor.take(max_blob_bytes).read_to_end(&mut blob).map_err(Error::corrupt)?;
        Ok(blob)
    }
}

/// Returns the blob's mask, if it has one: a byte for each pixel, zero where it is missing.
pub fn decode(packed: Vec<u8>, wrapper: Wrapper, shape: ChunkShape, out: &mut [u8]) -> Result<Option<Vec<u8>>> {
    let blob = wrapper.decompress(packed, shape)?;
    let header = lerc_reader::inspect_first(&blob).map_err(Error::corrupt)?;
    let stored_bands = header.depth as usize;
    let has_same_size = header.width as usize == shape.width && header.height as usize == shape.rows;
    if !has_same_size || !(1..=shape.bands).contains(&stored_bands) {
        return Err(wrong_size());
    }

    let decoded = lerc_reader::decode_first(&blob).map_err(Error::corrupt)?;
    let samples = as_bytes(&decoded.pixels);
    let pixel_count = shape.width * shape.rows;
    if samples.len() == out.len() {
        out.copy_from_slice(samples);
    } else if samples.len() == pixel_count * stored_bands && out.len() == pixel_count * (stored_bands + 1) {
        // The last band is 8-bit alpha of only 0 and 255, and was stored as the mask.
        out.fill(u8::MAX);
        for (out, pixel) in out.chunks_exact_mut(stored_bands + 1).zip(samples.chunks_exact(stored_bands)) {
            out[..stored_bands].copy_from_slice(pixel);
        }
    } else {
        return Err(wrong_size());
    }
    Ok(decoded.mask)
}

fn as_bytes(samples: &PixelData) -> &[u8] {
    match samples {
        PixelData::I8(values) => bytemuck::cast_slice(values),
        PixelData::U8(values) => values,
        PixelData::I16(values) => bytemuck::cast_slice(values),
        PixelData::U16(values) => bytemuck::cast_slice(values),
        PixelData::I32(values) => bytemuck::cast_slice(values),
        PixelData::U32(values) => bytemuck::cast_slice(values),
        PixelData::F32(values) => bytemuck::cast_slice(values),
        PixelData::F64(values) => bytemuck::cast_slice(values),
    }
}
