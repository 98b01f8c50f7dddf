//! Ends a GeoJSON file at a feature that is too large to hold, because the parser keeps each whole in memory.

use std::{
    cell::Cell,
    io::{self, Read},
};

use crate::limits::MAX_ROW_BYTES;

/// Counts the bytes that are read for one feature, or for whatever lies between two.
#[derive(Default)]
pub struct FeatureLimit {
    bytes_read: Cell<usize>,
}

impl FeatureLimit {
    /// The input, failing once the limit is passed.
    pub fn on<'a>(&'a self, input: &'a mut dyn Read) -> impl Read + 'a {
        LimitedInput { input, limit: self }
    }

    pub fn start_next_feature(&self) {
        self.bytes_read.set(0);
    }

    pub fn is_passed(&self) -> bool {
        self.bytes_read.get() > MAX_ROW_BYTES
    }
}

struct LimitedInput<'a> {
    input: &'a mut dyn Read,
    limit: &'a FeatureLimit,
}

impl Read for LimitedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.limit.is_passed() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let count = self.input.read(buffer)?;
        self.limit.bytes_read.update(|bytes| bytes + count);
        Ok(count)
    }
}
