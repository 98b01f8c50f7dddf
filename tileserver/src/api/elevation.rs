//! The height at a point.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_grid::Kind;
use utoipa::ToSchema;

use crate::error::{ApiError, Problem, Result};
use crate::imagery;
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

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
    responses((status = 200, body = Elevation), (status = 404, description = "No height there", body = Problem)),
)]
pub async fn elevation(visit: Visit, params: Params) -> Result<Response> {
    let point @ [lon, lat] = params.point()?.ok_or(ApiError::Missing("lon"))?;
    let mut themes = visit.choose_or_all(&params)?;
    themes.retain(|theme| theme.kind() == Kind::Relief);
    if themes.is_empty() && params.get("theme").is_some() {
        return Err(ApiError::invalid("theme", "only a relief theme has heights"));
    }
    themes.sort_by_key(|theme| {
        theme.stretches().filter(|(_, bounds, _)| bounds.contains(lon, lat)).map(|(.., scale)| scale).min()
    });
    let measure = move |visit: &Visit| {
        for theme in themes {
            if let Some(meters) = metres(visit, &theme, point)? {
                return Ok(Some(Elevation { meters, theme: theme.selection().to_string() }));
            }
        }
        Ok(None)
    };
    match visit.work(Lane::Small, measure).await? {
        Some(elevation) => Ok(Json(elevation).into_response()),
        None => imagery::absent(&params),
    }
}

/// To the centimetre, as heights are stored. Blocks.
pub fn metres(visit: &Visit, theme: &Chosen, [lon, lat]: [f64; 2]) -> Result<Option<f64>> {
    let metres = visit.app().renderer.elevation(theme.snapshot(), theme.selection(), lon, lat)?;
    Ok(metres.map(|metres| (f64::from(metres) * 100.0).round() / 100.0))
}
