//! The form of a small record that is replaced in place: its hash and its JSON on one line, twice over, so that a
//! flipped bit costs nothing.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{check_format, to_json};
use crate::{Digest, Result};

pub fn encode(record: &impl Serialize) -> Vec<u8> {
    let json = to_json(record);
    format!("{} {json}\n", Digest::of(json.as_bytes())).repeat(2).into_bytes()
}

/// `None` if both lines are damaged.
pub fn decode<T: DeserializeOwned>(location: &str, file: &[u8]) -> Result<Option<T>> {
    // The halves survive a damaged line break, and the lines survive a change in the file's length.
    let (first_half, second_half) = file.split_at(file.len() / 2);
    let mut candidates = [first_half, second_half].into_iter().chain(file.split(|&byte| byte == b'\n'));
    let Some(json) = candidates.find_map(intact_json) else { return Ok(None) };
    check_format(location, json.as_bytes())?;
    Ok(serde_json::from_str(json).ok())
}

/// The record on a line, if it matches the hash before it.
fn intact_json(line: &[u8]) -> Option<&str> {
    let (hash, json) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
    let hash: Digest = hash.parse().ok()?;
    (hash == Digest::of(json.as_bytes())).then_some(json)
}
