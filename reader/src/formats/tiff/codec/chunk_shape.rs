//! The size that a strip or tile must decompress to.

use std::io::{self, Read};

use crate::{Error, Result};

/// The most that a chunk may decompress to, where it cannot be streamed.
pub const MAX_WHOLE_CHUNK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct ChunkShape {
    pub width: usize,
    pub rows: usize,
    pub bands: usize,
    pub row_bytes: usize,
}

impl ChunkShape {
    pub fn bytes(self) -> usize {
        self.rows * self.row_bytes
    }
}

pub fn wrong_size() -> Error {
    Error::corrupt("a strip or tile is not the size that the header gives")
}

/// Reads a whole chunk from its decompressor.
pub fn fill_from(mut decompressor: impl Read, out: &mut [u8]) -> Result<()> {
    decompressor.read_exact(out).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => wrong_size(),
        _ => Error::from_codec(error),
    })
}
