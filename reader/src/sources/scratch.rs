//! Temporary files.

use std::fs::File;
use std::path::PathBuf;

use crate::{Error, Result};

/// Where temporary files go.
#[derive(Clone, Debug)]
pub struct Scratch {
    folder: PathBuf,
}

impl Scratch {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// A file with no name, so its room is freed when it is closed or the process dies.
    pub fn file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.folder).map_err(Error::scratch)
    }
}
