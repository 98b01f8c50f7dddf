//! Guesses from its bytes whether a PDF or a database holds a map, where GDAL is not there to say, or cannot.

use crate::{RangeReader, Result};

const CHUNK_BYTES: u64 = 4 << 20;
/// The keys under which Adobe's and TerraGo's encodings give a map's position. A PDF may hide them by compression.
const PDF_KEYS: [&str; 2] = ["/GPTS", "/LGIDict"];
/// A database declares its tables within this many bytes of its start, unless they were added to a large one.
const SCHEMA_BYTES: u64 = 1 << 20;

pub fn pdf_has_position(bytes: &dyn RangeReader, file_name: &str) -> Result<bool> {
    // The USGS names them so.
    Ok(file_name.to_lowercase().ends_with("_geo.pdf") || holds_any(bytes, bytes.size(), &PDF_KEYS)?)
}

pub fn database_has_tiles(bytes: &dyn RangeReader) -> Result<bool> {
    holds_any(bytes, bytes.size().min(SCHEMA_BYTES), &["tile_data"])
}

fn holds_any(bytes: &dyn RangeReader, length: u64, words: &[&str]) -> Result<bool> {
    let overlap = words.iter().map(|word| word.len() as u64).max().unwrap_or(0);
    for offset in (0..length).step_by(CHUNK_BYTES as usize) {
        let chunk = bytes.read_at(offset, (CHUNK_BYTES + overlap).min(length - offset))?;
        if words.iter().any(|word| memchr::memmem::find(&chunk, word.as_bytes()).is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}
