//! Deflate: libdeflate for a whole chunk, because it is the quickest, and zlib-rs for a stream.

use std::cell::RefCell;
use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;
use libdeflater::{DecompressionError, Decompressor};

use super::chunk_shape::MAX_WHOLE_CHUNK_BYTES;
use crate::{Error, Result};

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::default();
}

pub fn decode(packed: &[u8], out: &mut [u8]) -> Result<()> {
    match DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.zlib_decompress(packed, out)) {
        Ok(count) if count == out.len() => Ok(()),
        // A last strip that was padded to full height. The padding is read too, to reach the checksum.
        Err(DecompressionError::InsufficientSpace) => {
            let mut stream = ZlibDecoder::new(packed);
            stream.read_exact(out)?;
            io::copy(&mut stream.take(MAX_WHOLE_CHUNK_BYTES as u64), &mut io::sink())?;
            Ok(())
        }
        _ => Err(Error::corrupt("a strip or tile is not valid Deflate data")),
    }
}

/// For a chunk that decompresses to `length` bytes.
pub fn stream(packed: impl BufRead, length: usize) -> impl Read {
    ChecksumAtEnd { decoder: ZlibDecoder::new(packed), bytes_left: length }
}

/// Reads on past the last byte, which is when the decoder compares its checksum.
struct ChecksumAtEnd<R> {
    decoder: ZlibDecoder<R>,
    bytes_left: usize,
}

impl<R: BufRead> Read for ChecksumAtEnd<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(out)?;
        self.bytes_left = self.bytes_left.saturating_sub(count);
        if self.bytes_left == 0 {
            io::copy(&mut (&mut self.decoder).take(1), &mut io::sink())?;
        }
        Ok(count)
    }
}
