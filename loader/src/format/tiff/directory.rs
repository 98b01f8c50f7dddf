//! The tags of a TIFF or BigTIFF.
//!
//! The `tiff` crate will not give a directory unless it could also decode the picture, and it refuses text that is
//! not ASCII. Real deliveries, GeoJP2 boxes and Exif blocks break both rules.

use std::collections::BTreeMap;

use crate::Fault;
use crate::input::ReadAt;

const MOST_VALUES: u64 = 1 << 24;
const MOST_ENTRIES: u64 = 4096;

#[derive(Clone, Copy)]
struct Flavour {
    big_endian: bool,
    /// The size of a count or an offset: 4, or 8 in a BigTIFF.
    word: usize,
}

impl Flavour {
    fn number(self, bytes: &[u8]) -> u64 {
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }
}

struct Entry {
    kind: u16,
    count: u64,
    /// The values if they fit, else their offset.
    field: Vec<u8>,
}

pub struct Directory<'a> {
    source: &'a dyn ReadAt,
    flavour: Flavour,
    entries: BTreeMap<u16, Entry>,
    next: u64,
}

impl<'a> Directory<'a> {
    pub fn first(source: &'a dyn ReadAt) -> Result<Self, Fault> {
        let start = source.read_at(0, 4)?;
        let flavour = Flavour { big_endian: start[0] == b'M', word: if start[2..].contains(&43) { 8 } else { 4 } };
        let offset = flavour.number(&source.read_at(flavour.word as u64, flavour.word as u64)?);
        Self::read(source, flavour, offset)
    }

    fn read(source: &'a dyn ReadAt, flavour: Flavour, offset: u64) -> Result<Self, Fault> {
        let (word, count_bytes) = (flavour.word, if flavour.word == 8 { 8 } else { 2 });
        let count = flavour.number(&source.read_at(offset, count_bytes)?);
        if offset == 0 || count > MOST_ENTRIES {
            return Err(Fault::corrupt("its header does not point to a directory"));
        }
        let (entry_bytes, start) = (4 + 2 * word, offset + count_bytes);
        let table = source.read_at(start, count * entry_bytes as u64)?;
        let entry = |bytes: &[u8]| {
            let (kind, count) = (flavour.number(&bytes[2..4]) as u16, flavour.number(&bytes[4..4 + word]));
            (flavour.number(&bytes[..2]) as u16, Entry { kind, count, field: bytes[4 + word..].to_vec() })
        };
        let next = source.read_at(start + table.len() as u64, word as u64).map_or(0, |bytes| flavour.number(&bytes));
        Ok(Self { source, flavour, entries: table.chunks(entry_bytes).map(entry).collect(), next })
    }

    pub fn next(&self) -> Result<Option<Self>, Fault> {
        (self.next != 0).then(|| Self::read(self.source, self.flavour, self.next)).transpose()
    }

    /// The directory that a tag points to.
    pub fn child(&self, tag: u16) -> Result<Option<Self>, Fault> {
        self.integer(tag)?.map(|offset| Self::read(self.source, self.flavour, offset)).transpose()
    }

    pub fn is_big_endian(&self) -> bool {
        self.flavour.big_endian
    }

    /// A tag's type, the size of one value, and the bytes of all of them. An absent tag has none.
    fn values(&self, tag: u16) -> Result<(u16, usize, Vec<u8>), Fault> {
        let Some(entry) = self.entries.get(&tag) else { return Ok((1, 1, Vec::new())) };
        let size = match entry.kind {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 | 16..=18 => 8,
            _ => 1,
        };
        if entry.count > MOST_VALUES {
            return Err(Fault::PastLimit(format!(
                "tag {tag} claims {} values, and may have {MOST_VALUES}",
                entry.count
            )));
        }
        let length = entry.count as usize * size;
        let bytes = match entry.field.get(..length) {
            Some(inline) => inline.to_vec(),
            None => self.source.read_at(self.flavour.number(&entry.field), length as u64)?,
        };
        Ok((entry.kind, size, bytes))
    }

    pub fn bytes(&self, tag: u16) -> Result<Vec<u8>, Fault> {
        Ok(self.values(tag)?.2)
    }

    pub fn integers(&self, tag: u16) -> Result<Vec<u64>, Fault> {
        let (_, size, bytes) = self.values(tag)?;
        Ok(bytes.chunks(size).map(|value| self.flavour.number(value)).collect())
    }

    pub fn integer(&self, tag: u16) -> Result<Option<u64>, Fault> {
        Ok(self.integers(tag)?.first().copied())
    }

    pub fn floats(&self, tag: u16) -> Result<Vec<f64>, Fault> {
        let (kind, size, bytes) = self.values(tag)?;
        let float = |bits: u64| match kind {
            11 => f32::from_bits(bits as u32).into(),
            12 => f64::from_bits(bits),
            _ => bits as f64,
        };
        Ok(bytes.chunks(size).map(|value| float(self.flavour.number(value))).collect())
    }

    /// Empty if the tag is absent.
    pub fn text(&self, tag: u16) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).trim_end_matches('\0').to_owned())
    }
}
