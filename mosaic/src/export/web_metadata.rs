//! What MBTiles and PMTiles both say about their tiles.

use terra_grid::{Crs, Extent, Transform};

use super::pyramid::Pyramid;
use super::{Exported, Job};
use crate::Result;

pub struct WebMetadata {
    pub name: String,
    /// As HTML, which is how web maps show it.
    pub attribution: String,
    /// In degrees. Neither format can say that an area crosses 180°, so such an area spans every longitude.
    pub bounds: Extent,
    pub centre: [f64; 2],
    /// A zoom at which the area about fills a screen.
    pub centre_zoom: u8,
    pub min_zoom: u8,
    pub max_zoom: u8,
}

impl WebMetadata {
    pub fn of(job: &Job, pyramid: &Pyramid, exported: &Exported) -> Result<Self> {
        let to_earth = Transform::between(&pyramid.crs, &Crs::wgs84())?;
        let mut corners: Vec<_> = pyramid.areas.iter().flat_map(|area| area.outline(1)).collect();
        to_earth.apply(&mut corners);
        let view = &job.view;
        let centre = view.lon_lat(f64::from(view.width) / 2.0, f64::from(view.height) / 2.0)?;
        let nothing = || crate::Error::NothingThere(job.export.selection.clone());
        let (max_zoom, min_zoom) = (pyramid.finest_zoom, pyramid.finest_zoom + 1 - exported.levels as u8);
        let screens = exported.width.max(exported.height).div_ceil(1024).next_power_of_two();
        Ok(Self {
            name: job.export.selection.to_string(),
            attribution: quick_xml::escape::partial_escape(&job.credit).into_owned(),
            bounds: Extent::around(corners).ok_or_else(nothing)?,
            centre: centre.ok_or_else(nothing)?,
            centre_zoom: max_zoom.saturating_sub(screens.ilog2() as u8).max(min_zoom),
            min_zoom,
            max_zoom,
        })
    }
}
