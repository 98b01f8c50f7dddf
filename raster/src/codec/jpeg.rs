//! JPEG, through libjpeg-turbo. It holds no mask: keep that beside it.

use std::borrow::Cow;
use std::cell::RefCell;

use turbojpeg::{Compressor, Image, PixelFormat, Subsamp};

use super::Error;
use super::jpeg_decoder::Decoder;
use crate::raster::all;
use crate::{Coverage, Picture, Rect, Rgba};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// Quality 85, with colour at half resolution.
    Photo,
    /// Quality 92, with colour at full resolution, to keep thin coloured lines.
    Lines,
}

thread_local! {
    static ENCODER: RefCell<Option<(Compressor, Vec<u8>)>> = const { RefCell::new(None) };
    static DECODER: RefCell<Option<Decoder>> = const { RefCell::new(None) };
}

impl From<turbojpeg::Error> for Error {
    fn from(cause: turbojpeg::Error) -> Self {
        Self::new("JPEG", cause)
    }
}

/// Empty pixels take their neighbours' colour, so that none bleeds into the data. For a JPEG that will be shown
/// with no mask, use [`encode_on`]. A grey picture gives a one-channel JPEG.
pub fn encode(picture: &Picture, quality: Quality) -> Result<Vec<u8>, Error> {
    compress(picture, quality, true)
}

/// As [`encode`], but always three channels, for a container that states them once for all its tiles.
pub fn encode_colour(picture: &Picture, quality: Quality) -> Result<Vec<u8>, Error> {
    compress(picture, quality, false)
}

fn compress(picture: &Picture, quality: Quality, may_be_grey: bool) -> Result<Vec<u8>, Error> {
    let mut picture = Cow::Borrowed(picture);
    if picture.coverage() == Coverage::Partial {
        picture.to_mut().spread();
    }
    let (level, colour) = match quality {
        Quality::Photo => (85, Subsamp::Sub2x2),
        Quality::Lines => (92, Subsamp::None),
    };
    let is_grey = may_be_grey
        && all(picture.pixels(), |pixel| {
            let bits = u32::from_le_bytes(pixel.0);
            (bits ^ bits >> 8) & 0xffff == 0
        });
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let pixels = bytemuck::cast_slice(picture.pixels());
    ENCODER.with_borrow_mut(|slot| {
        let (mut encoder, mut buffer) =
            if let Some(kept) = slot.take() { kept } else { (Compressor::new()?, Vec::new()) };
        encoder.set_quality(level)?;
        encoder.set_subsamp(if is_grey { Subsamp::Gray } else { colour })?;
        buffer.resize(buffer.len().max(encoder.buf_len(width, height)?), 0);
        let image = Image { pixels, width, pitch: 4 * width, height, format: PixelFormat::RGBX };
        let length = encoder.compress_to_slice(image, &mut buffer)?;
        let jpeg = buffer[..length].to_vec();
        // A buffer for one large picture is not worth keeping.
        *slot = (buffer.len() < 8 << 20).then_some((encoder, buffer));
        Ok(jpeg)
    })
}

/// As [`encode`], with empty pixels in the colour of `background`.
pub fn encode_on(picture: &Picture, background: Rgba, quality: Quality) -> Result<Vec<u8>, Error> {
    if picture.coverage() == Coverage::Full {
        return encode(picture, quality);
    }
    encode(&picture.map(|pixel| crate::Pixel::over(pixel, background)), quality)
}

/// Every pixel of the result is full.
pub fn decode(jpeg: &[u8]) -> Result<Picture, Error> {
    decode_part(jpeg, Rect::sized(u32::MAX, u32::MAX))
}

/// As [`decode`], but quicker, because pixels outside `part` may be left black.
pub fn decode_part(jpeg: &[u8], part: Rect) -> Result<Picture, Error> {
    DECODER.with_borrow_mut(|slot| {
        let mut decoder = slot.take().map_or_else(Decoder::new, Ok)?;
        let picture = decoder.decode(jpeg, part)?;
        *slot = Some(decoder);
        Ok(picture)
    })
}
