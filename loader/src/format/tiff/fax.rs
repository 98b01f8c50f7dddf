//! CCITT fax coding, which scans of line maps use. A black run is a run of set bits.

use fax::decoder::{decode_g4, pels};
use fax::maps::{black, white};
use fax::{BitReader, Color};

use super::codec::Shape;
use crate::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// Run lengths, with each row starting on a byte.
    Runs,
    /// Run lengths, with an end-of-line code before each row.
    Group3,
    Group4,
}

pub fn decode(coding: Coding, packed: &[u8], shape: Shape, out: &mut [u8]) -> Result<(), Fault> {
    let sides = u16::try_from(shape.width).ok().zip(u16::try_from(shape.rows).ok());
    let (width, height) = sides
        .filter(|_| shape.row_bytes == shape.width.div_ceil(8))
        .ok_or_else(|| Fault::PastLimit("fax coding is for one-bit strips of up to 65,535 pixels a side".to_owned()))?;
    out.fill(0);
    let mut rows = out.chunks_mut(shape.row_bytes);
    let mut draw = |changes: &[u16]| {
        let Some(row) = rows.next() else { return };
        for (x, _) in pels(changes, width).enumerate().filter(|(_, colour)| *colour == Color::Black) {
            row[x / 8] |= 128 >> (x % 8);
        }
    };
    // The reader looks ahead of the last code.
    let padded = [packed, &[0; 4]].concat();
    let decoded = match coding {
        Coding::Group4 => decode_g4(padded.into_iter(), width, Some(height), draw),
        _ => {
            let mut bits = fax::slice_reader(&padded);
            (0..height).try_for_each(|_| row_of_runs(&mut bits, coding, width).map(|changes| draw(&changes)))
        }
    };
    decoded.ok_or_else(|| Fault::corrupt("a strip or tile is not valid fax data"))
}

/// The columns at which one row changes colour.
fn row_of_runs(bits: &mut impl BitReader, coding: Coding, width: u16) -> Option<Vec<u16>> {
    if coding == Coding::Group3 {
        while bits.peek(1)? == 0 {
            bits.consume(1).ok()?;
        }
        bits.consume(1).ok()?;
    }
    let (mut changes, mut x) = (Vec::new(), 0u16);
    loop {
        let run = if changes.len() % 2 == 0 { white::decode(bits) } else { black::decode(bits) }?;
        x = x.checked_add(run)?;
        // Longer codes only lead up to the one that ends the run.
        match (run < 64, x < width) {
            (true, true) => changes.push(x),
            (true, false) => break,
            (false, _) => {}
        }
    }
    if coding == Coding::Runs {
        bits.consume(bits.bits_to_byte_boundary()).ok()?;
    }
    Some(changes)
}
