//! A JPEG 2000 picture as blocks of plain samples.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use terra_raster::Rect;

use super::boxes::{Boxes, Role};
use super::openjpeg::{Band, Codestream};
use super::size_segment::SizeSegment;
use super::{capacity, idle};
use crate::formats::{trailer, ycbcr};
use crate::{Decoder, Error, Layout, RangeReader, Result, Sample, Sink, Slab};

/// The format's own limit. It is checked here because OpenJPEG makes room for every tile as it reads the header.
const MAX_TILES: u64 = 65_535;
/// OpenJPEG gives each sample in 32 bits.
const MAX_BITS: u32 = 32;
/// About the side of a block. Decoding one takes 50 bytes a pixel.
const BLOCK_PIXELS: u32 = 1024;
/// A tile with a longer side than this is decoded in several blocks.
const MAX_WHOLE_TILE_PIXELS: u32 = 2048;
const NANOSECONDS_PER_BYTE: f64 = 60.0;
const END_OF_CODESTREAM: [u8; 2] = [0xff, 0xd9];

pub struct Jpeg2000Decoder {
    reader: Arc<dyn RangeReader>,
    codestream: Range<u64>,
    size: SizeSegment,
    layout: Layout,
    is_ycbcr: bool,
}

impl Jpeg2000Decoder {
    pub fn open(reader: &Arc<dyn RangeReader>, boxes: &Boxes) -> Result<Self> {
        let codestream = boxes.codestream.clone().ok_or(Error::Truncated)?;
        let size = SizeSegment::read(&**reader, &codestream)?;
        let bits = size.bits.min(MAX_BITS);
        let sample = if size.is_signed { Sample::signed(bits) } else { Sample::unsigned(bits) };
        let mut layout = Layout::new(size.width().into(), size.height().into(), size.bands.into(), sample, bits)?;
        if size.tile_count() > MAX_TILES || i32::try_from(size.right.max(size.bottom)).is_err() {
            return Err(Error::corrupt("its grid is larger than JPEG 2000 allows"));
        }
        capacity::check(&**reader, &codestream, &size)?;
        layout.block = (block_side(size.tile_width), block_side(size.tile_height));
        layout.lossy = true;
        layout.nanoseconds_per_byte = NANOSECONDS_PER_BYTE;
        let alpha =
            boxes.channels.iter().find(|channel| matches!(channel.role, Role::Alpha | Role::PremultipliedAlpha));
        layout.premultiplied = alpha.is_some_and(|channel| channel.role == Role::PremultipliedAlpha);
        layout.alpha = alpha.map(|channel| channel.band).filter(|band| *band < layout.bands);
        let is_ycbcr = boxes.is_ycbcr && layout.bands >= 3 && layout.sample == Sample::U8;
        Ok(Self { reader: Arc::clone(reader), codestream, size, layout, is_ycbcr })
    }

    fn open_codestream(&self) -> Result<Codestream> {
        if self.size.is_one_tile()
            && let Some(codestream) = idle::take(&self.reader)
        {
            return Ok(codestream);
        }
        Codestream::open(Arc::clone(&self.reader), self.codestream.clone())
    }

    fn diagnose(&self, error: Error) -> Error {
        trailer::truncated_if_missing(error, &*self.reader, self.codestream.end, &END_OF_CODESTREAM)
    }
}

/// A whole number of tiles, if they are small enough.
fn block_side(tile_side: u32) -> u32 {
    match tile_side {
        1..=MAX_WHOLE_TILE_PIXELS => BLOCK_PIXELS.next_multiple_of(tile_side),
        _ => BLOCK_PIXELS,
    }
}

impl Drop for Jpeg2000Decoder {
    fn drop(&mut self) {
        idle::close_all(&self.reader);
    }
}

impl Decoder for Jpeg2000Decoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<()> {
        let window = Rect { x: block.x + i64::from(self.size.left), y: block.y + i64::from(self.size.top), ..block };
        let mut codestream = self.open_codestream().map_err(|error| self.diagnose(error))?;
        let bands = codestream.decode(window).map_err(|error| self.diagnose(error))?;
        if bands.len() != self.layout.bands {
            return Err(Error::corrupt("its bands do not match its header"));
        }
        let mut bytes = match self.layout.sample.bytes() {
            1 => interleave::<1>(&bands, block, self.layout.bits),
            2 => interleave::<2>(&bands, block, self.layout.bits),
            _ => interleave::<4>(&bands, block, self.layout.bits),
        };
        if self.size.is_one_tile() {
            idle::keep(codestream);
        }
        if self.is_ycbcr {
            ycbcr::to_rgb(&mut bytes, self.layout.pixel_bytes());
        }
        let stride = block.width as usize * self.layout.pixel_bytes();
        sink(Slab { rect: block, bytes: &bytes, stride, present: None })
    }
}

/// Samples of `SIZE` bytes, pixel by pixel. A band at a lower resolution is enlarged by repeating its samples. One of
/// another depth, as alpha often is, is brought to so many `bits`.
fn interleave<const SIZE: usize>(bands: &[Band], block: Rect, bits: u32) -> Vec<u8> {
    let width = block.width as usize;
    let height = block.height as usize;
    let mut samples = vec![[0; SIZE]; block.area() * bands.len()];
    for (index, band) in bands.iter().enumerate().filter(|(_, band)| !band.values.is_empty()) {
        let band_columns: Vec<usize> = (0..width).map(|x| x * band.width / width).collect();
        let all_values = at_depth(band, bits);
        for (y, row) in samples.chunks_exact_mut(width * bands.len()).enumerate() {
            let band_row = y * band.height / height;
            let values = &all_values[band_row * band.width..][..band.width];
            for (pixel, column) in row.chunks_exact_mut(bands.len()).zip(&band_columns) {
                pixel[index].copy_from_slice(&values[*column].to_le_bytes()[..SIZE]);
            }
        }
    }
    samples.into_flattened()
}

/// The largest value of the band's own depth becomes the largest of the other.
fn at_depth<'a>(band: &Band<'a>, bits: u32) -> Cow<'a, [i32]> {
    let own_bits = band.bits.clamp(1, MAX_BITS);
    if own_bits == bits {
        return band.values.into();
    }
    let largest = |bits: u32| (1_i64 << bits) - 1;
    band.values.iter().map(|value| (i64::from(*value) * largest(bits) / largest(own_bits)) as i32).collect()
}
