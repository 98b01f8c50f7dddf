//! A path in a scene's record.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde::{Deserialize, Serialize};
use terra_reader::Source;

/// JSON has only text, and a path need not be UTF-8.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl StoredPath {
    pub fn of(source: &Source) -> Self {
        let path = source.path().as_os_str();
        path.to_str().map_or_else(|| Self::Bytes(path.as_bytes().to_vec()), |text| Self::Text(text.to_owned()))
    }

    pub fn source(&self) -> Source {
        match self {
            Self::Text(text) => Source::at(text.as_ref()),
            Self::Bytes(bytes) => Source::at(OsStr::from_bytes(bytes).as_ref()),
        }
    }
}
