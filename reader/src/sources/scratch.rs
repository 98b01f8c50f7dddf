//! What reading needs besides the files themselves: room for temporary files, and the zips that are open.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::open_zips::OpenZips;
use crate::{Error, Result};

/// Clones share their open zips.
#[derive(Clone)]
pub struct Scratch {
    /// Where temporary files go.
    folder: PathBuf,
    pub(super) zips: Arc<OpenZips>,
}

impl Scratch {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, zips: Arc::new(OpenZips::new()) }
    }

    /// A file with no name, so its room is freed when it is closed or the process dies.
    pub fn file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.folder).map_err(Error::scratch)
    }
}
