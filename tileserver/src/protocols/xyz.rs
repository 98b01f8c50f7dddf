//! Web Mercator tiles, and the TileJSON that describes them.

use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use terra_grid::web_mercator::TILE_PIXELS;
use terra_grid::{Kind, TileMatrixSet};
use terra_mosaic::View;
use terra_tile::PictureFormat;
use tilejson::TileJSON;

use super::metadata::matrix_sets;
use super::metadata::tile_json::{TileJson, TileSet};
use crate::access::{PictureContent, RequestContext, VisibleLayer, pictures};
use crate::reply::{ApiError, Problem, Result, picture};
use crate::request::Params;
use crate::request::params::{parse, split_extension};
use crate::request::style::{self, StyleParameters};

const TERRARIUM: &str = "terrarium";

/// A Web Mercator tile
#[utoipa::path(get, path = "/xyz/{theme}/{z}/{x}/{y}", tag = "Tiles", operation_id = "xyzTile",
    params(
        ("theme" = String, Path, description = "A theme, or one vintage of it", example = "photo@2021"),
        ("z" = u8, Path),
        ("x" = u32, Path),
        ("y" = String, Path, description = "Counts southward. May go on with `@2x` for 512 pixels, then `.jpg`, `.png` or `.webp`."),
        ("encoding" = Option<String>, Query, description = "`terrarium` gives a relief theme's heights"),
        ("empty" = Option<u16>, Query, description = "`204` gives that status in place of 404 where there is no imagery"),
        StyleParameters,
    ),
    responses(
        (status = 200, description = "With no extension, JPEG where the tile is full and else PNG", content_type = "image/*"),
        (status = 404, description = "No imagery", body = Problem),
    ),
)]
pub async fn tile(
    context: RequestContext,
    Path([theme, z, x, y]): Path<[String; 4]>,
    params: Params,
) -> Result<Response> {
    let (y, mut format) = split_extension(&y)?;
    let pixels = if y.ends_with("@2x") { 2 * TILE_PIXELS } else { TILE_PIXELS };
    let y = y.strip_suffix("@2x").unwrap_or(y);
    let layer = context.layer(&theme)?.in_style(style::read(&params)?)?;
    let view = View::of_xyz(parse("z", &z)?, parse("x", &x)?, parse("y", y)?, pixels);
    // Leaflet asks for tiles off the edge of the world, and takes them as it takes any other gap.
    let Some(view) = view else { return params.no_imagery() };

    let content = if wants_heights(&layer, &params)? {
        if !matches!(format, PictureFormat::JpegOrPng | PictureFormat::Png) {
            return Err(ApiError::invalid("encoding", "heights come only as .png, which loses nothing"));
        }
        format = PictureFormat::Png;
        PictureContent::Terrarium(layer, view)
    } else {
        PictureContent::Stack(vec![layer], view)
    };
    match pictures::reply(&context, content, format.into()).await? {
        Some(tile) => Ok(tile),
        None => params.no_imagery(),
    }
}

fn wants_heights(layer: &VisibleLayer, params: &Params) -> Result<bool> {
    match params.get("encoding") {
        None => Ok(false),
        Some(TERRARIUM) if layer.kind() == Kind::Relief => Ok(true),
        Some(TERRARIUM) => Err(ApiError::invalid("encoding", "only a relief theme has heights")),
        Some(_) => Err(ApiError::invalid("encoding", "expected terrarium")),
    }
}

/// TileJSON for a theme
#[utoipa::path(get, path = "/xyz/{theme}", tag = "Tiles", operation_id = "tileJson",
    params(
        ("theme" = String, Path, description = "A theme, or one vintage of it, then `.json`", example = "photo.json"),
        ("format" = Option<String>, Query, description = "`jpg`, `png` or `webp`"),
        ("encoding" = Option<String>, Query, description = "`terrarium` describes a relief theme's heights"),
        StyleParameters,
    ),
    responses((status = 200, body = TileJson)),
)]
pub async fn tile_json(context: RequestContext, Path(file): Path<String>, params: Params) -> Result<Json<TileJSON>> {
    let name = file.strip_suffix(".json").ok_or(ApiError::NotFound("page"))?;
    let layer = context.layer(name)?.in_style(style::read(&params)?)?;
    let encoding = if wants_heights(&layer, &params)? { Some(TERRARIUM) } else { None };
    let ending = match encoding {
        Some(encoding) => format!(".png?encoding={encoding}"),
        None => {
            let extension = params.picture_format("format")?.map_or("", picture::extension);
            let query = style::query(layer.style());
            if query.is_empty() { extension.to_owned() } else { format!("{extension}?{query}") }
        }
    };
    let tile_set = TileSet {
        title: layer.title(),
        url: context.url(format_args!("/xyz/{}/{{z}}/{{x}}/{{y}}{ending}", layer.selection())),
        bounds: layer.bounds(),
        max_zoom: matrix_sets::finest_level(&TileMatrixSet::web_mercator(), &layer).unwrap_or(0),
        credit: layer.credit(),
    };
    let mut document = tile_set.into_tile_json();
    document.other.insert("tileSize".to_owned(), TILE_PIXELS.into());
    if let Some(encoding) = encoding {
        document.other.insert("encoding".to_owned(), encoding.into());
    }
    Ok(Json(document))
}
