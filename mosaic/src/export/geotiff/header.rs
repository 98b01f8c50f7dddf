//! All that comes before a TIFF's first block, as little-endian bytes.
//!
//! The signature points to the first directory, and each directory to the next. A directory is a list of fields. A
//! field holds its value if that fits in the room of one offset, and otherwise points to it.

use tiff::tags::{Tag, Type};

use super::directory::{ImageDirectory, TagValue};

#[derive(Clone, Copy)]
pub enum TiffVariant {
    Classic,
    /// BigTIFF, whose offsets reach past 4 GB.
    Big,
}

impl TiffVariant {
    fn signature(self) -> &'static [u8] {
        match self {
            Self::Classic => b"II*\0",
            Self::Big => b"II+\0\x08\0\0\0",
        }
    }

    /// The size of an offset, and of a field's count of values.
    fn offset_bytes(self) -> usize {
        match self {
            Self::Classic => 4,
            Self::Big => 8,
        }
    }

    fn offset_type(self) -> Type {
        match self {
            Self::Classic => Type::LONG,
            Self::Big => Type::LONG8,
        }
    }

    /// The size of a directory's count of fields.
    fn field_count_bytes(self) -> usize {
        match self {
            Self::Classic => 2,
            Self::Big => 8,
        }
    }
}

/// `note` follows the signature. The long tables of blocks go last, so that one short read opens the file.
pub fn header(directories: &[&ImageDirectory], note: &str, variant: TiffVariant) -> Vec<u8> {
    let mut out = HeaderBytes { bytes: variant.signature().to_vec(), offset_bytes: variant.offset_bytes() };
    let mut next_directory = out.reserve_offset();
    out.bytes.extend(note.bytes());

    let mut block_tables = Vec::new();
    for directory in directories {
        let fields = fields(directory, variant);
        out.point_here(next_directory);
        out.push_number(fields.len(), variant.field_count_bytes());
        let mut long_values = Vec::new();
        for field in fields {
            out.bytes.extend(field.tag.to_u16().to_le_bytes());
            out.bytes.extend(field.value_type.to_u16().to_le_bytes());
            out.push_number(field.count, variant.offset_bytes());
            let slot = out.reserve_offset();
            if field.bytes.len() <= variant.offset_bytes() {
                out.overwrite(slot, &field.bytes);
            } else if matches!(field.tag, Tag::TileOffsets | Tag::TileByteCounts) {
                block_tables.push((slot, field.bytes));
            } else {
                long_values.push((slot, field.bytes));
            }
        }
        next_directory = out.reserve_offset();
        out.append_values(long_values);
    }
    out.append_values(block_tables);
    out.bytes
}

struct HeaderBytes {
    bytes: Vec<u8>,
    offset_bytes: usize,
}

impl HeaderBytes {
    fn push_number(&mut self, number: usize, size: usize) {
        self.bytes.extend(&(number as u64).to_le_bytes()[..size]);
    }

    /// Keeps room for an offset, and returns where that slot is.
    fn reserve_offset(&mut self) -> usize {
        let slot = self.bytes.len();
        self.push_number(0, self.offset_bytes);
        slot
    }

    fn overwrite(&mut self, slot: usize, bytes: &[u8]) {
        self.bytes[slot..slot + bytes.len()].copy_from_slice(bytes);
    }

    /// Makes a slot point to whatever is written next. TIFF asks for that to start at an even position.
    fn point_here(&mut self, slot: usize) {
        let start = self.bytes.len().next_multiple_of(2);
        self.bytes.resize(start, 0);
        self.overwrite(slot, &(start as u64).to_le_bytes()[..self.offset_bytes]);
    }

    /// Writes each value, and makes its slot point to it.
    fn append_values(&mut self, values: Vec<(usize, Vec<u8>)>) {
        for (slot, bytes) in values {
            self.point_here(slot);
            self.bytes.extend(bytes);
        }
    }
}

/// A tag as it is stored.
struct TiffField {
    tag: Tag,
    value_type: Type,
    /// Of values.
    count: usize,
    bytes: Vec<u8>,
}

impl TiffField {
    fn new(tag: Tag, value: &TagValue) -> Self {
        let field = |value_type, count, bytes| Self { tag, value_type, count, bytes };
        match value {
            TagValue::Text(text) => field(Type::ASCII, text.len() + 1, text.bytes().chain([0]).collect()),
            TagValue::Short(value) => field(Type::SHORT, 1, value.to_le_bytes().to_vec()),
            TagValue::Shorts(values) => {
                field(Type::SHORT, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
            }
            TagValue::Long(value) => field(Type::LONG, 1, value.to_le_bytes().to_vec()),
            TagValue::Rationals(values) => {
                let fractions = values.iter().flat_map(|&numerator| [numerator, 1]);
                field(Type::RATIONAL, values.len(), fractions.flat_map(u32::to_le_bytes).collect())
            }
            TagValue::Doubles(values) => {
                field(Type::DOUBLE, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
            }
        }
    }
}

/// In the order of their tags' numbers, as TIFF asks.
fn fields(directory: &ImageDirectory, variant: TiffVariant) -> Vec<TiffField> {
    let mut fields: Vec<_> = directory.tags.iter().map(|(tag, value)| TiffField::new(*tag, value)).collect();
    let offset_bytes = |offset: &u64| offset.to_le_bytes().into_iter().take(variant.offset_bytes());
    fields.push(TiffField {
        tag: Tag::TileOffsets,
        value_type: variant.offset_type(),
        count: directory.offsets.len(),
        bytes: directory.offsets.iter().flat_map(offset_bytes).collect(),
    });
    fields.push(TiffField {
        tag: Tag::TileByteCounts,
        value_type: Type::LONG,
        count: directory.lengths.len(),
        bytes: directory.lengths.iter().flat_map(|length| length.to_le_bytes()).collect(),
    });
    fields.sort_by_key(|field| field.tag.to_u16());
    fields
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::decoder::Decoder;
    use tiff::tags::PhotometricInterpretation;

    use super::*;

    #[test]
    fn another_reader_finds_the_blocks_in_both_kinds_of_file() {
        for (variant, offset) in [(TiffVariant::Classic, 4_000_000_000), (TiffVariant::Big, 5_000_000_000)] {
            let tags = vec![
                (Tag::ImageWidth, TagValue::Long(32)),
                (Tag::ImageLength, TagValue::Long(16)),
                (Tag::TileWidth, TagValue::Long(16)),
                (Tag::TileLength, TagValue::Long(16)),
                (Tag::PhotometricInterpretation, TagValue::Short(PhotometricInterpretation::BlackIsZero.to_u16())),
                (Tag::Copyright, TagValue::Text("County of Utah".into())),
            ];
            let mut directory = ImageDirectory::new(tags, 2);
            directory.place(1..2, offset, 77);

            let mut reader = Decoder::new(Cursor::new(header(&[&directory], "odd", variant))).unwrap();
            assert_eq!(reader.get_tag_u64_vec(Tag::TileOffsets).unwrap(), [0, offset]);
            assert_eq!(reader.get_tag_u64_vec(Tag::TileByteCounts).unwrap(), [0, 77]);
            assert_eq!(reader.get_tag_ascii_string(Tag::Copyright).unwrap(), "County of Utah");
        }
    }
}
