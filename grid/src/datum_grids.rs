//! The grid files that make a datum shift exact.

use std::path::Path;
use std::sync::Arc;

/// A folder of datum grids in formats that PROJ reads, such as NTv2. The default is no grids. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DatumGrids {
    folder: Option<Arc<Path>>,
}

impl DatumGrids {
    /// Fill the folder first: PROJ remembers which files it did not find there.
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.into()) }
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }
}
