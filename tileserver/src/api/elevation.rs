//! The height at a point.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_grid::{Kind, Scale};
use utoipa::ToSchema;

use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{ApiError, Problem, Result};
use crate::request::Params;
use crate::runtime::Lane;

#[derive(Serialize, ToSchema)]
struct Elevation {
    meters: f64,
    theme: String,
}

/// The height at a point
#[utoipa::path(get, path = "/api/elevation", tag = "Catalog",
    params(
        ("lon" = f64, Query),
        ("lat" = f64, Query),
        ("theme" = Option<String>, Query, description = "Default: the relief theme with the finest heights there"),
        ("empty" = Option<u16>, Query, description = "`204` gives that status in place of 404 where there is no height"),
    ),
    responses(
        (status = 200, body = Elevation),
        (status = 204, description = "No height there, with `empty=204`"),
        (status = 404, description = "No height there", body = Problem),
    ),
)]
pub async fn elevation(context: RequestContext, params: Params) -> Result<Response> {
    let point = params.required_point()?;
    let mut layers = context.layer_or_all(&params)?;
    layers.retain(|layer| layer.kind() == Kind::Relief);
    if layers.is_empty() && params.get("theme").is_some() {
        return Err(ApiError::invalid("theme", "only a relief theme has heights"));
    }
    layers.sort_by_key(|layer| finest_scale_at(layer, point));
    match context.run(Lane::Small, move |_| first_height(&layers, point)).await? {
        Some(elevation) => Ok(Json(elevation).into_response()),
        None => params.no_imagery(),
    }
}

fn finest_scale_at(layer: &VisibleLayer, [lon, lat]: [f64; 2]) -> Option<Scale> {
    let there = layer.zone_coverage().filter(|coverage| coverage.bounds.contains(lon, lat));
    there.map(|coverage| coverage.finest_scale).min()
}

fn first_height(layers: &[VisibleLayer], point: [f64; 2]) -> Result<Option<Elevation>> {
    for layer in layers {
        if let Some(meters) = layer.height_m(point)? {
            return Ok(Some(Elevation { meters, theme: layer.selection().to_string() }));
        }
    }
    Ok(None)
}
