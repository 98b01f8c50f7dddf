//! A selection as one file for other software. Memory does not grow with the pixels, and every core draws them.
//!
//! A GeoTIFF is written by `cog`. The other three formats hold the same kind of `pyramid`, each in its own container.

mod cog;
mod cutout;
mod exporter;
pub(crate) mod geopackage;
mod geotiff;
mod mbtiles;
mod options;
mod pmtiles;
mod pyramid;
pub(crate) mod sqlite;
mod web_metadata;

use std::fs::File;
use std::path::Path;

use terra_warehouse::Snapshot;

pub use exporter::Exported;
use exporter::Exporter;
pub use options::{Export, ExportEncoding, ExportFormat};

use crate::Result;

impl Export {
    /// Fills the file at `path`, which exists and is empty. `progress` hears how many tiles are done, of how many.
    pub fn write(&self, snapshot: &Snapshot, path: &Path, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Exported> {
        let exporter = Exporter::new(self, snapshot, progress)?;
        let open = || File::options().write(true).open(path);
        let exported = match self.format {
            ExportFormat::Cog => cog::write(&exporter, open()?)?,
            ExportFormat::GeoPackage => geopackage::write(&exporter, path)?,
            ExportFormat::MbTiles => mbtiles::write(&exporter, path)?,
            ExportFormat::PmTiles => pmtiles::write(&exporter, open()?)?,
        };
        if exported.tiles == 0 {
            return Err(self.selection.nothing_there());
        }
        Ok(exported)
    }
}
