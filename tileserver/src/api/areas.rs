//! The separate areas of imagery in each theme, so that a map can offer to jump to them.

use std::cmp::Reverse;

use axum::Json;
use serde::Serialize;
use terra_grid::Bounds;
use utoipa::ToSchema;

use crate::access::{ImageryArea, MAX_AREAS, RequestContext, VisibleLayer};
use crate::reply::Result;
use crate::reply::schema::{Bbox, LonLat};
use crate::request::Params;
use crate::runtime::Lane;

#[derive(Serialize, ToSchema)]
pub struct Areas {
    areas: Vec<ListedArea>,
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

impl ListedArea {
    fn new(layer: &VisibleLayer, area: &ImageryArea) -> Self {
        Self {
            theme: layer.theme_name().to_string(),
            bounds: area.bounds,
            center: area.center,
            scenes: area.scenes,
            scale: area.finest_scale.get(),
            vintages: area.vintages.iter().map(ToString::to_string).collect(),
        }
    }
}

/// The separate areas of imagery, those with most scenes first
#[utoipa::path(get, path = "/api/areas", tag = "Catalog", params(("theme" = Option<String>, Query)),
    responses((status = 200, body = Areas)))]
pub async fn areas(context: RequestContext, params: Params) -> Result<Json<Areas>> {
    let layers = context.layer_or_all(&params)?;
    context.run(Lane::Catalog, move |_| list(&layers)).await.map(Json)
}

fn list(layers: &[VisibleLayer]) -> Result<Areas> {
    let mut areas = Vec::new();
    for layer in layers {
        areas.extend(layer.areas()?.iter().map(|area| ListedArea::new(layer, area)));
    }
    areas.sort_by_key(|area| Reverse(area.scenes));
    areas.truncate(MAX_AREAS);
    Ok(Areas { areas })
}
