//! A JPEG in memory as a picture.

use super::decoder::{DecodeError, Decoder};
use crate::{Error, Picture, Rect, Rgba};

/// Decoding must start at the left edge of a block, and no block is wider than this.
const MAX_BLOCK_PIXELS: i64 = 16;
/// Subsampled colour is blended with its neighbours, so it is inexact this close to the side of what is decoded.
const MARGIN_PIXELS: i64 = 2;

impl From<DecodeError> for Error {
    fn from(cause: DecodeError) -> Self {
        Self::new("JPEG", cause)
    }
}

/// Every pixel of the result is full.
pub fn decode(jpeg: &[u8]) -> Result<Picture, Error> {
    decode_part(jpeg, Rect::sized(u32::MAX, u32::MAX))
}

/// As [`decode`], but quicker, because pixels outside `part` may be left black.
pub fn decode_part(jpeg: &[u8], part: Rect) -> Result<Picture, Error> {
    let decoder = Decoder::new(jpeg)?;
    let whole = Rect::sized(decoder.header().width, decoder.header().height);
    let mut picture = Picture::new(whole.width, whole.height, vec![Rgba::BLACK; whole.area()]);
    let Some(part) = part.intersection(whole) else { return Ok(picture) };

    let left = (part.x - MARGIN_PIXELS).max(0) / MAX_BLOCK_PIXELS * MAX_BLOCK_PIXELS;
    // The library takes a cruder path for a part only a few pixels wide.
    let right = (part.right() + MARGIN_PIXELS).max(left + MAX_BLOCK_PIXELS).min(whole.right());
    decoder.read_part(Rect { x: left, width: (right - left) as u32, ..part }, &mut picture)?;
    Ok(picture)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jpeg::{Quality, encode};

    #[test]
    fn a_part_has_the_same_pixels_as_the_whole() {
        let mut random = fastrand::Rng::with_seed(3);
        let noise = Picture::from_fn(200, 200, |_, _| Rgba::of(random.u8(..), random.u8(..), random.u8(..)));
        let grey = noise.map(|pixel| Rgba::grey(pixel.0[0]));
        for (picture, quality) in [(&noise, Quality::Photo), (&noise, Quality::Lines), (&grey, Quality::Photo)] {
            let jpeg = encode(picture, quality).unwrap();
            let whole = decode(&jpeg).unwrap();
            let expected = turbojpeg::decompress(&jpeg, turbojpeg::PixelFormat::RGBA).unwrap().pixels;
            assert!(bytemuck::cast_slice::<Rgba, u8>(whole.pixels()) == expected);
            for at in 0..200 {
                let thickness = random.u32(1..4);
                let length = random.u32(1..200);
                let columns = Rect::new(at, random.i64(0..200), thickness, length);
                let rows = Rect::new(random.i64(0..200), at, length, thickness);
                for part in [columns, rows] {
                    let decoded = decode_part(&jpeg, part).unwrap();
                    assert!(decoded.crop(part) == whole.crop(part), "{part:?} at {quality:?}");
                }
            }
        }
    }
}
