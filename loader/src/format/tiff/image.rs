//! One picture of a TIFF: where its chunks (strips or tiles) are, and how they make blocks.

use std::io::Read;
use std::sync::Arc;

use terra_raster::Rect;

use super::codec::{Codec, Scheme, Shape};
use super::directory::Directory;
use super::samples::{self, Encoding};
use crate::Fault;
use crate::format::{Decoder, Layout, SLAB_ROWS, Sample, Sink, Slab, slabs};
use crate::input::{ReadAt, SourceFile};

mod tag {
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS: u16 = 258;
    pub const PHOTOMETRIC: u16 = 262;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const BANDS: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_LENGTHS: u16 = 279;
    pub const PLANAR: u16 = 284;
    pub const PREDICTOR: u16 = 317;
    pub const PALETTE: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_LENGTHS: u16 = 325;
    pub const EXTRA_BANDS: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const CHROMA_STEPS: u16 = 530;
}

/// A larger block is streamed.
const LARGEST_HELD_BYTES: usize = 16 << 20;
/// Uncompressed strips are read in windows this wide, so no more is read than the cutter needs.
const WINDOW_PIXELS: u32 = 1024;

pub struct Image {
    file: Arc<SourceFile>,
    layout: Layout,
    codec: Codec,
    encoding: Encoding,
    /// The width and height of a chunk.
    chunk: (u32, u32),
    is_tiled: bool,
    /// 1, or the number of bands if each is stored apart.
    planes: usize,
    /// The offset and length of each chunk, plane by plane and row by row. A length of zero is a hole.
    chunks: Vec<(u64, u64)>,
    is_windowed: bool,
    needs_rgb: bool,
}

impl Image {
    pub fn open(file: &Arc<SourceFile>, directory: &Directory) -> Result<Self, Fault> {
        let number = |tag, default| directory.integer(tag).map(|value| value.unwrap_or(default));
        let unsupported = |what: &str| Fault::unsupported(what, &file.path);
        let all_bits = directory.integers(tag::BITS)?;
        let (bits, format) = (all_bits.first().copied().unwrap_or(1), number(tag::SAMPLE_FORMAT, 1)?);
        let sample = match (format, bits) {
            _ if all_bits.iter().any(|other| *other != bits) => return Err(unsupported("bands of different depths")),
            (1 | 2 | 4, 1..=64) => Sample::integer(bits as u32, format == 2),
            (3, 16 | 32) => Sample::F32,
            (3, 64) => Sample::F64,
            _ => return Err(unsupported(&format!("{bits}-bit samples of format {format}"))),
        };
        let (width, height) = (number(tag::WIDTH, 0)?, number(tag::HEIGHT, 0)?);
        let mut layout = Layout::new(width, height, number(tag::BANDS, 1)?, sample, bits as u32)?;
        let photometric = number(tag::PHOTOMETRIC, 1)?;
        let codec = Codec::of(directory, photometric == 6, &file.path)?;
        let needs_rgb = photometric == 6 && codec.scheme != Scheme::Jpeg;
        match photometric {
            0 => layout.min_is_white = true,
            1 | 2 | 4 => {}
            3 if bits <= 16 && format == 1 => layout.palette = Some(palette(directory)?),
            6 if !needs_rgb || directory.integers(tag::CHROMA_STEPS)? == [1, 1] && layout.pixel_bytes() == 3 => {}
            _ => return Err(Fault::needs("gdal_translate -of COG -b 1 -b 2 -b 3", "this colour space", &file.path)),
        }
        let extras = directory.integers(tag::EXTRA_BANDS)?;
        if let Some(extra) = extras.iter().position(|meaning| matches!(meaning, 1 | 2)) {
            layout.alpha = (layout.bands + extra).checked_sub(extras.len()).filter(|band| *band > 0);
            layout.premultiplied = extras[extra] == 1;
        }
        (layout.lossy, layout.nanoseconds_per_byte) = (codec.is_lossy(), codec.nanoseconds_per_byte());

        let is_tiled = directory.integer(tag::TILE_WIDTH)?.is_some();
        let chunk = match is_tiled {
            true => (number(tag::TILE_WIDTH, 0)?, number(tag::TILE_HEIGHT, 0)?),
            false => (
                width,
                number(tag::ROWS_PER_STRIP, height).map(|rows| if rows == 0 { height } else { rows.min(height) })?,
            ),
        };
        if chunk.0.min(chunk.1) == 0 || chunk.0 > width.max(4096) * 2 || chunk.1 > height.max(4096) * 2 {
            return Err(Fault::corrupt(format!("its tiles cannot be {} × {} pixels", chunk.0, chunk.1)));
        }
        let planes = if number(tag::PLANAR, 1)? == 2 { layout.bands } else { 1 };
        let count = width.div_ceil(chunk.0) * height.div_ceil(chunk.1) * planes as u64;
        let chunks = locate_chunks(directory, count, file.size())?;
        let chunk = (chunk.0 as u32, chunk.1 as u32);

        let predictor = if codec.takes_predictor() { number(tag::PREDICTOR, 1)? } else { 1 };
        let encoding = Encoding::new(&layout, planes, predictor, directory.is_big_endian(), &codec)
            .ok_or_else(|| unsupported(&format!("predictor {predictor} on {bits}-bit samples")))?;
        let is_windowed = codec.scheme == Scheme::Plain && !is_tiled && bits % 8 == 0;
        layout.block = match is_windowed {
            true => (WINDOW_PIXELS.min(layout.width), SLAB_ROWS),
            false => (chunk.0, chunk.1 * (SLAB_ROWS / chunk.1).max(1)),
        };
        Ok(Self {
            file: Arc::clone(file),
            layout,
            codec,
            encoding,
            chunk,
            is_tiled,
            planes,
            chunks,
            is_windowed,
            needs_rgb,
        })
    }

    pub fn format(&self) -> &'static str {
        self.codec.format()
    }

    fn chunk_at(&self, plane: usize, x: i64, y: i64) -> (u64, u64) {
        let across = self.layout.width.div_ceil(self.chunk.0) as usize;
        let within = y as usize / self.chunk.1 as usize * across + x as usize / self.chunk.0 as usize;
        self.chunks[plane * (self.chunks.len() / self.planes) + within]
    }

    /// The chunk whose top row is `y`. A tile is always whole, but the last strip may be short.
    fn shape(&self, y: i64) -> Shape {
        let rows = if self.is_tiled { self.chunk.1 } else { self.chunk.1.min(self.layout.height - y as u32) };
        let (width, bands) = (self.chunk.0 as usize, self.layout.bands / self.planes);
        Shape { width, rows: rows as usize, bands, row_bytes: self.encoding.row_bytes(width) }
    }

    /// Fills `raw` with one plane of a block of whole chunks. Zeroes `present` for the pixels that they lack.
    fn decode_chunks(&self, plane: usize, block: Rect, raw: &mut Vec<u8>, present: &mut Vec<u8>) -> Result<(), Fault> {
        let width = self.chunk.0 as usize;
        for top in (0..block.height as usize).step_by(self.chunk.1 as usize) {
            let ((offset, length), shape) =
                (self.chunk_at(plane, block.x, block.y + top as i64), self.shape(block.y + top as i64));
            let start = top * shape.row_bytes;
            raw.resize(raw.len().max(start + shape.bytes()), 0);
            let mask = match length {
                0 => Some(vec![0; width * shape.rows]),
                _ => {
                    self.codec.decode(self.file.read_at(offset, length)?, shape, &mut raw[start..][..shape.bytes()])?
                }
            };
            // One band may be left out where it is all zero, so a hole counts only if the bands are stored together.
            if let Some(mask) = mask.filter(|_| self.planes == 1) {
                present.resize(width * self.layout.block.1 as usize, 1);
                present[top * width..][..mask.len()].copy_from_slice(&mask);
            }
        }
        Ok(())
    }

    /// Fills `raw` with one plane of a window of uncompressed strips.
    fn read_window(&self, plane: usize, window: Rect, raw: &mut Vec<u8>, present: &mut Vec<u8>) -> Result<(), Fault> {
        let [skip, wanted, whole] =
            [window.x as u32, window.width, self.chunk.0].map(|pixels| self.encoding.row_bytes(pixels as usize));
        raw.resize(wanted * window.height as usize, 0);
        let mut row = 0;
        while row < window.height {
            let (y, width) = (window.y as u32 + row, window.width as usize);
            // Whole rows of one strip follow each other in the file.
            let rows = if wanted == whole { (self.chunk.1 - y % self.chunk.1).min(window.height - row) } else { 1 };
            match self.chunk_at(plane, 0, y.into()) {
                (_, 0) if self.planes == 1 => {
                    present.resize(window.area(), 1);
                    present[row as usize * width..][..rows as usize * width].fill(0);
                }
                (_, 0) => {}
                (offset, _) => {
                    let out = &mut raw[row as usize * wanted..][..rows as usize * wanted];
                    self.file.read_into(offset + ((y % self.chunk.1) as usize * whole + skip) as u64, out)?;
                }
            }
            row += rows;
        }
        Ok(())
    }
}

impl Decoder for Image {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault> {
        let width = if self.is_windowed { block.width } else { self.chunk.0 } as usize;
        let is_streamed = !self.is_windowed
            && self.shape(block.y).bytes() * self.planes > LARGEST_HELD_BYTES
            && self.chunk.1 > SLAB_ROWS;
        let mut streams = Vec::new();
        for plane in (0..self.planes).filter(|_| is_streamed) {
            let (offset, length) = self.chunk_at(plane, block.x, block.y);
            streams.push(
                (length > 0).then(|| self.codec.stream(&self.file, offset, length, self.shape(block.y))).transpose()?,
            );
        }
        for rect in slabs(block, if is_streamed { SLAB_ROWS } else { block.height }) {
            let (mut planes, mut present) = (Vec::new(), Vec::new());
            for plane in 0..self.planes {
                let length = self.encoding.row_bytes(width) * rect.height as usize;
                let mut raw = vec![0; length];
                match streams.get_mut(plane) {
                    Some(Some(stream)) => stream.read_exact(&mut raw)?,
                    Some(None) if self.planes == 1 => present = vec![0; width * rect.height as usize],
                    Some(None) => {}
                    None if self.is_windowed => self.read_window(plane, rect, &mut raw, &mut present)?,
                    None => self.decode_chunks(plane, rect, &mut raw, &mut present)?,
                }
                raw.truncate(length);
                planes.push(self.encoding.restore(raw, width, &self.layout));
            }
            let mut bytes = samples::interleave(planes, self.layout.sample.bytes());
            if self.needs_rgb {
                bytes.chunks_exact_mut(3).for_each(samples::ycbcr_to_rgb);
            }
            let present = Some(&present[..]).filter(|present| !present.is_empty());
            sink(Slab { rect, bytes: &bytes, stride: width * self.layout.pixel_bytes(), present })?;
        }
        Ok(())
    }
}

fn locate_chunks(directory: &Directory, count: u64, file_size: u64) -> Result<Vec<(u64, u64)>, Fault> {
    // Some writers put the offsets of tiles under the tags for strips.
    let either = |tiles, strips| match directory.integers(tiles)? {
        values if values.is_empty() => directory.integers(strips),
        values => Ok(values),
    };
    let offsets = either(tag::TILE_OFFSETS, tag::STRIP_OFFSETS)?;
    let mut lengths = either(tag::TILE_LENGTHS, tag::STRIP_LENGTHS)?;
    if let ([offset], []) = (&offsets[..], &lengths[..]) {
        lengths.push(file_size.saturating_sub(*offset));
    }
    let listed = offsets.len().min(lengths.len());
    if (listed as u64) < count {
        return Err(Fault::corrupt(format!("its size needs {count} strips or tiles, but it lists {listed}")));
    }
    let chunks: Vec<_> = offsets.into_iter().zip(lengths).take(count as usize).collect();
    if chunks.iter().any(|(offset, length)| offset.saturating_add(*length) > file_size) {
        return Err(Fault::Truncated);
    }
    Ok(chunks)
}

fn palette(directory: &Directory) -> Result<Vec<[u8; 4]>, Fault> {
    let levels = directory.integers(tag::PALETTE)?;
    let count = levels.len() / 3;
    if count == 0 {
        return Err(Fault::corrupt("its palette is missing"));
    }
    // Levels should have 16 bits, but some writers give 8.
    let shift = if levels.iter().all(|level| *level < 256) { 0 } else { 8 };
    let level = |channel: usize, index: usize| (levels[channel * count + index] >> shift) as u8;
    Ok((0..count).map(|index| [level(0, index), level(1, index), level(2, index), 255]).collect())
}
