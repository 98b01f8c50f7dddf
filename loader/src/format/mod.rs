//! Picture formats, each read as blocks of plain samples.

mod jp2;
mod jpeg;
mod metadata;
mod openjpeg;
mod png;
mod tiff;
mod turbo;

use std::sync::Arc;

use terra_raster::Rect;

pub use metadata::Metadata;
pub use tiff::pictures as tiff_pictures;

use crate::Fault;
use crate::input::{ReadAt, SourceFile};

/// A block too large to hold is decoded this many rows at a time.
pub const SLAB_ROWS: u32 = 64;
const MOST_PIXELS_A_SIDE: u64 = 1 << 20;
const MOST_BANDS: u64 = 255;
const WIDEST_ROW_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

/// Evaluates `$body` with `$T` as the Rust type of a sample.
macro_rules! with_sample_type {
    ($sample:expr, $T:ident => $body:expr) => {
        with_sample_type!($sample, $T, $body, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    };
    ($sample:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $sample {
            $($crate::format::Sample::$variant => {
                type $T = $type;
                #[allow(clippy::unnecessary_cast)]
                $body
            })*
        }
    };
}
pub(crate) use with_sample_type;

impl Sample {
    /// The narrowest integer that holds so many bits.
    fn integer(bits: u32, signed: bool) -> Self {
        match (bits, signed) {
            (..=8, false) => Self::U8,
            (..=8, true) => Self::I8,
            (..=16, false) => Self::U16,
            (..=16, true) => Self::I16,
            (..=32, false) => Self::U32,
            (..=32, true) => Self::I32,
            (_, false) => Self::U64,
            (_, true) => Self::I64,
        }
    }

    pub fn bytes(self) -> usize {
        with_sample_type!(self, T => size_of::<T>())
    }

    /// The sample at `index` in a row.
    pub fn value(self, row: &[u8], index: usize) -> f64 {
        with_sample_type!(self, T => bytemuck::pod_read_unaligned::<T>(&row[index * size_of::<T>()..][..size_of::<T>()]) as f64)
    }
}

/// What the samples of a picture are.
#[derive(Clone, Debug)]
pub struct Layout {
    pub width: u32,
    pub height: u32,
    pub bands: usize,
    pub sample: Sample,
    /// How many of each sample's bits are in use.
    pub bits: u32,
    pub palette: Option<Vec<[u8; 4]>>,
    pub min_is_white: bool,
    /// The band that the file calls alpha.
    pub alpha: Option<usize>,
    /// Colour is already multiplied by alpha.
    pub premultiplied: bool,
    pub lossy: bool,
    /// The width and height of the parts that can be decoded on their own.
    pub block: (u32, u32),
    /// Roughly what decoding costs on one core, for estimates and to choose what is worth keeping.
    pub nanoseconds_per_byte: f64,
}

impl Layout {
    /// One block of plain samples, within Terra's limits.
    fn new(width: u64, height: u64, bands: u64, sample: Sample, bits: u32) -> Result<Self, Fault> {
        if width == 0 || height == 0 || bands == 0 {
            return Err(Fault::corrupt("its header gives it no pixels"));
        }
        if width.max(height) > MOST_PIXELS_A_SIDE || bands > MOST_BANDS {
            return Err(Fault::PastLimit(format!(
                "its header claims {width} × {height} pixels in {bands} bands; \
                 a scene may have {MOST_PIXELS_A_SIDE} pixels a side and {MOST_BANDS} bands"
            )));
        }
        let (width, height, bands) = (width as u32, height as u32, bands as usize);
        Ok(Self {
            width,
            height,
            bands,
            sample,
            bits,
            palette: None,
            min_is_white: false,
            alpha: None,
            premultiplied: false,
            lossy: false,
            block: (width, height),
            nanoseconds_per_byte: 4.0,
        })
    }

    pub fn rect(&self) -> Rect {
        Rect::sized(self.width, self.height)
    }

    /// Whether it decodes a few rows at a time, each far wider than the cutter's squares.
    pub fn is_in_strips(&self) -> bool {
        self.block.0 > 2048 && self.block.0 >= self.width && self.block.1 < self.height
    }

    pub fn pixel_bytes(&self) -> usize {
        self.bands * self.sample.bytes()
    }

    /// A sample's value, turned round if need be so that more is brighter.
    #[inline]
    pub fn brightness(&self, value: f64) -> f64 {
        match self.sample {
            _ if !self.min_is_white => value,
            Sample::U8 | Sample::U16 | Sample::U32 | Sample::U64 => (u64::MAX >> (64 - self.bits)) as f64 - value,
            _ => -value,
        }
    }

    /// The block that holds a pixel.
    pub fn block_at(&self, x: u32, y: u32) -> Rect {
        let (left, top) = (x - x % self.block.0, y - y % self.block.1);
        Rect::new(left.into(), top.into(), self.block.0.min(self.width - left), self.block.1.min(self.height - top))
    }
}

/// Some rows of a block: samples in this machine's byte order, band by band within each pixel.
pub struct Slab<'a> {
    pub rect: Rect,
    pub bytes: &'a [u8],
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Where the codec itself says that pixels are missing: a byte for each, zero if so, in rows as long as `bytes`' are.
    pub present: Option<&'a [u8]>,
}

pub type Sink<'a> = dyn FnMut(Slab) -> Result<(), Fault> + 'a;

pub trait Decoder: Send + Sync {
    fn layout(&self) -> &Layout;

    /// Hands all of one block to `sink`, from the top, in slabs that each start a multiple of `SLAB_ROWS` down it.
    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault>;
}

/// An open picture.
pub struct Opened {
    pub format: &'static str,
    pub decoder: Box<dyn Decoder>,
    /// A mask stored in the same file.
    pub mask: Option<Box<dyn Decoder>>,
    pub metadata: Metadata,
}

/// Recognises a file by its content and reads its header.
pub fn open(file: &Arc<SourceFile>) -> Result<Opened, Fault> {
    let opened = match file.read_at(0, file.size().min(12))?[..] {
        [] => Err(Fault::Empty),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::open(file),
        [0xff, 0xd8, 0xff, ..] => jpeg::open(file),
        [0x89, b'P', b'N', b'G', ..] => png::open(file),
        [0, 0, 0, 12, b'j', b'P', ..] | [0xff, 0x4f, 0xff, 0x51, ..] => jp2::open(file),
        _ => Err(Fault::NotAPicture),
    }?;
    let layout = opened.decoder.layout();
    if u64::from(layout.block.0) * layout.pixel_bytes() as u64 > WIDEST_ROW_BYTES {
        return Err(Fault::unsupported("rows of more than 2 MiB unless they are tiled", &file.path));
    }
    Ok(opened)
}

/// The slabs of a block, `rows` at a time.
fn slabs(block: Rect, rows: u32) -> impl Iterator<Item = Rect> {
    (0..block.height).step_by(rows as usize).map(move |top| Rect {
        y: block.y + i64::from(top),
        height: rows.min(block.height - top),
        ..block
    })
}

#[cfg(test)]
mod fuzz;
