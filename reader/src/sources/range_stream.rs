//! A [`RangeReader`] as a stream, for the codec libraries that want one.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::{Deref, Range};

use super::range_reader::RangeReader;

/// libjpeg-turbo leaves its fast path for the last few kilobytes of each buffer, so this is many times that.
const BUFFER_BYTES: u64 = 256 << 10;

/// Positions are those of the whole file. A failed read carries the reader's [`crate::Error`] inside its `io::Error`.
pub struct RangeStream<R> {
    reader: R,
    position: u64,
    end: u64,
}

impl<R: Deref<Target: RangeReader>> RangeStream<R> {
    pub fn unbuffered(reader: R) -> Self {
        let end = reader.size();
        Self { reader, position: 0, end }
    }

    pub fn reader(&self) -> &R {
        &self.reader
    }
}

impl<'a> RangeStream<&'a dyn RangeReader> {
    pub fn buffered(reader: &'a dyn RangeReader, range: Range<u64>) -> BufReader<Self> {
        let end = range.end.min(reader.size());
        let capacity = end.saturating_sub(range.start).min(BUFFER_BYTES);
        BufReader::with_capacity(capacity as usize, Self { reader, position: range.start, end })
    }

    pub fn whole(reader: &'a dyn RangeReader) -> BufReader<Self> {
        Self::buffered(reader, 0..reader.size())
    }
}

impl<R: Deref<Target: RangeReader>> Read for RangeStream<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = out.len().min(self.end.saturating_sub(self.position) as usize);
        if count > 0 {
            self.reader.read_into(self.position, &mut out[..count]).map_err(io::Error::other)?;
            self.position += count as u64;
        }
        Ok(count)
    }
}

impl<R> Seek for RangeStream<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(step) => self.end.saturating_add_signed(step),
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
        };
        Ok(self.position)
    }
}
