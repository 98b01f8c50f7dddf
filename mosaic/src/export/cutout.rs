//! One view as a GeoTIFF in memory, for a reply.

use std::io::Cursor;

use terra_raster::{Coverage, Pixel, Raster};
use terra_warehouse::Snapshot;

use super::geotiff::{self, BlockCodec, CogWriter};
use crate::{Renderer, Result, Selection, Style, View};

impl Renderer {
    /// A view as a lossless GeoTIFF with no overviews; `None` if it has no imagery. Relief and values are floats, unless
    /// the style asks for colours.
    pub fn geotiff(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
        style: &Style,
        view: &View,
    ) -> Result<Option<Vec<u8>>> {
        let theme = selection.find(snapshot)?;
        let credit = selection.credit(theme);
        if let Some(codec) = geotiff::numbers(theme, style) {
            return self.in_memory(view, &credit, &self.values(snapshot, selection, view)?, &codec);
        }
        let layer = style.apply(selection, theme, || self.whole_range(snapshot, selection))?;
        self.in_memory(view, &credit, &self.styled_picture(snapshot, &layer, view)?, &geotiff::LOSSLESS)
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
