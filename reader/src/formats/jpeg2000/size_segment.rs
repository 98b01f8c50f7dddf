//! The SIZ segment, which opens every codestream and gives the size of the picture, its tiles and its samples.

use std::ops::Range;

use crate::{Error, RangeReader, Result};

/// The codestream's first marker, then the segment's marker, length and capabilities.
const BYTES_BEFORE_FIELDS: u64 = 8;
/// In a band's depth. The other bits are the number of bits, less one.
const SIGNED_FLAG: u8 = 0x80;

/// Positions are on the codestream's reference grid, where the picture need not start at zero.
pub struct SizeSegment {
    pub right: u32,
    pub bottom: u32,
    pub left: u32,
    pub top: u32,
    pub tile_width: u32,
    pub tile_height: u32,
    pub bands: u16,
    /// This and `is_signed` are the first band's.
    pub bits: u32,
    pub is_signed: bool,
}

/// The segment's fields as they are stored, big-endian.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Fields {
    right: [u8; 4],
    bottom: [u8; 4],
    left: [u8; 4],
    top: [u8; 4],
    tile_width: [u8; 4],
    tile_height: [u8; 4],
    first_tile_corner: [u8; 8],
    bands: [u8; 2],
    first_depth: u8,
}

impl SizeSegment {
    pub fn read(reader: &dyn RangeReader, codestream: &Range<u64>) -> Result<Self> {
        let start = codestream.start + BYTES_BEFORE_FIELDS;
        if start + size_of::<Fields>() as u64 > codestream.end {
            return Err(Error::Truncated);
        }
        let mut fields = Fields::default();
        reader.read_into(start, bytemuck::bytes_of_mut(&mut fields))?;
        Ok(Self {
            right: u32::from_be_bytes(fields.right),
            bottom: u32::from_be_bytes(fields.bottom),
            left: u32::from_be_bytes(fields.left),
            top: u32::from_be_bytes(fields.top),
            tile_width: u32::from_be_bytes(fields.tile_width),
            tile_height: u32::from_be_bytes(fields.tile_height),
            bands: u16::from_be_bytes(fields.bands),
            bits: u32::from(fields.first_depth & !SIGNED_FLAG) + 1,
            is_signed: fields.first_depth & SIGNED_FLAG != 0,
        })
    }

    pub fn width(&self) -> u32 {
        self.right.saturating_sub(self.left)
    }

    pub fn height(&self) -> u32 {
        self.bottom.saturating_sub(self.top)
    }

    pub fn tile_count(&self) -> u64 {
        let across = self.width().div_ceil(self.tile_width.max(1));
        let down = self.height().div_ceil(self.tile_height.max(1));
        u64::from(across) * u64::from(down)
    }

    pub fn is_one_tile(&self) -> bool {
        self.tile_width >= self.right && self.tile_height >= self.bottom
    }
}
