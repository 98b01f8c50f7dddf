//! Where a warehouse is, as the user names it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::layout::Folder;
use crate::storage::disk::RealDisk;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location(PathBuf);

impl Location {
    /// The folder, unless the warehouse is in a bucket.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.0)
    }

    /// How many more bytes every mirror could take, whether or not the warehouse has been made yet.
    /// Mirrors that share a disk share its space. `None` where there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        self.folder().ok()?.free_bytes()
    }

    pub(crate) fn folder(&self) -> Result<Folder> {
        Ok(Folder { disk: Arc::new(RealDisk), root: std::path::absolute(&self.0).map_err(Error::io(&self.0))? })
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self(path.to_owned())
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.is_empty() || text.contains("://") {
            return Err(Error::Invalid { text: text.to_owned(), expected: "a folder" });
        }
        Ok(Self(text.into()))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
