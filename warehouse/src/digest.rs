//! The hash by which files are named and checked.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;

use crate::Error;

/// The 128-bit XXH3 hash of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u128);

impl Digest {
    pub(crate) const HEX_DIGITS: usize = 32;

    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes))
    }

    /// A fresh id. The standard library seeds its hashers from the operating system.
    pub(crate) fn random() -> Self {
        let random_half = || u128::from(RandomState::new().hash_one(jiff::Timestamp::now()));
        Self((random_half() << 64) | random_half())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match u128::from_str_radix(text, 16) {
            Ok(digest) if text.len() == Self::HEX_DIGITS => Ok(Self(digest)),
            _ => Err(Error::invalid(text, "a hash of 32 hex digits")),
        }
    }
}

terra_grid::serde_as_text!(Digest);
