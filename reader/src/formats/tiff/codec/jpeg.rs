//! JPEG in TIFF. Each chunk is a JPEG, less the tables that the directory holds for all of them.

use std::io::{self, BufRead, Read};

use terra_raster::jpeg::Decoder;
use tiff::tags::{PhotometricInterpretation as Photometric, Tag};

use super::chunk_shape::{ChunkShape, wrong_size};
use crate::formats::jpeg_stream;
use crate::formats::tiff::directory::Directory;
use crate::{Error, Result};

const START_OF_IMAGE: [u8; 2] = [0xff, 0xd8];
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
/// All of an Adobe segment but its last byte, which is 1 if the bands are YCbCr and 0 if they are to be left alone.
const ADOBE_SEGMENT: &[u8] = b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0";

/// Goes in place of each chunk's first marker, to make it a whole JPEG.
pub struct SharedHeader(Vec<u8>);

impl SharedHeader {
    pub fn read(directory: &Directory, photometric: Photometric) -> Result<Self> {
        // The TIFF's own tag decides whether the bands are YCbCr. The Adobe segment passes that on to the decoder.
        let mut header = [&START_OF_IMAGE, ADOBE_SEGMENT].concat();
        header.push(u8::from(photometric == Photometric::YCbCr));
        let tables = directory.bytes(Tag::JPEGTables)?;
        if let Some(tables) = tables.strip_prefix(&START_OF_IMAGE).and_then(|rest| rest.strip_suffix(&END_OF_IMAGE)) {
            header.extend(tables);
        }
        Ok(Self(header))
    }

    /// The rows of a chunk that is `length` bytes long.
    pub fn stream(&self, mut packed: impl BufRead, length: u64, shape: ChunkShape) -> Result<impl Read> {
        if !packed.fill_buf()?.starts_with(&START_OF_IMAGE) {
            return Err(Error::corrupt("a strip or tile is not JPEG data"));
        }
        packed.consume(START_OF_IMAGE.len());
        let decoder = jpeg_stream::open(self.0.as_slice().chain(packed), length)?;
        let header = decoder.header();
        let has_same_rows = header.width as usize == shape.width && header.row_bytes() == shape.row_bytes;
        // The last strip may be padded to full height.
        if !has_same_rows || (header.height as usize) < shape.rows {
            return Err(wrong_size());
        }
        Ok(WholeRows(decoder))
    }
}

/// Each read must be for a whole number of the rows that are left.
struct WholeRows<R>(Decoder<R>);

impl<R: BufRead> Read for WholeRows<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read_rows(out).map_err(|cause| io::Error::other(Error::from(cause)))?;
        Ok(out.len())
    }
}
