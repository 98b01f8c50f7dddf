//! Compressed chunks as streams, for the schemes whose libraries do not offer one.

use std::io::{self, BufRead, Read};

use weezl::{BitOrder, LzwStatus};

use crate::Fault;

pub fn lzw_decoder() -> weezl::decode::Decoder {
    weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8).with_yield_on_full_buffer(true).build()
}

pub struct Lzw<R, D> {
    pub packed: R,
    pub decoder: D,
}

impl<R: BufRead, D: std::borrow::BorrowMut<weezl::decode::Decoder>> Read for Lzw<R, D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.borrow_mut().decode_bytes(self.packed.fill_buf()?, out);
            self.packed.consume(step.consumed_in);
            let status =
                step.status.map_err(|_| io::Error::other(Fault::corrupt("a strip or tile is not valid LZW data")))?;
            if step.consumed_out > 0 || !matches!(status, LzwStatus::Ok) {
                return Ok(step.consumed_out);
            }
        }
    }
}

/// Reads on past the last byte, which is when a Deflate stream compares its checksum.
pub struct Checked<R> {
    pub stream: R,
    pub left: usize,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(out)?;
        self.left = self.left.saturating_sub(count);
        if self.left == 0 {
            io::copy(&mut (&mut self.stream).take(1), &mut io::sink())?;
        }
        Ok(count)
    }
}

pub struct PackBits<R> {
    packed: R,
    /// How many bytes of the current run are left, and the byte that it repeats, if it does.
    run: (usize, Option<u8>),
}

impl<R: Read> PackBits<R> {
    pub fn new(packed: R) -> Self {
        Self { packed, run: (0, None) }
    }

    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.packed.read_exact(&mut byte).map(|()| byte[0])
    }
}

impl<R: Read> Read for PackBits<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.run.0 == 0 {
            self.run = match self.byte()? {
                code @ ..128 => (usize::from(code) + 1, None),
                128 => (0, None),
                code => (257 - usize::from(code), Some(self.byte()?)),
            };
        }
        let count = self.run.0.min(out.len());
        match self.run.1 {
            Some(byte) => out[..count].fill(byte),
            None => self.packed.read_exact(&mut out[..count])?,
        }
        self.run.0 -= count;
        Ok(count)
    }
}
