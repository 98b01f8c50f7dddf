//! A long list of small integers as a recipe stores it: Base64 of Zstandard of a Postcard list.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::report::Rejection;

const ZSTD_LEVEL: i32 = 9;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedNumbers(String);

impl PackedNumbers {
    pub fn of(numbers: &[i32]) -> Result<Self, Rejection> {
        let bytes = postcard::to_stdvec(numbers).map_err(terra_reader::Error::corrupt)?;
        let compressed = zstd::bulk::compress(&bytes, ZSTD_LEVEL).map_err(terra_reader::Error::corrupt)?;
        Ok(Self(BASE64_STANDARD.encode(compressed)))
    }

    /// `None` if the text is damaged.
    pub fn unpack(&self) -> Option<Vec<i32>> {
        let bytes = zstd::decode_all(&BASE64_STANDARD.decode(&self.0).ok()?[..]).ok()?;
        postcard::from_bytes(&bytes).ok()
    }
}
