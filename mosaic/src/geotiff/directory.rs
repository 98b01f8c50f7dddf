//! TIFF's header and directories as little-endian bytes, classic or BigTIFF.

pub mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS_PER_SAMPLE: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const SAMPLES_PER_PIXEL: u16 = 277;
    pub const PLANAR_CONFIGURATION: u16 = 284;
    pub const PREDICTOR: u16 = 317;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTE_COUNTS: u16 = 325;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const YCBCR_SUBSAMPLING: u16 = 530;
    pub const REFERENCE_BLACK_WHITE: u16 = 532;
    pub const COPYRIGHT: u16 = 33432;
    pub const PIXEL_SCALE: u16 = 33550;
    pub const TIEPOINT: u16 = 33922;
    pub const GEO_KEYS: u16 = 34735;
    pub const GEO_TEXT: u16 = 34737;
    pub const GDAL_METADATA: u16 = 42112;
    pub const GDAL_NODATA: u16 = 42113;
}

pub type Tags = Vec<(u16, Value)>;

#[derive(Clone)]
pub enum Value {
    Text(String),
    Shorts(Vec<u16>),
    Long(u32),
    /// Whole numbers, stored as fractions.
    Rationals(Vec<u32>),
    Doubles(Vec<f64>),
}

/// A value as it is stored: its type's number, how many there are, and their bytes.
type Field = (u16, usize, Vec<u8>);

impl Value {
    fn field(&self) -> Field {
        match self {
            Self::Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
            Self::Shorts(values) => (3, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect()),
            Self::Long(value) => (4, 1, value.to_le_bytes().to_vec()),
            Self::Rationals(values) => {
                (5, values.len(), values.iter().flat_map(|&value| [value, 1]).flat_map(u32::to_le_bytes).collect())
            }
            Self::Doubles(values) => (12, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect()),
        }
    }
}

/// One tiled image.
pub struct Directory {
    tags: Tags,
    offsets: Vec<u64>,
    lengths: Vec<u32>,
}

impl Directory {
    pub fn new(tags: Tags, blocks: usize) -> Self {
        Self { tags, offsets: vec![0; blocks], lengths: vec![0; blocks] }
    }

    pub fn place(&mut self, block: usize, offset: u64, length: u32) {
        (self.offsets[block], self.lengths[block]) = (offset, length);
    }

    fn fields(&self, is_big: bool) -> Vec<(u16, Field)> {
        let (kind, word) = if is_big { (16, 8) } else { (4, 4) };
        let offsets = self.offsets.iter().flat_map(|offset| offset.to_le_bytes().into_iter().take(word)).collect();
        let lengths = self.lengths.iter().flat_map(|length| length.to_le_bytes()).collect();
        let mut fields: Vec<_> = self.tags.iter().map(|(tag, value)| (*tag, value.field())).collect();
        fields.push((tag::TILE_OFFSETS, (kind, self.offsets.len(), offsets)));
        fields.push((tag::TILE_BYTE_COUNTS, (4, self.lengths.len(), lengths)));
        fields.sort_by_key(|(tag, _)| *tag);
        fields
    }
}

/// All that comes before the first block. The long tables of blocks go last, so one short read opens the file.
pub fn header(directories: &[Directory], note: &str, is_big: bool) -> Vec<u8> {
    let (word, count_bytes) = if is_big { (8, 8) } else { (4, 2) };
    let mut out = if is_big { b"II+\0\x08\0\0\0".to_vec() } else { b"II*\0".to_vec() };
    let push = |out: &mut Vec<u8>, number: usize, bytes: usize| out.extend(&(number as u64).to_le_bytes()[..bytes]);
    // Keeps room for an offset, and says where.
    let reserve = |out: &mut Vec<u8>| {
        push(out, 0, word);
        out.len() - word
    };
    // Appends at an even position, and fills in the offset that points there.
    let append = |out: &mut Vec<u8>, link: usize, bytes: &[u8]| {
        let start = out.len().next_multiple_of(2);
        out.resize(start, 0);
        out[link..link + word].copy_from_slice(&(start as u64).to_le_bytes()[..word]);
        out.extend(bytes);
    };

    let mut next_directory = reserve(&mut out);
    out.extend(note.bytes());
    let mut tables = Vec::new();
    for directory in directories {
        let fields = directory.fields(is_big);
        append(&mut out, next_directory, &(fields.len() as u64).to_le_bytes()[..count_bytes]);
        let mut values = Vec::new();
        for (tag, (kind, count, bytes)) in fields {
            out.extend([tag, kind].map(u16::to_le_bytes).as_flattened());
            push(&mut out, count, word);
            let slot = reserve(&mut out);
            match tag {
                _ if bytes.len() <= word => out[slot..slot + bytes.len()].copy_from_slice(&bytes),
                tag::TILE_OFFSETS | tag::TILE_BYTE_COUNTS => tables.push((slot, bytes)),
                _ => values.push((slot, bytes)),
            }
        }
        next_directory = reserve(&mut out);
        values.iter().for_each(|(slot, bytes)| append(&mut out, *slot, bytes));
    }
    tables.iter().for_each(|(slot, bytes)| append(&mut out, *slot, bytes));
    out
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::decoder::Decoder;
    use tiff::tags::Tag;

    use super::*;

    #[test]
    fn another_reader_finds_the_blocks_in_both_kinds_of_file() {
        for (is_big, offset) in [(false, 4_000_000_000), (true, 5_000_000_000)] {
            let sizes = [(tag::WIDTH, 32), (tag::HEIGHT, 16), (tag::TILE_WIDTH, 16), (tag::TILE_HEIGHT, 16)];
            let mut tags: Tags = sizes.map(|(tag, size)| (tag, Value::Long(size))).into();
            tags.push((tag::PHOTOMETRIC, Value::Shorts(vec![1])));
            tags.push((tag::COPYRIGHT, Value::Text("County of Utah".into())));
            let mut directory = Directory::new(tags, 2);
            directory.place(1, offset, 77);

            let mut reader = Decoder::new(Cursor::new(header(&[directory], "odd", is_big))).unwrap();
            assert_eq!(reader.get_tag_u64_vec(Tag::TileOffsets).unwrap(), [0, offset]);
            assert_eq!(reader.get_tag_u64_vec(Tag::TileByteCounts).unwrap(), [0, 77]);
            assert_eq!(reader.get_tag_ascii_string(Tag::Copyright).unwrap(), "County of Utah");
        }
    }
}
