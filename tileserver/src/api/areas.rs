//! The separate areas of imagery in each theme, so that a map can offer to jump to them.

use std::cmp::Reverse;
use std::collections::HashSet;

use axum::Json;
use serde::Serialize;
use terra_grid::geodesy::distance_and_bearing;
use terra_grid::{Bounds, Extent};
use utoipa::ToSchema;

use super::places::near;
use crate::access::{ImageryArea, RequestContext, VisibleLayer};
use crate::reply::Result;
use crate::reply::schema::{Bbox, LonLat};
use crate::request::Params;
use crate::runtime::Lane;

const MAX_LISTED_AREAS: usize = 500;
/// Areas are spread on a grid with at most this many cells across the box.
const MAX_CELLS_ACROSS: f64 = 128.0;
/// About 10 cm, for a box that is a point.
const MIN_CELL_DEGREES: f64 = 1e-6;

#[derive(Serialize, ToSchema)]
pub struct Areas {
    areas: Vec<ListedArea>,
    /// How many areas there are, in the box if one is given. At most 500 of them are listed.
    total: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Area)]
struct ListedArea {
    theme: String,
    #[schema(value_type = Bbox)]
    bounds: Bounds,
    /// A point on the imagery.
    #[schema(value_type = LonLat)]
    center: [f64; 2],
    scenes: usize,
    /// The finest native scale.
    scale: u8,
    vintages: Vec<String>,
}

struct AreaQuery {
    bounds: Option<Bounds>,
    near: Option<[f64; 2]>,
    offset: usize,
}

#[derive(Clone, Copy)]
struct LayerArea<'a> {
    layer: &'a VisibleLayer,
    area: &'a ImageryArea,
}

impl LayerArea<'_> {
    fn middle(&self) -> [f64; 2] {
        self.area.bounds.unwrapped().centre()
    }

    fn listed(&self) -> Result<ListedArea> {
        let Self { layer, area } = self;
        Ok(ListedArea {
            theme: layer.theme_name().to_string(),
            bounds: area.bounds,
            center: layer.center_of(area)?,
            scenes: area.scenes,
            scale: area.finest_scale.get(),
            vintages: area.vintages.iter().map(ToString::to_string).collect(),
        })
    }
}

/// The separate areas of imagery, those with most scenes first
#[utoipa::path(get, path = "/api/areas", tag = "Catalog",
    params(
        ("theme" = Option<String>, Query),
        ("bbox" = Option<String>, Query, description = "`W,S,E,N`: only areas in this box; the first 500 are spread over it"),
        ("near" = Option<String>, Query, description = "`LON,LAT`: lists the nearest first"),
        ("offset" = Option<u32>, Query, description = "How many to pass over"),
    ),
    responses((status = 200, body = Areas)),
)]
pub async fn areas(context: RequestContext, params: Params) -> Result<Json<Areas>> {
    let layers = context.layer_or_all(&params)?;
    let query = AreaQuery {
        bounds: params.bounds()?,
        near: params.read("near", near)?,
        offset: params.optional("offset")?.unwrap_or(0),
    };
    context.run(Lane::Catalog, move |_| list(&layers, &query)).await.map(Json)
}

fn list(layers: &[VisibleLayer], query: &AreaQuery) -> Result<Areas> {
    let areas_by_layer = layers.iter().map(VisibleLayer::areas).collect::<Result<Vec<_>>>()?;
    let mut found = Vec::new();
    for (layer, areas) in layers.iter().zip(&areas_by_layer) {
        let in_box = areas.iter().filter(|area| query.bounds.is_none_or(|bounds| bounds.intersects(&area.bounds)));
        found.extend(in_box.map(|area| LayerArea { layer, area }));
    }
    let total = found.len();

    match query.near {
        Some(point) => found.sort_by_cached_key(|area| {
            let (metres, _) = distance_and_bearing(point, area.middle());
            metres as u64
        }),
        None => found.sort_by_key(|found| Reverse(found.area.scenes)),
    }
    if let Some(bounds) = query.bounds {
        spread(&mut found, &bounds.unwrapped());
    }
    let page = found.iter().skip(query.offset).take(MAX_LISTED_AREAS);
    Ok(Areas { areas: page.map(LayerArea::listed).collect::<Result<_>>()?, total })
}

/// Moves to the front the first area in each cell of a grid, so that the first page loses no lone area to a crowd.
fn spread(areas: &mut Vec<LayerArea>, extent: &Extent) {
    let mut cell_degrees = (extent.width().max(extent.height()) / MAX_CELLS_ACROSS).max(MIN_CELL_DEGREES);
    let mut crowded_out = Vec::new();
    while areas.len() > MAX_LISTED_AREAS {
        let mut taken_cells = HashSet::new();
        let cell = |area: &LayerArea| area.middle().map(|degrees| (degrees / cell_degrees).floor() as i64);
        let repeats: Vec<_> = areas.extract_if(.., |area| !taken_cells.insert(cell(area))).collect();
        crowded_out.push(repeats);
        cell_degrees *= 2.0;
    }
    // Those that a coarser grid left out are farther from their neighbours.
    areas.extend(crowded_out.into_iter().rev().flatten());
}
