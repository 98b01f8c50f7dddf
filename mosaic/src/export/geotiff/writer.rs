//! Lays out the file: its directories, then each block as it comes.
//!
//! Only GDAL reads a file that leaves blocks out. So each run of blocks with no imagery shares one blank block, which
//! keeps the blocks in order, and the file's size in step with its imagery.

use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;

use terra_raster::Pixel;
use terra_raster::geotiff::subfile;
use tiff::tags::Tag;

use super::blocks::{BLOCK_PIXELS, block_count};
use super::codec::{BlockCodec, EncodedBlock};
use super::directory::{ImageDirectory, TagValue, Tags};
use super::georeference;
use super::header::{TiffVariant, header};
use crate::{Result, View};

/// Each block has its length before it and its last bytes again after it. With those, GDAL can fetch a block without
/// its directory, and tell that nobody has changed the file since.
const LEADER_BYTES: usize = size_of::<u32>();
const TRAILER_BYTES: usize = 4;

pub struct CogWriter<W> {
    out: W,
    position: u64,
    /// Full resolution first.
    levels: Vec<LevelDirectories>,
    blank: Rc<EncodedBlock>,
}

struct LevelDirectories {
    picture: ImageDirectory,
    mask: Option<ImageDirectory>,
    /// How many of the level's blocks are in the file so far.
    written: usize,
}

impl<W: Write + Seek> CogWriter<W> {
    /// `views` has full resolution first, then any overviews.
    pub fn new<P: Pixel>(out: W, views: &[View], credit: &str, codec: &BlockCodec<P>) -> Result<Self> {
        let mut levels = Vec::new();
        for (level, view) in views.iter().enumerate() {
            let subfile_type = if level == 0 { 0 } else { subfile::OVERVIEW };
            let mut tags = codec.tags();
            if level == 0 {
                tags.extend(georeference::tags(view)?);
                if !credit.is_empty() {
                    tags.push((Tag::Copyright, TagValue::Text(credit.to_owned())));
                }
            }
            levels.push(LevelDirectories {
                picture: directory(view, subfile_type, tags),
                mask: codec.mask_tags().map(|tags| directory(view, subfile_type | subfile::MASK, tags)),
                written: 0,
            });
        }
        let mut writer = Self { out, position: 0, levels, blank: Rc::new(codec.blank()?) };
        writer.position = writer.header(TiffVariant::Big).len() as u64;
        writer.out.seek(SeekFrom::Start(writer.position))?;
        Ok(writer)
    }

    /// Give the last level first, and a level's blocks in order. A block that is left out reads as empty.
    pub fn put(&mut self, level: usize, index: usize, block: &EncodedBlock) -> Result<()> {
        self.complete_levels_from(level + 1)?;
        self.leave_blank(level, index)?;
        self.write(level, index..index + 1, block)
    }

    pub fn finish(mut self) -> Result<W> {
        self.complete_levels_from(0)?;
        let variant = if self.position > u64::from(u32::MAX) { TiffVariant::Big } else { TiffVariant::Classic };
        let header = self.header(variant);
        self.out.rewind()?;
        self.out.write_all(&header)?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Makes blank what is left of this level, and of the smaller ones.
    fn complete_levels_from(&mut self, first_level: usize) -> Result<()> {
        for level in (first_level..self.levels.len()).rev() {
            self.leave_blank(level, self.levels[level].picture.offsets.len())?;
        }
        Ok(())
    }

    /// Makes blank the blocks of a level that come before `end` and are not yet written.
    fn leave_blank(&mut self, level: usize, end: usize) -> Result<()> {
        let skipped = self.levels[level].written..end;
        if skipped.is_empty() {
            return Ok(());
        }
        self.write(level, skipped, &self.blank.clone())
    }

    /// Writes a block once, as each of `indexes`.
    fn write(&mut self, level: usize, indexes: Range<usize>, block: &EncodedBlock) -> Result<()> {
        let offset = self.append(&block.pixels)?;
        self.levels[level].picture.place(indexes.clone(), offset, block.pixels.len() as u32);
        if let Some(mask) = &block.mask {
            let offset = self.append(mask)?;
            let directory = self.levels[level].mask.as_mut().expect("a codec with masks has their tags");
            directory.place(indexes.clone(), offset, mask.len() as u32);
        }
        self.levels[level].written = indexes.end;
        Ok(())
    }

    /// Writes bytes between their leader and trailer, and returns where the bytes themselves start.
    fn append(&mut self, bytes: &[u8]) -> Result<u64> {
        self.out.write_all(&(bytes.len() as u32).to_le_bytes())?;
        self.out.write_all(bytes)?;
        self.out.write_all(&bytes[bytes.len() - TRAILER_BYTES..])?;
        let offset = self.position + LEADER_BYTES as u64;
        self.position = offset + (bytes.len() + TRAILER_BYTES) as u64;
        Ok(offset)
    }

    fn header(&self, variant: TiffVariant) -> Vec<u8> {
        let mut directories = Vec::new();
        for level in &self.levels {
            directories.push(&level.picture);
            directories.extend(&level.mask);
        }
        header(&directories, &self.structural_metadata(), variant)
    }

    /// The text by which GDAL knows the layout. The space after the last common line is in GDAL's own files too.
    fn structural_metadata(&self) -> String {
        let mut lines = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                         BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n "
            .to_owned();
        if self.levels.iter().any(|level| level.mask.is_some()) {
            lines.push_str("MASK_INTERLEAVED_WITH_IMAGERY=YES\n");
        }
        format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{lines}", lines.len())
    }
}

fn directory(view: &View, subfile_type: u32, mut tags: Tags) -> ImageDirectory {
    tags.extend([
        (Tag::NewSubfileType, TagValue::Long(subfile_type)),
        (Tag::ImageWidth, TagValue::Long(view.width)),
        (Tag::ImageLength, TagValue::Long(view.height)),
        (Tag::TileWidth, TagValue::Long(BLOCK_PIXELS)),
        (Tag::TileLength, TagValue::Long(BLOCK_PIXELS)),
    ]);
    ImageDirectory::new(tags, block_count(view))
}
