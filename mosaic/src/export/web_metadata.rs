//! What MBTiles and PMTiles both say about their tiles.

use terra_grid::{Crs, Extent, Transform};

use super::exporter::{Exported, Exporter};
use super::pyramid::ExportPyramid;
use crate::Result;

/// The other type, `baselayer`, would promise that the tiles cover the world.
pub const LAYER_TYPE: &str = "overlay";
/// A map opens at the zoom where the area is at most this many pixels across.
const SCREEN_PIXELS: u64 = 1024;

pub struct WebMetadata {
    pub name: String,
    /// As HTML, which is how web maps show it.
    pub attribution: String,
    /// In degrees. Neither format can say that an area crosses 180°, so such an area spans every longitude.
    pub bounds: Extent,
    pub centre: [f64; 2],
    max_zoom: u8,
}

pub struct Zooms {
    pub min: u8,
    pub max: u8,
    /// At which the area about fills a screen.
    pub centre: u8,
}

impl WebMetadata {
    pub fn of(exporter: &Exporter, pyramid: &ExportPyramid) -> Result<Self> {
        let selection = &exporter.export.selection;
        let mut corners: Vec<_> = pyramid.areas.iter().flat_map(|area| area.outline(1)).collect();
        Transform::between(pyramid.set.crs(), &Crs::wgs84())?.apply(&mut corners);
        let view = &exporter.view;
        let centre = view.lon_lat(f64::from(view.width) / 2.0, f64::from(view.height) / 2.0)?;
        Ok(Self {
            name: selection.to_string(),
            attribution: quick_xml::escape::partial_escape(&exporter.credit).into_owned(),
            bounds: Extent::around(corners).ok_or_else(|| selection.nothing_there())?,
            centre: centre.ok_or_else(|| selection.nothing_there())?,
            max_zoom: pyramid.finest_zoom,
        })
    }

    /// The coarsest zoom that has imagery is known only once the tiles are written.
    pub fn zooms(&self, exported: &Exported) -> Zooms {
        let max = self.max_zoom;
        let min = max + 1 - exported.levels as u8;
        let screens_across = exported.width.max(exported.height).div_ceil(SCREEN_PIXELS);
        let zooms_out = screens_across.next_power_of_two().ilog2() as u8;
        Zooms { min, max, centre: max.saturating_sub(zooms_out).max(min) }
    }
}
