//! JPEG data from an untrusted file, whether it is the whole file or one chunk of a TIFF.

use std::io::BufRead;

use terra_raster::jpeg::{DecodeError, Decoder};

use crate::{Error, Result};

/// Each block of 8 × 8 pixels takes at least one bit.
const MAX_PIXELS_PER_BYTE: u64 = 8 * 8 * 8;
/// Up to this size room is cheap, so the decoder is left to find out. Arithmetic coding can beat the bit a block.
const MAX_UNCHECKED_PIXELS: u64 = 1 << 24;

impl From<DecodeError> for Error {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Truncated => Self::Truncated,
            DecodeError::Corrupt(cause) => Self::Corrupt(cause),
            DecodeError::Io(cause) => cause.into(),
        }
    }
}

/// Reads the header. One that claims more pixels than `length` bytes could hold is refused before it takes memory.
pub fn open<R: BufRead>(stream: R, length: u64) -> Result<Decoder<R>> {
    let decoder = Decoder::new(stream)?;
    let pixels = u64::from(decoder.header().width) * u64::from(decoder.header().height);
    if pixels > MAX_UNCHECKED_PIXELS && pixels / MAX_PIXELS_PER_BYTE > length {
        return Err(Error::Truncated);
    }
    Ok(decoder)
}
