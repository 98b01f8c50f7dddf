//! TIFF's variant of LZW, through `weezl`.

use std::borrow::BorrowMut;
use std::cell::RefCell;
use std::io::{self, BufRead, Read};

use weezl::decode::{Configuration, Decoder};
use weezl::{BitOrder, LzwStatus};

use super::chunk_shape::fill_from;
use crate::Result;

const SYMBOL_BITS: u8 = 8;

thread_local! {
    /// Its tables are large beside a small chunk, so they are used again.
    static DECODER: RefCell<Decoder> = RefCell::new(new_decoder());
}

pub fn decode(packed: &[u8], out: &mut [u8]) -> Result<()> {
    DECODER.with_borrow_mut(|decoder| {
        decoder.reset();
        fill_from(LzwStream { packed, decoder }, out)
    })
}

pub fn stream(packed: impl BufRead) -> impl Read {
    LzwStream { packed, decoder: new_decoder() }
}

fn new_decoder() -> Decoder {
    Configuration::with_tiff_size_switch(BitOrder::Msb, SYMBOL_BITS).with_yield_on_full_buffer(true).build()
}

struct LzwStream<R, D> {
    packed: R,
    decoder: D,
}

impl<R: BufRead, D: BorrowMut<Decoder>> Read for LzwStream<R, D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.borrow_mut().decode_bytes(self.packed.fill_buf()?, out);
            self.packed.consume(step.consumed_in);
            let status = step.status.map_err(|_| io::Error::other("a strip or tile is not valid LZW data"))?;
            if step.consumed_out > 0 || !matches!(status, LzwStatus::Ok) {
                return Ok(step.consumed_out);
            }
        }
    }
}
