//! CCITT fax coding, which scans of line maps use. A black run is a run of set bits.

use fax::decoder::{decode_g4, pels};
use fax::maps::{black, white};
use fax::{BitReader, Color};
use terra_raster::geotiff::tag;
use tiff::tags::Tag;

use super::chunk_shape::ChunkShape;
use crate::formats::tiff::directory::Directory;
use crate::{Error, Result};

/// A bit of the T4Options tag.
const TWO_DIMENSIONAL: u64 = 1;
/// A value of the FillOrder tag.
const LOWEST_BIT_FIRST: u64 = 2;
/// A code for this many pixels or more is only part of a run. A code for fewer ends the run.
const MIN_MAKE_UP_PIXELS: u16 = 64;
/// The library's bit reader looks this far ahead of the last code.
const LOOK_AHEAD_BYTES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    /// Run lengths, with each row starting on a byte.
    RunLengths,
    /// Run lengths, with an end-of-line code before each row.
    Group3,
    Group4,
}

pub struct Fax {
    coding: Coding,
    is_lowest_bit_first: bool,
}

impl Fax {
    pub fn read(directory: &Directory, coding: Coding) -> Result<Self> {
        if coding == Coding::Group3 && directory.integer(tag::T4_OPTIONS)?.unwrap_or(0) & TWO_DIMENSIONAL != 0 {
            return Err(Error::unsupported("two-dimensional Group 3 fax coding"));
        }
        Ok(Self { coding, is_lowest_bit_first: directory.integer(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) })
    }

    pub fn decode(&self, mut packed: Vec<u8>, shape: ChunkShape, out: &mut [u8]) -> Result<()> {
        let past_limit = || Error::PastLimit("fax coding is for one-bit strips of up to 65,535 pixels a side".into());
        let width = u16::try_from(shape.width).map_err(|_| past_limit())?;
        let height = u16::try_from(shape.rows).map_err(|_| past_limit())?;
        if shape.row_bytes != shape.width.div_ceil(8) {
            return Err(past_limit());
        }
        if self.is_lowest_bit_first {
            for byte in &mut packed {
                *byte = byte.reverse_bits();
            }
        }
        packed.extend([0; LOOK_AHEAD_BYTES]);

        let invalid = || Error::corrupt("a strip or tile is not valid fax data");
        let mut rows = out.chunks_mut(shape.row_bytes);
        if self.coding == Coding::Group4 {
            let draw_next_row = |changes: &[u16]| {
                if let Some(row) = rows.next() {
                    draw_row(changes, width, row);
                }
            };
            return decode_g4(packed.into_iter(), width, Some(height), draw_next_row).ok_or_else(invalid);
        }
        let mut bits = fax::slice_reader(&packed);
        for row in rows {
            let changes = self.read_run_lengths(&mut bits, width).ok_or_else(invalid)?;
            draw_row(&changes, width, row);
        }
        Ok(())
    }

    /// The columns at which the next row changes colour. Its runs alternate, starting with white.
    fn read_run_lengths(&self, bits: &mut impl BitReader, width: u16) -> Option<Vec<u16>> {
        if self.coding == Coding::Group3 {
            // An end-of-line code is some zeros and a one.
            while bits.peek(1)? == 0 {
                bits.consume(1).ok()?;
            }
            bits.consume(1).ok()?;
        }
        let mut changes = Vec::new();
        let mut x = 0u16;
        loop {
            let is_white = changes.len().is_multiple_of(2);
            let pixels = if is_white { white::decode(bits)? } else { black::decode(bits)? };
            x = x.checked_add(pixels)?;
            if pixels >= MIN_MAKE_UP_PIXELS {
                continue;
            }
            if x >= width {
                break;
            }
            changes.push(x);
        }
        if self.coding == Coding::RunLengths {
            bits.consume(bits.bits_to_byte_boundary()).ok()?;
        }
        Some(changes)
    }
}

/// Packs a row from the highest bit.
fn draw_row(changes: &[u16], width: u16, row: &mut [u8]) {
    row.fill(0);
    for (x, colour) in pels(changes, width).enumerate() {
        if colour == Color::Black {
            row[x / 8] |= 0x80 >> (x % 8);
        }
    }
}
