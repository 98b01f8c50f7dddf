//! Walking through JSON that is too large to hold. `serde_json` finds where each value ends.

use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, Result};

const MIN_READ_BYTES: usize = 1 << 20;
/// A continent's coast at full detail is about a third of this.
const MAX_VALUE_BYTES: usize = 256 << 20;
/// It comes before each feature of a GeoJSON text sequence.
const RECORD_SEPARATOR: u8 = 0x1e;

pub struct JsonStream<R> {
    reader: R,
    window: Vec<u8>,
    /// Of what has not been taken from the window.
    start: usize,
}

impl<R: Read> JsonStream<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, window: Vec::new(), start: 0 }
    }

    /// The next byte that is not a space. `None` at the end.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.window.get(self.start).copied() {
                Some(byte) if byte.is_ascii_whitespace() || byte == RECORD_SEPARATOR => self.start += 1,
                Some(byte) => return Ok(Some(byte)),
                None if self.read_more()? => {}
                None => return Ok(None),
            }
        }
    }

    /// Takes this mark if it comes next, and says whether it did.
    pub fn take(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.start += usize::from(is_next);
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        match self.peek()? {
            None => Err(Error::Truncated),
            Some(_) if self.take(mark)? => Ok(()),
            Some(_) => Err(Error::NotGeoJson(format!("a `{}` is missing", char::from(mark)))),
        }
    }

    /// Takes the next value with its text, in one scan. If it is no `T`, or has not all been read yet, it is left.
    pub fn parsed<'a, T: Deserialize<'a>>(&'a mut self) -> Option<(T, &'a [u8])> {
        let rest = &self.window[self.start..];
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        let value = values.next()?.ok()?;
        self.start += values.byte_offset();
        Some((value, &rest[..values.byte_offset()]))
    }

    /// The text of the next value.
    pub fn value(&mut self) -> Result<&[u8]> {
        self.peek()?;
        let length = loop {
            let rest = &self.window[self.start..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            match values.next() {
                // One that reaches the window's end may be the first digits of a number.
                Some(Ok(_)) if values.byte_offset() < rest.len() => break values.byte_offset(),
                Some(Err(cause)) if !cause.is_eof() && !ends_within_number(rest, &cause) => {
                    return Err(Error::NotGeoJson(without_position(&cause)));
                }
                _ if self.read_more()? => {}
                _ => return Err(Error::Truncated),
            }
        };
        self.start += length;
        Ok(&self.window[self.start - length..self.start])
    }

    /// Doubles what is in the window, so that a long value is scanned only a few times. False at the end.
    fn read_more(&mut self) -> Result<bool> {
        self.window.drain(..self.start);
        self.start = 0;
        if self.window.len() >= MAX_VALUE_BYTES {
            return Err(Error::PastLimit(format!("a feature may take {} MiB", MAX_VALUE_BYTES >> 20)));
        }
        let wanted = self.window.len().max(MIN_READ_BYTES);
        Ok(self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.window)? > 0)
    }
}

/// The library calls a number invalid if the text stops at its sign, point or exponent.
fn ends_within_number(text: &[u8], cause: &serde_json::Error) -> bool {
    text.last().is_some_and(|last| b"-+.eE".contains(last)) && cause.to_string().starts_with("invalid number")
}

/// The library counts lines from the start of the value, which would mislead.
pub fn without_position(cause: &serde_json::Error) -> String {
    let text = cause.to_string();
    text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause).to_owned()
}
