//! What reading needs besides the files themselves: room for temporary files, the zips that are open, and GDAL.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::open_zips::OpenZips;
use crate::gdal::Converter;
use crate::{Error, Result};

/// Clones share their open zips.
#[derive(Clone)]
pub struct Scratch {
    /// Where temporary files go.
    pub(crate) folder: PathBuf,
    pub(super) zips: Arc<OpenZips>,
    pub(crate) converter: Option<Arc<Converter>>,
}

impl Scratch {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, zips: Arc::new(OpenZips::new()), converter: None }
    }

    /// Without one, the files that need GDAL are refused.
    pub fn with_converter(&self, converter: Option<Converter>) -> Self {
        Self { converter: converter.map(Arc::new), ..self.clone() }
    }

    /// A file with no name, so its room is freed when it is closed or the process dies.
    pub fn file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.folder).map_err(Error::scratch)
    }
}
