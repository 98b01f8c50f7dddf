//! PackBits: runs of bytes, each after a signed code. From 0 up, one more than that many bytes follow as they are.
//! From −1 down, the next byte is repeated one more than that many times.

use std::io::{self, Read};

/// A code that starts no run.
const PADDING: i8 = -128;

pub fn stream(packed: impl Read) -> impl Read {
    PackBitsStream { packed, run: Run::Literal, bytes_left: 0 }
}

struct PackBitsStream<R> {
    packed: R,
    run: Run,
    bytes_left: usize,
}

enum Run {
    Literal,
    Repeated(u8),
}

impl<R: Read> PackBitsStream<R> {
    fn next_byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.packed.read_exact(&mut byte)?;
        Ok(byte[0])
    }
}

impl<R: Read> Read for PackBitsStream<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.bytes_left == 0 {
            let code = self.next_byte()? as i8;
            if code != PADDING {
                self.run = if code >= 0 { Run::Literal } else { Run::Repeated(self.next_byte()?) };
                self.bytes_left = usize::from(code.unsigned_abs()) + 1;
            }
        }
        let count = self.bytes_left.min(out.len());
        match self.run {
            Run::Literal => self.packed.read_exact(&mut out[..count])?,
            Run::Repeated(byte) => out[..count].fill(byte),
        }
        self.bytes_left -= count;
        Ok(count)
    }
}
