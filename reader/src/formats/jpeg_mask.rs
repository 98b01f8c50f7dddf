//! The mask that GDAL appends to a JPEG file.
//!
//! After the JPEG's last marker comes a zlib stream with a bit for each pixel, set where there is data. Its rows are
//! not padded to whole bytes. The file's last four bytes give the length of the JPEG, little-endian.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;
use terra_raster::Rect;

use crate::pixels::slabs;
use crate::sources::RangeStream;
use crate::{Decoder, Error, Layout, RangeReader, Result, SLAB_ROWS, Sample, Sink, Slab};

const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const LENGTH_BYTES: u64 = 4;
/// Deflate with a window of 32 KiB.
const ZLIB_FIRST_BYTE: u8 = 0x78;
/// How far from the end of a file the start of a broken mask is looked for. Real masks take a few hundred kilobytes.
const MAX_SEARCHED_BYTES: u64 = 16 << 20;
/// The wrong bit order makes three edges of most real ones. The unusual order must leave under this fraction of them.
const MAX_UNUSUAL_ORDER_EDGES: f64 = 0.75;

struct MaskDecoder {
    reader: Arc<dyn RangeReader>,
    stream: Range<u64>,
    layout: Layout,
}

/// Which bit of a byte is its first pixel. The file does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BitOrder {
    /// As GDAL writes by default.
    LowestFirst,
    HighestFirst,
}

/// The mask of a JPEG with this layout, if it has one.
pub fn open(reader: &Arc<dyn RangeReader>, picture: &Layout) -> Result<Option<Box<dyn Decoder>>> {
    let Some(stream) = find_stream(&**reader)? else {
        return if ends_within_mask(&**reader, picture)? { Err(Error::Truncated) } else { Ok(None) };
    };
    let layout = Layout::new(picture.width.into(), picture.height.into(), 1, Sample::U8, 1)?;
    Ok(Some(Box::new(MaskDecoder { reader: Arc::clone(reader), stream, layout })))
}

fn find_stream(reader: &dyn RangeReader) -> Result<Option<Range<u64>>> {
    let end = reader.size().saturating_sub(LENGTH_BYTES);
    let mut length = [0; LENGTH_BYTES as usize];
    reader.read_into(end, &mut length)?;
    let start = u64::from(u32::from_le_bytes(length));
    let marker_bytes = END_OF_IMAGE.len() as u64;
    let follows_jpeg =
        (marker_bytes..end).contains(&start) && reader.read_at(start - marker_bytes, marker_bytes)? == END_OF_IMAGE;
    Ok(follows_jpeg.then_some(start..end))
}

/// Whether the JPEG is followed by the start of a mask. Such a file would otherwise load, and show what the mask hid.
fn ends_within_mask(reader: &dyn RangeReader, picture: &Layout) -> Result<bool> {
    let last_bytes = |count: u64| reader.read_at(reader.size().saturating_sub(count), count.min(reader.size()));
    if last_bytes(END_OF_IMAGE.len() as u64)? == END_OF_IMAGE {
        return Ok(false);
    }
    let tail = last_bytes(MAX_SEARCHED_BYTES)?;
    let [first, second] = END_OF_IMAGE;
    let Some(marker_at) = tail.array_windows().position(|bytes| *bytes == [first, second, ZLIB_FIRST_BYTE]) else {
        return Ok(false);
    };
    // Cameras append other things, in which those three bytes may turn up by chance. They do not unpack.
    let mask_bytes = u64::from(picture.height) * u64::from(picture.width.div_ceil(u8::BITS));
    let mut unpacked = ZlibDecoder::new(&tail[marker_at + END_OF_IMAGE.len()..]).take(mask_bytes);
    Ok(io::copy(&mut unpacked, &mut io::sink()).map_or_else(|error| error.kind() == ErrorKind::UnexpectedEof, |_| true))
}

impl MaskDecoder {
    /// Hands over the bits of each slab. A whole slab fills whole bytes, because its rows are a multiple of eight.
    fn for_each_slab(&self, mut take: impl FnMut(Rect, &[u8]) -> Result<()>) -> Result<()> {
        let unreadable = |error| match Error::from_codec(error) {
            Error::Corrupt(_) | Error::Truncated => Error::corrupt("its mask cannot be unpacked"),
            other => other,
        };
        let mut unpacked = ZlibDecoder::new(RangeStream::buffered(&*self.reader, self.stream.clone()));
        let mut bits = Vec::new();
        for rect in slabs(self.layout.rect(), SLAB_ROWS) {
            bits.resize(rect.area().div_ceil(8), 0);
            unpacked.read_exact(&mut bits).map_err(unreadable)?;
            take(rect, &bits)?;
        }
        // The checksum comes after the spare bytes, of which there is at most one a row.
        let mut spare = unpacked.take(u64::from(self.layout.height) + 1);
        io::copy(&mut spare, &mut io::sink()).map_err(unreadable)?;
        Ok(())
    }

    /// The order that gives the mask plainly fewer edges.
    fn bit_order(&self) -> Result<BitOrder> {
        let mut lowest_first_edges = 0;
        let mut highest_first_edges = 0;
        self.for_each_slab(|_, bits| {
            for &[byte, next] in bits.array_windows() {
                let within_byte = u64::from(((byte ^ byte >> 1) & 0x7f).count_ones());
                lowest_first_edges += within_byte + u64::from(byte >> 7 != next & 1);
                highest_first_edges += within_byte + u64::from(byte & 1 != next >> 7);
            }
            Ok(())
        })?;
        let is_unusual = (highest_first_edges as f64) < MAX_UNUSUAL_ORDER_EDGES * lowest_first_edges as f64;
        Ok(if is_unusual { BitOrder::HighestFirst } else { BitOrder::LowestFirst })
    }
}

impl Decoder for MaskDecoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _whole: Rect, sink: &mut Sink) -> Result<()> {
        let order = self.bit_order()?;
        let pixels_of = |byte: &u8| {
            let lowest_first = if order == BitOrder::LowestFirst { *byte } else { byte.reverse_bits() };
            [0, 1, 2, 3, 4, 5, 6, 7].map(|bit| lowest_first >> bit & 1)
        };
        self.for_each_slab(|rect, bits| {
            let pixels: Vec<[u8; 8]> = bits.iter().map(pixels_of).collect();
            let bytes = &pixels.as_flattened()[..rect.area()];
            sink(Slab { rect, bytes, stride: rect.width as usize, present: None })
        })
    }
}
