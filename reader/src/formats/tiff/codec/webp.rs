//! WebP in TIFF, through libwebp. The `image` crate gives the same pixels, in up to four times the instructions.

use super::chunk_shape::{ChunkShape, wrong_size};
use crate::{Error, Result};

const MAX_BANDS: usize = 4;

pub fn decode(packed: &[u8], shape: ChunkShape, out: &mut [u8]) -> Result<()> {
    let header = webp::BitstreamFeatures::new(packed).ok_or_else(wrong_size)?;
    let has_same_size = header.width() as usize == shape.width && header.height() as usize == shape.rows;
    let has_byte_samples = shape.row_bytes == shape.width * shape.bands;
    if !has_same_size || !has_byte_samples || shape.bands > MAX_BANDS {
        return Err(wrong_size());
    }
    let picture =
        webp::Decoder::new(packed).decode().ok_or_else(|| Error::corrupt("a strip or tile is not WebP data"))?;
    let decoded_bands = usize::from(picture.layout().bytes_per_pixel());
    if decoded_bands == shape.bands {
        out.copy_from_slice(&picture);
        return Ok(());
    }
    // The encoder leaves out an alpha band that is opaque throughout.
    out.fill(u8::MAX);
    let common_bands = decoded_bands.min(shape.bands);
    for (out, pixel) in out.chunks_exact_mut(shape.bands).zip(picture.chunks_exact(decoded_bands)) {
        out[..common_bands].copy_from_slice(&pixel[..common_bands]);
    }
    Ok(())
}
