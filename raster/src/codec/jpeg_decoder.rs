//! libjpeg-turbo's decoder, called directly because the `turbojpeg` crate cannot decode part of a picture.

use std::ffi::{CStr, c_int};

use turbojpeg::raw;

use super::Error;
use crate::{Picture, Rect, Rgba};

/// A part must start at the left edge of a block, and none is wider than this.
const BLOCK_PIXELS: i64 = 16;
/// Subsampled colour is blended with its neighbours, so it is inexact this close to the side of a part.
const MARGIN_PIXELS: i64 = 2;

pub struct Decoder(raw::tjhandle);

impl Decoder {
    pub fn new() -> Result<Self, Error> {
        // SAFETY: this call has no preconditions.
        let handle = unsafe { raw::tj3Init(raw::TJINIT_TJINIT_DECOMPRESS as c_int) };
        if handle.is_null() { Err(Error::new("JPEG", "the decoder did not start")) } else { Ok(Self(handle)) }
    }

    /// A picture of the JPEG's whole size, in which at least `part` is decoded and the rest is black.
    pub fn decode(&mut self, jpeg: &[u8], part: Rect) -> Result<Picture, Error> {
        // SAFETY: the handle is live, and the pointer and length are a slice's.
        self.check(unsafe { raw::tj3DecompressHeader(self.0, jpeg.as_ptr(), jpeg.len() as _) })?;
        let sides = [raw::TJPARAM_TJPARAM_JPEGWIDTH, raw::TJPARAM_TJPARAM_JPEGHEIGHT];
        // SAFETY: the handle is live.
        let [width, height] = sides.map(|side| unsafe { raw::tj3Get(self.0, side as c_int) }.max(0) as u32);
        if width == 0 || height == 0 {
            return Err(Error::new("JPEG", "it holds no picture"));
        }
        let mut picture = Picture::new(width, height, vec![Rgba::BLACK; width as usize * height as usize]);
        let Some(part) = part.intersection(picture.rect()) else { return Ok(picture) };

        let left = (part.x - MARGIN_PIXELS).max(0) / BLOCK_PIXELS * BLOCK_PIXELS;
        // The library takes a cruder path for a part only a few pixels wide.
        let right = (part.right() + MARGIN_PIXELS).max(left + BLOCK_PIXELS).min(width.into());
        let [x, y, w, h] = [left, part.y, right - left, part.height.into()].map(|number| number as c_int);
        // SAFETY: the handle is live.
        self.check(unsafe { raw::tj3SetCroppingRegion(self.0, raw::tjregion { x, y, w, h }) })?;
        let corner = picture.pixels_mut()[y as usize * width as usize + x as usize..].as_mut_ptr().cast();
        let (pitch, format) = (4 * width as c_int, raw::TJPF_TJPF_RGBA);
        // SAFETY: it writes `h` rows of `w` pixels from `corner`, and that region lies within the picture.
        self.check(unsafe { raw::tj3Decompress8(self.0, jpeg.as_ptr(), jpeg.len() as _, corner, pitch, format) })?;
        Ok(picture)
    }

    fn check(&self, status: c_int) -> Result<(), Error> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: a live handle gives a terminated string, which is copied before the handle is used again.
        Err(Error::new("JPEG", unsafe { CStr::from_ptr(raw::tj3GetErrorStr(self.0)) }.to_string_lossy()))
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { raw::tj3Destroy(self.0) }
    }
}

#[cfg(test)]
mod tests {
    use crate::jpeg::{Quality, decode, decode_part, encode};
    use crate::{Picture, Rect, Rgba};

    #[test]
    fn a_part_has_the_same_pixels_as_the_whole() {
        let mut random = fastrand::Rng::with_seed(3);
        let noise = Picture::from_fn(200, 200, |_, _| Rgba::of(random.u8(..), random.u8(..), random.u8(..)));
        let grey = noise.map(|pixel| Rgba::grey(pixel.0[0]));
        for (picture, quality) in [(&noise, Quality::Photo), (&noise, Quality::Lines), (&grey, Quality::Photo)] {
            let jpeg = encode(picture, quality).unwrap();
            let whole = decode(&jpeg).unwrap();
            for at in 0..200 {
                let size = [random.u32(1..4), random.u32(1..200)];
                let (x, y) = (random.i64(0..200), random.i64(0..200));
                for part in [Rect::new(at, y, size[0], size[1]), Rect::new(x, at, size[1], size[0])] {
                    assert!(
                        decode_part(&jpeg, part).unwrap().crop(part) == whole.crop(part),
                        "{part:?} at {quality:?}"
                    );
                }
            }
        }
    }
}
