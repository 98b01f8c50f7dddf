//! A picture as a JPEG.

use std::borrow::Cow;
use std::cell::Cell;

use turbojpeg::{Compressor, Image, PixelFormat, Subsamp};

use crate::raster::all;
use crate::{Coverage, Error, Picture, Pixel, Rgba};

/// A buffer that has grown this large was for one large picture, and is not worth keeping.
const MAX_KEPT_BUFFER_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// Quality 85, with colour at half resolution.
    Photo,
    /// Quality 92, with colour at full resolution, to keep thin coloured lines.
    Lines,
}

impl Quality {
    fn level(self) -> i32 {
        match self {
            Self::Photo => 85,
            Self::Lines => 92,
        }
    }

    fn subsampling(self) -> Subsamp {
        match self {
            Self::Photo => Subsamp::Sub2x2,
            Self::Lines => Subsamp::None,
        }
    }
}

/// What each thread keeps from one picture to the next.
struct Encoder {
    compressor: Compressor,
    buffer: Vec<u8>,
}

thread_local! {
    static ENCODER: Cell<Option<Encoder>> = const { Cell::new(None) };
}

impl From<turbojpeg::Error> for Error {
    fn from(cause: turbojpeg::Error) -> Self {
        Self::new("JPEG", cause)
    }
}

/// Empty pixels take their neighbours' colour, so that none bleeds into the data. For a JPEG that will be shown
/// with no mask, use [`encode_on`]. A grey picture gives a one-channel JPEG.
pub fn encode(picture: &Picture, quality: Quality) -> Result<Vec<u8>, Error> {
    let picture = with_holes_filled(picture);
    let subsampling = if all(picture.pixels(), is_grey) { Subsamp::Gray } else { quality.subsampling() };
    compress(&picture, quality.level(), subsampling)
}

/// As [`encode`], but always three channels, for a container that states them once for all its tiles.
pub fn encode_colour(picture: &Picture, quality: Quality) -> Result<Vec<u8>, Error> {
    compress(&with_holes_filled(picture), quality.level(), quality.subsampling())
}

/// As [`encode`], with empty pixels in the colour of `background`.
pub fn encode_on(picture: &Picture, background: Rgba, quality: Quality) -> Result<Vec<u8>, Error> {
    if picture.coverage() == Coverage::Full {
        return encode(picture, quality);
    }
    encode(&picture.map(|pixel| pixel.over(background)), quality)
}

fn with_holes_filled(picture: &Picture) -> Cow<'_, Picture> {
    let mut picture = Cow::Borrowed(picture);
    if picture.coverage() == Coverage::Partial {
        picture.to_mut().fill_holes();
    }
    picture
}

/// Compares red with green and green with blue in one step.
#[inline]
fn is_grey(pixel: Rgba) -> bool {
    let word = pixel.word();
    (word ^ word >> 8) & 0xffff == 0
}

fn compress(picture: &Picture, level: i32, subsampling: Subsamp) -> Result<Vec<u8>, Error> {
    let Encoder { mut compressor, mut buffer } = match ENCODER.take() {
        Some(kept) => kept,
        None => Encoder { compressor: Compressor::new()?, buffer: Vec::new() },
    };
    compressor.set_quality(level)?;
    compressor.set_subsamp(subsampling)?;

    let width = picture.width() as usize;
    let height = picture.height() as usize;
    let worst_case_bytes = compressor.buf_len(width, height)?;
    buffer.resize(buffer.len().max(worst_case_bytes), 0);
    let pixels = bytemuck::cast_slice(picture.pixels());
    let image = Image { pixels, width, pitch: width * size_of::<Rgba>(), height, format: PixelFormat::RGBX };
    let length = compressor.compress_to_slice(image, &mut buffer)?;
    let jpeg = buffer[..length].to_vec();

    if buffer.len() < MAX_KEPT_BUFFER_BYTES {
        ENCODER.set(Some(Encoder { compressor, buffer }));
    }
    Ok(jpeg)
}
