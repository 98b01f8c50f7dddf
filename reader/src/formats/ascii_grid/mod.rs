//! ESRI ASCII grids: a few lines of header, then a number for each cell, row by row from the north.
//!
//! Line ends mean nothing among the numbers, since many programs wrap their rows. So the first read counts through the
//! file once, to learn where each block of rows begins.

mod header;
mod numbers;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use terra_raster::Rect;

use self::header::Header;
pub use self::header::{MAX_HEADER_BYTES, is_ascii_grid, resembles_ascii_grid};
use self::numbers::Comma;
use super::image::Image;
use crate::{Decoder, Error, Format, Layout, Metadata, RangeReader, Result, SLAB_ROWS, Sample, Sink, Slab};

/// Enough to show how the numbers are written.
const SAMPLED_BYTES: u64 = 1 << 20;
const CHUNK_BYTES: u64 = 1 << 20;
/// A digit and a space.
const MIN_BYTES_PER_CELL: u64 = 2;
/// Far more than the digits of any number. It bounds what is carried from one chunk to the next.
const MAX_NUMBER_BYTES: usize = 1024;
const NANOSECONDS_PER_BYTE: f64 = 8.0;

struct AsciiGridDecoder {
    reader: Arc<dyn RangeReader>,
    layout: Layout,
    /// Where the numbers begin.
    start: u64,
    comma: OnceLock<Result<Comma>>,
    has_decimal_points_in_header: bool,
    /// Where each block's first number is, and then the end of the file.
    block_starts: OnceLock<Result<Vec<u64>>>,
}

pub fn open(reader: &Arc<dyn RangeReader>) -> Result<Image> {
    let header = Header::parse(&reader.read_at(0, reader.size().min(MAX_HEADER_BYTES))?)?;
    let mut layout = Layout::new(header.columns, header.rows, 1, Sample::F32, 32)?;
    layout.block = (layout.width, SLAB_ROWS);
    layout.nanoseconds_per_byte = NANOSECONDS_PER_BYTE;
    if header.columns * header.rows > (reader.size() - header.length).div_ceil(MIN_BYTES_PER_CELL) {
        return Err(Error::Truncated);
    }

    let metadata = Metadata {
        geotransform: Some(header.geotransform),
        nodata: header.nodata.filter(|nodata| nodata.is_finite()).map(f64::from),
        scale: header.multiplier,
        ..Metadata::default()
    };
    let decoder = AsciiGridDecoder {
        reader: Arc::clone(reader),
        layout,
        start: header.length,
        comma: OnceLock::new(),
        has_decimal_points_in_header: header.has_decimal_points,
        block_starts: OnceLock::new(),
    };
    Ok(Image::new(Format::AsciiGrid, decoder, metadata))
}

impl AsciiGridDecoder {
    /// Goes by the first commas in the file, which may come only after many rows of nodata.
    fn find_comma(&self) -> Result<Comma> {
        for offset in (self.start..self.reader.size()).step_by(SAMPLED_BYTES as usize) {
            let sample = self.reader.read_at(offset, SAMPLED_BYTES.min(self.reader.size() - offset))?;
            if sample.contains(&b',') {
                return Comma::in_sample(&sample, self.has_decimal_points_in_header);
            }
        }
        Ok(Comma::MarksDecimals)
    }

    /// Hands over each number's text and its place in the file.
    fn each_number(&self, range: Range<u64>, mut take: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
        let comma = self.comma.get_or_init(|| self.find_comma()).clone()?;
        let mut offset = range.start;
        while offset < range.end {
            let mut chunk = self.reader.read_at(offset, CHUNK_BYTES.min(range.end - offset))?;
            if offset + (chunk.len() as u64) < range.end {
                // The number that the chunk ends in is left for the next.
                let unfinished = chunk.iter().rev().take(MAX_NUMBER_BYTES).position(|byte| comma.separates(*byte));
                let unfinished = unfinished.ok_or_else(|| Error::corrupt("it holds more than numbers"))?;
                chunk.truncate(chunk.len() - unfinished);
            }
            for text in chunk.split(|byte| comma.separates(*byte)) {
                if !text.is_empty() {
                    take(text, offset)?;
                }
                offset += text.len() as u64 + 1;
            }
            // The last piece of the chunk had no separator after it.
            offset -= 1;
        }
        Ok(())
    }

    fn find_block_starts(&self) -> Result<Vec<u64>> {
        let cells = self.layout.rect().area();
        let cells_per_block = self.layout.width as usize * SLAB_ROWS as usize;
        let mut starts = Vec::new();
        let mut count = 0;
        self.each_number(self.start..self.reader.size(), |_, offset| {
            if count == starts.len() * cells_per_block && count < cells {
                starts.push(offset);
            }
            count += 1;
            Ok(())
        })?;
        if count < cells {
            return Err(Error::Truncated);
        }
        if count > cells {
            return Err(Error::corrupt(format!("its header promises {cells} numbers, and it holds {count}")));
        }
        starts.push(self.reader.size());
        Ok(starts)
    }
}

impl Decoder for AsciiGridDecoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<()> {
        let starts = self.block_starts.get_or_init(|| self.find_block_starts()).as_ref().map_err(Error::clone)?;
        let index = block.y as usize / SLAB_ROWS as usize;
        let width = block.width as usize;
        let mut values = Vec::with_capacity(block.area());
        self.each_number(starts[index]..starts[index + 1], |text, _| {
            let Some(value) = numbers::cell_value(text) else {
                let row = block.y as usize + values.len() / width + 1;
                return Err(Error::corrupt(format!("{} in row {row} is not a number", numbers::quoted(text))));
            };
            values.push(value);
            Ok(())
        })?;
        if values.len() != block.area() {
            return Err(Error::corrupt("it changed while it was being read"));
        }
        sink(Slab {
            rect: block,
            bytes: bytemuck::cast_slice(&values),
            stride: width * size_of::<f32>(),
            present: None,
        })
    }
}
