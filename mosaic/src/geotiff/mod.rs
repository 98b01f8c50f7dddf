//! Writes Cloud Optimized GeoTIFF in one pass.
//!
//! Blocks are streamed, smallest overview first, behind room kept for the directories. Those are written last, when
//! it is known whether the file needs BigTIFF's offsets.

mod codec;
mod directory;
mod georeference;

use std::io::{Cursor, Seek, SeekFrom, Write};

use terra_raster::{Coverage, Pixel, Raster, Rect};

pub use codec::{Block, Codec, HEIGHTS, LOSSLESS, jpeg};
use directory::{Directory, Value, tag};

use crate::{Result, View};

pub const BLOCK_PIXELS: u32 = 512;

/// A raster as a file with no overviews; `None` if it is empty.
pub fn in_memory<P: Pixel>(view: &View, credit: &str, raster: &Raster<P>, codec: Codec<P>) -> Result<Option<Vec<u8>>> {
    if raster.coverage() == Coverage::Empty {
        return Ok(None);
    }
    let mut writer = Writer::new(Cursor::new(Vec::new()), std::slice::from_ref(view), credit, &codec)?;
    for (index, rect) in blocks(view).enumerate() {
        writer.put(0, index, &codec.encode(&raster.crop(rect))?)?;
    }
    Ok(Some(writer.finish()?.into_inner()))
}

/// A view, then its overviews down to one block.
pub fn with_overviews(view: &View) -> Vec<View> {
    let halve = |view: &View| {
        let (width, height) = (view.width.div_ceil(2), view.height.div_ceil(2));
        (view.width.max(view.height) > BLOCK_PIXELS).then(|| View { width, height, ..view.clone() })
    };
    std::iter::successors(Some(view.clone()), halve).collect()
}

/// The pixels of each block, row by row.
pub fn blocks(view: &View) -> impl Iterator<Item = Rect> + use<> {
    let (whole, side) = (view.rect(), i64::from(BLOCK_PIXELS));
    let block =
        move |(column, row)| Rect::new(column * side, row * side, BLOCK_PIXELS, BLOCK_PIXELS).intersection(whole);
    whole.cells(BLOCK_PIXELS, BLOCK_PIXELS).filter_map(block)
}

pub fn block_count(view: &View) -> usize {
    view.width.div_ceil(BLOCK_PIXELS) as usize * view.height.div_ceil(BLOCK_PIXELS) as usize
}

pub struct Writer<W> {
    out: W,
    position: u64,
    /// Full resolution first. Where there are masks, each follows its picture.
    directories: Vec<Directory>,
    has_masks: bool,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new<P>(mut out: W, levels: &[View], credit: &str, codec: &Codec<P>) -> Result<Self> {
        const OVERVIEW: u32 = 1;
        const MASK: u32 = 4;
        let mut directories = Vec::new();
        for (level, view) in levels.iter().enumerate() {
            let role = if level == 0 { 0 } else { OVERVIEW };
            let mut picture = codec.tags();
            if level == 0 {
                picture.extend(georeference::tags(view)?);
                picture.extend((!credit.is_empty()).then(|| (tag::COPYRIGHT, Value::Text(credit.to_owned()))));
            }
            for (role, mut tags) in
                [(role, picture)].into_iter().chain(codec.mask_tags().map(|tags| (role | MASK, tags)))
            {
                tags.extend([
                    (tag::SUBFILE_TYPE, Value::Long(role)),
                    (tag::WIDTH, Value::Long(view.width)),
                    (tag::HEIGHT, Value::Long(view.height)),
                    (tag::TILE_WIDTH, Value::Long(BLOCK_PIXELS)),
                    (tag::TILE_HEIGHT, Value::Long(BLOCK_PIXELS)),
                ]);
                directories.push(Directory::new(tags, block_count(view)));
            }
        }
        let has_masks = directories.len() > levels.len();
        let room = directory::header(&directories, &layout_note(has_masks), true).len() as u64;
        out.seek(SeekFrom::Start(room))?;
        Ok(Self { out, position: room, directories, has_masks })
    }

    /// Give the last level first, and a level's blocks in order. A block that is left out reads as empty.
    pub fn put(&mut self, level: usize, index: usize, block: &Block) -> Result<()> {
        let first = level * (1 + usize::from(self.has_masks));
        for (directory, bytes) in
            self.directories[first..].iter_mut().zip([&block.pixels].into_iter().chain(&block.mask))
        {
            // The length before and the last bytes again after let a reader fetch a block without its directory.
            let length = bytes.len() as u32;
            for part in [&length.to_le_bytes(), bytes.as_slice(), &bytes[bytes.len() - 4..]] {
                self.out.write_all(part)?;
            }
            directory.place(index, self.position + 4, length);
            self.position += u64::from(length) + 8;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<W> {
        let is_big = self.position > u64::from(u32::MAX);
        self.out.rewind()?;
        self.out.write_all(&directory::header(&self.directories, &layout_note(self.has_masks), is_big))?;
        self.out.flush()?;
        Ok(self.out)
    }
}

/// The text by which GDAL knows the layout.
fn layout_note(has_masks: bool) -> String {
    let facts = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                 BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";
    let masks = if has_masks { "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" } else { "" };
    format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{facts}{masks}", facts.len() + masks.len())
}
