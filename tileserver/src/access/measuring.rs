//! Volumes, profiles, statistics and contours of visible layers, each in the lane that its cost calls for.

use terra_grid::Bounds;
use terra_mosaic::terrain::{
    Base, ContourMap, Interval, Profiles, Region, Spacing, Statistics, Terrain, Threads, Transect, Volumes,
    contour_map_view,
};
use terra_mosaic::{LengthUnit, Selection, Work};

use super::context::RequestContext;
use super::layer::VisibleLayer;
use super::scheduling::MAX_MEDIUM_WORK;
use crate::reply::{ApiError, Result};
use crate::runtime::Lane;

/// Two surveys of 2,000 megapixels, or a thousand small polygons: about half a minute.
const MAX_MEASURING_WORK: Work = Work { tiles: 100_000 };
/// For all of a profile's lines and layers: a few seconds.
const MAX_PROFILE_SAMPLES: usize = 50_000;

impl RequestContext {
    fn terrain(&self) -> Terrain<'_> {
        Terrain::new(&self.commit().snapshot, self.cancellation(), Threads::One)
    }

    /// The estimate is made in the medium lane, so that a refusal never waits behind the large one.
    async fn run_measurement<T: Send + 'static>(
        &self,
        layers: Vec<Selection>,
        regions: Vec<Region>,
        measure: impl FnOnce(&Terrain, &[Region]) -> terra_mosaic::Result<T> + Send + 'static,
    ) -> Result<T> {
        let estimate = move |context: &Self| {
            let layers: Vec<&Selection> = layers.iter().collect();
            let work = context.terrain().work(&layers, &regions, MAX_MEASURING_WORK)?;
            Ok((work.ok_or_else(too_large)?, regions))
        };
        let (work, regions) = self.run(Lane::Medium, estimate).await?;
        self.run(lane_for(work), move |context| Ok(measure(&context.terrain(), &regions)?)).await
    }

    pub async fn profile(&self, layers: &[VisibleLayer], lines: Vec<Transect>, spacing: Spacing) -> Result<Profiles> {
        let layers: Vec<Selection> = layers.iter().map(|layer| layer.selection().clone()).collect();
        let estimate = move |context: &Self| {
            let work = context.terrain().profile_work(&layers, &lines, spacing, MAX_PROFILE_SAMPLES)?;
            Ok((work, layers, lines))
        };
        let (work, layers, lines) = self.run(Lane::Medium, estimate).await?;
        self.run(lane_for(work), move |context| Ok(context.terrain().profile(&layers, &lines, spacing)?)).await
    }

    /// The base is taken as text, so that a layer that it names is one that the request may see.
    pub async fn volume(&self, layer: &VisibleLayer, base: Option<&str>, regions: Vec<Region>) -> Result<Volumes> {
        let find_layer = |name: &str| self.layer(name).map(|base| base.selection().clone());
        let base = base.map(|text| Base::parse(text, find_layer)).transpose()?;
        let layer = layer.selection().clone();
        let layers = [&layer].into_iter().chain(base.as_ref().and_then(Base::layer)).cloned().collect();
        self.run_measurement(layers, regions, move |terrain, regions| terrain.volume(&layer, base.as_ref(), regions))
            .await
    }

    pub async fn statistics(&self, layer: &VisibleLayer, regions: Vec<Region>) -> Result<Statistics> {
        let layer = layer.selection().clone();
        let read_twice = vec![layer.clone(), layer.clone()];
        self.run_measurement(read_twice, regions, move |terrain, regions| terrain.statistics(&layer, regions)).await
    }

    /// For a box that is `width` pixels wide on a screen.
    pub async fn contour_map(
        &self,
        layer: &VisibleLayer,
        bounds: Bounds,
        width: u32,
        interval: Option<Interval>,
        unit: LengthUnit,
    ) -> Result<ContourMap> {
        let selection = layer.selection().clone();
        let plan = move |context: &Self| Ok(contour_map_view(&context.commit().snapshot, &selection, bounds, width)?);
        let (view, screen_pixel_m) = self.run(Lane::Catalog, plan).await?;
        let selection = layer.selection().clone();
        let traced = view.clone();
        let trace = move |context: &Self| {
            Ok(context.terrain().contour_map(&selection, &traced, screen_pixel_m, interval, unit)?)
        };
        self.run_drawing(std::slice::from_ref(layer), &view, trace).await
    }
}

fn lane_for(work: Work) -> Lane {
    if work > MAX_MEDIUM_WORK { Lane::Large } else { Lane::Medium }
}

fn too_large() -> ApiError {
    let cause = "this is past the limit of about 2,000 megapixels or 900 polygons; \
                 measure less at a time, or use the command line, which has no limit";
    ApiError::invalid("area", cause)
}
