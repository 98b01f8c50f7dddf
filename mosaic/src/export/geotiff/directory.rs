//! One image of a TIFF file: its tags, and where its blocks are.

use std::ops::Range;

use tiff::tags::Tag;

pub type Tags = Vec<(Tag, TagValue)>;

#[derive(Clone)]
pub enum TagValue {
    Text(String),
    Short(u16),
    Shorts(Vec<u16>),
    Long(u32),
    /// Whole numbers, stored as fractions.
    Rationals(Vec<u32>),
    Doubles(Vec<f64>),
}

pub struct ImageDirectory {
    pub tags: Tags,
    /// Of each block.
    pub offsets: Vec<u64>,
    pub lengths: Vec<u32>,
}

impl ImageDirectory {
    pub fn new(tags: Tags, blocks: usize) -> Self {
        Self { tags, offsets: vec![0; blocks], lengths: vec![0; blocks] }
    }

    /// Says that these blocks all have the same bytes.
    pub fn place(&mut self, blocks: Range<usize>, offset: u64, length: u32) {
        self.offsets[blocks.clone()].fill(offset);
        self.lengths[blocks].fill(length);
    }
}
