//! The line that says what a site is.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// Room for a few sentences.
const MAX_CHARACTERS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct About(String);

/// Line breaks and runs of spaces, which pasted text often has, become one space.
impl FromStr for About {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.is_empty() || line.chars().count() > MAX_CHARACTERS || line.contains(char::is_control) {
            return Err(Error::invalid(text, "a line of up to 500 characters"));
        }
        Ok(Self(line))
    }
}

impl fmt::Display for About {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

terra_grid::serde_as_text!(About);
