//! The Zstandard frames that masks and lossless rasters are stored in.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};

use crate::Error;

/// The quickest of the ordinary levels. Changing it would change the bytes of stored tiles.
const LEVEL: i32 = 1;
/// No stored raster unpacks to more than this.
const MAX_UNPACKED_BYTES: usize = 16 << 20;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub fn compress(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let packed = COMPRESSOR.with_borrow_mut(|zstd| {
        zstd.set_compression_level(LEVEL)?;
        zstd.compress(bytes)
    });
    // The library's buffer has room for the worst case. Callers keep the result, so they get a copy that fits.
    Ok(packed.map_err(failed)?.as_slice().to_vec())
}

pub fn decompress(frame: &[u8]) -> Result<Vec<u8>, Error> {
    let claimed_bytes = match zstd::zstd_safe::get_frame_content_size(frame) {
        Ok(Some(bytes)) => bytes as usize,
        _ => 0,
    };
    DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(frame, claimed_bytes.min(MAX_UNPACKED_BYTES))).map_err(failed)
}

fn failed(cause: std::io::Error) -> Error {
    Error::new("Zstandard", cause)
}
