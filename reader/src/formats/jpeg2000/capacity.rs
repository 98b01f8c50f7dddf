//! Whether a codestream is long enough for the picture that it claims.
//!
//! OpenJPEG makes room for every tile, and for every code-block of a tile, before it reads any of them. So a header
//! that lies about its size would cost gigabytes before it was found out.

use std::ops::Range;

use super::size_segment::SizeSegment;
use crate::{Error, RangeReader, Result};

/// The segment that starts a tile, and the marker that starts its data. Each band then has a packet of a byte or more.
const MIN_TILE_HEADER_BYTES: u64 = 14;
/// About 30 MB of OpenJPEG's memory. A tile with more must have a byte for each, which is a compression of 4,096 to 1
/// with code-blocks of the usual size. Imagery stays under 100 to 1.
const MAX_UNCHECKED_CODE_BLOCKS: u64 = 1 << 16;

/// A marker is followed by its segment's length, which counts its own two bytes.
const MARKER_BYTES: u64 = 2;
const LENGTH_BYTES: u64 = 2;
const CODING_STYLE_MARKER: u16 = 0xff52;
/// The coding style is among the first few segments of any real header.
const MAX_SEGMENTS_SEARCHED: usize = 1024;
/// In the coding style's body: the code-block's width and then its height, each as a power of two, less two.
const CODE_BLOCK_SIZE_AT: u64 = 6;
const MIN_CODE_BLOCK_SIDE_POWER: u32 = 2;
/// The format allows 4,096 samples, and nearly every file has that many.
const MAX_CODE_BLOCK_AREA_POWER: u32 = 12;

pub fn check(reader: &dyn RangeReader, codestream: &Range<u64>, size: &SizeSegment) -> Result<()> {
    let length = codestream.end - codestream.start;
    let bands = u64::from(size.bands);
    if size.tile_count() * (MIN_TILE_HEADER_BYTES + bands) > length {
        return Err(Error::Truncated);
    }

    let tile_width = u64::from(size.tile_width.min(size.width()));
    let tile_height = u64::from(size.tile_height.min(size.height()));
    let code_blocks = tile_width * tile_height * bands / code_block_samples(reader, codestream)?;
    if code_blocks > MAX_UNCHECKED_CODE_BLOCKS && code_blocks > length {
        return Err(Error::PastLimit(format!(
            "its header claims a tile of {tile_width} × {tile_height} pixels, which is too many for {length} bytes"
        )));
    }
    Ok(())
}

/// From the coding style segment. If there is none, OpenJPEG refuses the header.
fn code_block_samples(reader: &dyn RangeReader, codestream: &Range<u64>) -> Result<u64> {
    let mut area_power = MAX_CODE_BLOCK_AREA_POWER;
    let mut offset = codestream.start + MARKER_BYTES;
    for _ in 0..MAX_SEGMENTS_SEARCHED {
        let mut heading = [[0; 2]; 2];
        reader.read_into(offset, heading.as_flattened_mut())?;
        let [marker, length] = heading.map(u16::from_be_bytes);
        if marker == CODING_STYLE_MARKER {
            let sides = reader.read_at(offset + MARKER_BYTES + LENGTH_BYTES + CODE_BLOCK_SIZE_AT, 2)?;
            area_power = sides.into_iter().map(|side| u32::from(side) + MIN_CODE_BLOCK_SIDE_POWER).sum();
            break;
        }
        offset += MARKER_BYTES + u64::from(length);
    }
    Ok(1 << area_power.min(MAX_CODE_BLOCK_AREA_POWER))
}
