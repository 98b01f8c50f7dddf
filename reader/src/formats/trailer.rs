//! Tells a truncated file from a corrupt one, for the codec libraries that do not.

use crate::{Error, RangeReader};

/// Data that failed to decode, and does not have its format's `trailer` just before `end`, was cut short.
pub fn truncated_if_missing(error: Error, reader: &dyn RangeReader, end: u64, trailer: &[u8]) -> Error {
    if !matches!(error, Error::Corrupt(_)) {
        return error;
    }
    let length = trailer.len() as u64;
    match reader.read_at(end.saturating_sub(length), length) {
        Ok(ending) if ending != trailer => Error::Truncated,
        _ => error,
    }
}
