//! The boxes of a JP2 file. Each is a length, a four-letter type and a body, and some bodies are more boxes.

use std::ops::Range;

use crate::{Error, RangeReader, Result};

const GEOJP2_UUID: [u8; 16] = 0xb14bf8bd_083d_4b43_a5ae_8cd7d5a6ce03_u128.to_be_bytes();
/// Real files nest their boxes three deep.
const MAX_DEPTH: u32 = 8;
/// Real files have a dozen, and each costs a read.
const MAX_BOXES: u32 = 65_536;
/// For the boxes that describe the picture, which are read whole. Real ones hold a few kilobytes.
const MAX_BODY_BYTES: u64 = 64 << 20;

const HEADER_BYTES: u64 = 8;
/// In place of a length: the box runs to the end of what holds it.
const LENGTH_TO_THE_END: u32 = 0;
/// In place of a length: a 64-bit one follows the type.
const LENGTH_FOLLOWS: u32 = 1;

/// In a colour box: the colour space is given by number.
const ENUMERATED: u8 = 1;
const SYCC: u8 = 18;

/// What Terra needs of a file's boxes. Each range is a body's place in the file.
#[derive(Default)]
pub struct Boxes {
    pub codestream: Option<Range<u64>>,
    /// A TIFF of one pixel, which holds the picture's GeoTIFF tags.
    pub geotiff: Option<Range<u64>>,
    pub xml: Vec<Range<u64>>,
    pub channels: Vec<Channel>,
    /// The first three bands are luma and two chromas.
    pub is_ycbcr: bool,
    pub has_palette: bool,
    /// How many boxes of any type have been met.
    pub count: u32,
}

pub struct Channel {
    pub band: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// 0 for red, 1 for green or 2 for blue.
    Colour(usize),
    Alpha,
    /// Alpha, by which the colours are already multiplied.
    PremultipliedAlpha,
    Other,
}

struct BoxHeader {
    kind: [u8; 4],
    body: Range<u64>,
}

impl Boxes {
    pub fn read(reader: &dyn RangeReader) -> Result<Self> {
        let mut boxes = Self::default();
        boxes.gather(reader, 0..reader.size(), 0)?;
        Ok(boxes)
    }

    fn gather(&mut self, reader: &dyn RangeReader, mut rest: Range<u64>, depth: u32) -> Result<()> {
        while rest.end - rest.start >= HEADER_BYTES && depth < MAX_DEPTH {
            self.count += 1;
            if self.count > MAX_BOXES {
                return Err(Error::PastLimit(format!("a JPEG 2000 file may have {MAX_BOXES} boxes")));
            }
            let BoxHeader { kind, body } = BoxHeader::read(reader, &rest)?;
            rest.start = body.end;
            match &kind {
                b"jp2h" | b"asoc" => self.gather(reader, body, depth + 1)?,
                b"jp2c" if self.codestream.is_none() => self.codestream = Some(body),
                b"uuid" if self.geotiff.is_none() => self.geotiff = after_geojp2_uuid(reader, body)?,
                b"xml " => self.xml.push(body),
                b"cdef" => self.channels = channels(&read_body(reader, &body)?),
                b"colr" => self.is_ycbcr = matches!(read_body(reader, &body)?[..], [ENUMERATED, _, _, 0, 0, 0, SYCC]),
                b"pclr" => self.has_palette = true,
                _ => {}
            }
        }
        Ok(())
    }
}

impl BoxHeader {
    /// Reads the header at the start of `room`, within which the box must end.
    fn read(reader: &dyn RangeReader, room: &Range<u64>) -> Result<Self> {
        let mut header = [[0; 4]; 2];
        reader.read_into(room.start, header.as_flattened_mut())?;
        let [length, kind] = header;
        let mut body_start = room.start + HEADER_BYTES;
        let length = match u32::from_be_bytes(length) {
            LENGTH_TO_THE_END => room.end - room.start,
            LENGTH_FOLLOWS => {
                let mut long_length = [0; 8];
                reader.read_into(body_start, &mut long_length)?;
                body_start += long_length.len() as u64;
                u64::from_be_bytes(long_length)
            }
            length => length.into(),
        };
        let end = room.start.saturating_add(length);
        if end > room.end {
            return Err(Error::Truncated);
        }
        if end < body_start {
            return Err(Error::corrupt("a box is shorter than its own header"));
        }
        Ok(Self { kind, body: body_start..end })
    }
}

pub fn read_body(reader: &dyn RangeReader, body: &Range<u64>) -> Result<Vec<u8>> {
    let length = body.end - body.start;
    if length > MAX_BODY_BYTES {
        return Err(Error::PastLimit(format!("a JPEG 2000 box of metadata may hold {} MiB", MAX_BODY_BYTES >> 20)));
    }
    reader.read_at(body.start, length)
}

/// The rest of a `uuid` box's body, if the box is GeoJP2's.
fn after_geojp2_uuid(reader: &dyn RangeReader, body: Range<u64>) -> Result<Option<Range<u64>>> {
    let uuid_bytes = GEOJP2_UUID.len() as u64;
    if body.end - body.start < uuid_bytes || reader.read_at(body.start, uuid_bytes)? != GEOJP2_UUID {
        return Ok(None);
    }
    Ok(Some(body.start + uuid_bytes..body.end))
}

/// A channel definition box is 16-bit numbers: a count, then each channel's band, type and colour.
fn channels(body: &[u8]) -> Vec<Channel> {
    const COLOUR: u16 = 0;
    const OPACITY: u16 = 1;
    const PREMULTIPLIED_OPACITY: u16 = 2;
    let channel = |&[band, kind, colour]: &[u16; 3]| {
        let role = match (kind, colour) {
            (COLOUR, 1..=3) => Role::Colour(usize::from(colour) - 1),
            (OPACITY, _) => Role::Alpha,
            (PREMULTIPLIED_OPACITY, _) => Role::PremultipliedAlpha,
            _ => Role::Other,
        };
        Channel { band: band.into(), role }
    };
    let numbers: Vec<u16> = body.as_chunks().0.iter().skip(1).map(|number| u16::from_be_bytes(*number)).collect();
    numbers.as_chunks().0.iter().map(channel).collect()
}
