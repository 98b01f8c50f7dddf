//! The name of a delivery, an upload or a job.

use std::fmt;
use std::str::FromStr;

use crate::reply::{ApiError, Result};

const LETTERS: usize = 16;

/// Random lower-case letters. So it is safe in a path, and tells nothing of how many others there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id([u8; LETTERS]);

impl Id {
    pub(super) fn random() -> Result<Self> {
        let mut bytes = [0; LETTERS];
        getrandom::fill(&mut bytes).map_err(ApiError::internal)?;
        Ok(Self(bytes.map(|byte| b'a' + byte % 26)))
    }
}

impl FromStr for Id {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match <[u8; LETTERS]>::try_from(text.as_bytes()) {
            Ok(letters) if letters.iter().all(u8::is_ascii_lowercase) => Ok(Self(letters)),
            _ => Err("expected an id of 16 letters"),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

terra_grid::serde_as_text!(Id);
