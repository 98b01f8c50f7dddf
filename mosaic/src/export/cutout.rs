//! One view as a GeoTIFF in memory, for a reply.

use std::io::Cursor;

use terra_grid::Kind;
use terra_raster::{Coverage, Pixel, Raster};
use terra_warehouse::Snapshot;

use super::geotiff::{self, BlockCodec, CogWriter};
use crate::{Renderer, Result, Selection, View};

impl Renderer {
    /// A view as a lossless GeoTIFF with no overviews, of floats for relief and values; `None` if it has no imagery.
    pub fn geotiff(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<Vec<u8>>> {
        let theme = selection.find(snapshot)?;
        let credit = selection.credit(theme);
        let codec = match theme.theme.kind {
            Kind::Relief => geotiff::HEIGHTS,
            Kind::Values => geotiff::values(theme.measure.as_ref()),
            Kind::Photo | Kind::Topo => {
                return self.in_memory(view, &credit, &self.picture(snapshot, selection, view)?, &geotiff::LOSSLESS);
            }
        };
        self.in_memory(view, &credit, &self.values(snapshot, selection, view)?, &codec)
    }

    fn in_memory<P: Pixel>(
        &self,
        view: &View,
        credit: &str,
        raster: &Raster<P>,
        codec: &BlockCodec<P>,
    ) -> Result<Option<Vec<u8>>> {
        if raster.coverage() == Coverage::Empty {
            return Ok(None);
        }
        let mut writer = CogWriter::new(Cursor::new(Vec::new()), std::slice::from_ref(view), credit, codec)?;
        for (index, rect) in geotiff::blocks(view).enumerate() {
            self.check_cancelled()?;
            writer.put(0, index, &codec.encode(&raster.crop(rect))?)?;
        }
        Ok(Some(writer.finish()?.into_inner()))
    }
}
