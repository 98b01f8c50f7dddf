//! A theme, or one vintage of it, that a request may see. Every method answers about that layer alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use geo::MultiPolygon;
use terra_grid::{Bounds, Kind, Scale, ThemeName, TileKey, Zone};
use terra_mosaic::{Framing, Selection, View};
use terra_warehouse::{Scene, SceneQuery, Snapshot, ThemeSummary, VintageSummary};

use super::context::RequestContext;
use super::state::areas::ImageryArea;
use crate::reply::Result;

const CENTIMETRES_PER_METRE: f64 = 100.0;

#[derive(Clone)]
pub struct VisibleLayer {
    context: RequestContext,
    /// The theme's place among the commit's.
    index: usize,
    selection: Selection,
}

/// The imagery that one vintage has in one UTM zone.
#[derive(Clone, Copy)]
pub struct ZoneCoverage {
    pub zone: Zone,
    pub bounds: Bounds,
    pub finest_scale: Scale,
}

/// What the catalog's summary says. None of this blocks.
impl VisibleLayer {
    pub(super) fn new(context: RequestContext, index: usize, selection: Selection) -> Self {
        Self { context, index, selection }
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        &self.context.commit().snapshot
    }

    /// Displays as the layer's name in URLs.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    pub fn theme_name(&self) -> &ThemeName {
        &self.selection.theme
    }

    /// The whole theme's, whichever vintage this is.
    pub fn theme_summary(&self) -> &ThemeSummary {
        &self.snapshot().themes()[self.index]
    }

    pub fn kind(&self) -> Kind {
        self.theme_summary().theme.kind
    }

    pub fn is_private(&self) -> bool {
        self.theme_summary().theme.private
    }

    /// Oldest first.
    pub fn vintages(&self) -> impl DoubleEndedIterator<Item = &VintageSummary> {
        let wanted = self.selection.vintage;
        let all = self.theme_summary().vintages.iter();
        all.filter(move |summary| wanted.is_none_or(|wanted| wanted == summary.vintage))
    }

    /// One of [`Self::vintages`] as a layer of its own.
    pub fn only(&self, vintage: &VintageSummary) -> Self {
        let selection = Selection { theme: self.theme_name().clone(), vintage: Some(vintage.vintage) };
        Self::new(self.context.clone(), self.index, selection)
    }

    pub fn bounds(&self) -> Bounds {
        let each = self.vintages().map(|vintage| vintage.bounds);
        each.reduce(|a, b| a.union(&b)).unwrap_or(self.theme_summary().bounds)
    }

    /// Each zone of each vintage.
    pub fn zone_coverage(&self) -> impl Iterator<Item = ZoneCoverage> {
        self.vintages().flat_map(|vintage| &vintage.zones).filter_map(|summary| {
            let finest_scale = *summary.native_scales.iter().min()?;
            Some(ZoneCoverage { zone: summary.zone, bounds: summary.bounds, finest_scale })
        })
    }

    pub fn attributions(&self) -> BTreeSet<&str> {
        self.selection.attributions(self.theme_summary())
    }

    /// The attributions on one line, if there are any.
    pub fn credit(&self) -> Option<String> {
        let credit = self.selection.credit(self.theme_summary());
        if credit.is_empty() { None } else { Some(credit) }
    }

    /// A query for all its scenes, to narrow and pass to the request's context.
    pub fn scene_query(&self) -> SceneQuery {
        SceneQuery { themes: vec![self.theme_name().clone()], vintage: self.selection.vintage, ..SceneQuery::default() }
    }
}

/// Its scenes and pixels. All of this blocks, so call it on the pool. For pictures, see `pictures`.
impl VisibleLayer {
    /// The scenes whose footprints hold a point, the one on top first.
    pub fn scenes_at(&self, [lon, lat]: [f64; 2]) -> Result<Vec<Scene>> {
        Ok(terra_mosaic::scenes_at(self.snapshot(), &self.selection, lon, lat)?)
    }

    /// The union of all its scenes' footprints, made once for each commit.
    pub fn whole_footprint(&self) -> Result<Arc<MultiPolygon>> {
        self.context.commit().footprint(&self.selection)
    }

    /// Its separate areas of imagery, those with most scenes first, found once for each commit.
    pub fn areas(&self) -> Result<Arc<[ImageryArea]>> {
        self.context.commit().areas(&self.selection, self.vintages().map(|summary| summary.vintage))
    }

    /// The system and pixels of a cutout.
    pub fn frame(&self, framing: &Framing) -> Result<View> {
        Ok(terra_mosaic::frame(self.snapshot(), &self.selection, framing)?)
    }

    pub fn has_tile(&self, key: TileKey) -> Result<bool> {
        Ok(self.context.renderer().has_tile(self.snapshot(), &self.selection, key)?)
    }

    /// `None` if the view has no imagery.
    pub fn geotiff(&self, view: &View) -> Result<Option<Vec<u8>>> {
        Ok(self.context.renderer().geotiff(self.snapshot(), &self.selection, view)?)
    }

    /// To the centimetre, as heights are stored.
    pub fn height_m(&self, [lon, lat]: [f64; 2]) -> Result<Option<f64>> {
        let metres = self.context.renderer().elevation(self.snapshot(), &self.selection, lon, lat)?;
        Ok(metres.map(|metres| (f64::from(metres) * CENTIMETRES_PER_METRE).round() / CENTIMETRES_PER_METRE))
    }
}
