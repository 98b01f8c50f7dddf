//! Web Mercator tiles, and the TileJSON that describes them.

use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use serde::Serialize;
use terra_grid::{Bounds, Kind};
use terra_mosaic::View;
use utoipa::ToSchema;

use crate::error::{ApiError, Problem, Result};
use crate::imagery::{self, Format, Subject};
use crate::matrix_set::{MERCATOR_LATITUDE, MatrixSet};
use crate::params::{Params, parse};
use crate::visit::{Chosen, Visit};
use crate::xml::escape;

/// A Web Mercator tile
#[utoipa::path(get, path = "/xyz/{theme}/{z}/{x}/{y}", tag = "Tiles", operation_id = "xyzTile",
    params(
        ("theme" = String, Path, description = "A theme, or one vintage of it", example = "photo@2021"),
        ("z" = u8, Path),
        ("x" = u32, Path),
        ("y" = String, Path, description = "Counts southward. May go on with `@2x` for 512 pixels, then `.jpg`, `.png` or `.webp`."),
        ("encoding" = Option<String>, Query, description = "`terrarium` gives a relief theme's heights"),
        ("empty" = Option<u16>, Query, description = "`204` gives that status in place of 404 where there is no imagery"),
    ),
    responses(
        (status = 200, description = "With no extension, JPEG where the tile is full and else PNG", content_type = "image/*"),
        (status = 404, description = "No imagery", body = Problem),
    ),
)]
pub async fn tile(visit: Visit, Path([theme, z, x, y]): Path<[String; 4]>, params: Params) -> Result<Response> {
    let (y, format) = Format::split_extension(&y)?;
    let (y, pixels) = y.strip_suffix("@2x").map_or((y, 256), |y| (y, 512));
    let chosen = visit.choose(&theme)?;
    let view = View::of_xyz(parse("z", &z)?, parse("x", &x)?, parse("y", y)?, pixels);
    // Leaflet asks for tiles off the edge of the world, and takes them as it takes any other gap.
    let Some(view) = view else { return imagery::absent(&params) };
    let (subject, format) = match (wants_heights(&chosen, &params)?, format) {
        (false, format) => (Subject::Stack(vec![chosen], view), format),
        (true, Format::Mixed | Format::Png) => (Subject::Terrarium(chosen, view), Format::Png),
        (true, _) => return Err(ApiError::invalid("encoding", "heights come only as .png, which loses nothing")),
    };
    imagery::reply(&visit, subject, format.into()).await?.map_or_else(|| imagery::absent(&params), Ok)
}

fn wants_heights(chosen: &Chosen, params: &Params) -> Result<bool> {
    match params.get("encoding") {
        None => Ok(false),
        Some("terrarium") if chosen.kind() == Kind::Relief => Ok(true),
        Some("terrarium") => Err(ApiError::invalid("encoding", "only a relief theme has heights")),
        Some(_) => Err(ApiError::invalid("encoding", "expected terrarium")),
    }
}

/// TileJSON 3.0.
#[derive(Serialize, ToSchema)]
pub struct TileJson {
    tilejson: &'static str,
    name: String,
    tiles: [String; 1],
    /// MapLibre takes tiles to be 512 pixels unless it is told.
    #[serde(rename = "tileSize")]
    tile_size: u32,
    minzoom: u8,
    maxzoom: u8,
    bounds: [f64; 4],
    center: (f64, f64, u8),
    #[serde(skip_serializing_if = "Option::is_none")]
    attribution: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'static str>,
}

/// TileJSON for a theme
#[utoipa::path(get, path = "/xyz/{theme}", tag = "Tiles", operation_id = "tileJson",
    params(
        ("theme" = String, Path, description = "A theme, or one vintage of it, then `.json`", example = "photo.json"),
        ("format" = Option<String>, Query, description = "`jpg`, `png` or `webp`"),
        ("encoding" = Option<String>, Query, description = "`terrarium` describes a relief theme's heights"),
    ),
    responses((status = 200, body = TileJson)),
)]
pub async fn tile_json(visit: Visit, Path(file): Path<String>, params: Params) -> Result<Json<TileJson>> {
    let chosen = visit.choose(file.strip_suffix(".json").ok_or(ApiError::NotFound("page"))?)?;
    let encoding = wants_heights(&chosen, &params)?.then_some("terrarium");
    let ending = match encoding {
        Some(encoding) => format!(".png?encoding={encoding}"),
        None => params.optional("format")?.map_or("", Format::extension).to_owned(),
    };
    let maxzoom = MatrixSet::web_mercator().finest_level(&chosen).unwrap_or(0);
    let extent = chosen.bounds().unwrapped();
    let [lon, lat] = extent.centre();
    let zoom = (720.0 / extent.width().max(extent.height())).log2().clamp(0.0, maxzoom.into()) as u8;
    let Bounds { west, south, east, north } = crate::matrix_set::uncrossed(chosen.bounds());
    Ok(Json(TileJson {
        tilejson: "3.0.0",
        name: chosen.selection().to_string(),
        tiles: [visit.link(format_args!("/xyz/{}/{{z}}/{{x}}/{{y}}{ending}", chosen.selection()))],
        tile_size: 256,
        minzoom: 0,
        maxzoom,
        bounds: [west, south.max(-MERCATOR_LATITUDE), east, north.min(MERCATOR_LATITUDE)],
        center: (if lon > 180.0 { lon - 360.0 } else { lon }, lat, zoom),
        // Clients put this into their pages as HTML.
        attribution: chosen.attribution().map(|credit| escape(&credit)),
        encoding,
    }))
}
