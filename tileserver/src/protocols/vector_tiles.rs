//! Overlays as Mapbox vector tiles, and the TileJSON that describes them.

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use terra_overlay::{MAX_ZOOM, TileAddress, TileContent, TileEncoding};
use tilejson::{TileJSON, VectorLayer};

use super::metadata::tile_json::{TileJson, TileSet};
use crate::access::RequestContext;
use crate::reply::picture::entity_tag;
use crate::reply::{ApiError, Problem, Result};
use crate::request::accepts_gzip;
use crate::request::params::parse;
use crate::runtime::Lane;

const MVT: &str = "application/vnd.mapbox-vector-tile";

/// A vector tile of an overlay's features
#[utoipa::path(get, path = "/overlays/{overlay}/{z}/{x}/{y}", tag = "Overlays", operation_id = "overlayTile",
    params(
        ("overlay" = String, Path, example = "parcels"),
        ("z" = u8, Path, description = "0 to 20"),
        ("x" = u32, Path),
        ("y" = String, Path, description = "Counts southward, and goes on with `.mvt`"),
    ),
    responses(
        (status = 200, description = "One layer, named as the overlay is", content_type = MVT),
        (status = 204, description = "No features here"),
        (status = 404, body = Problem),
    ),
)]
pub async fn features(context: RequestContext, Path(path): Path<[String; 4]>, request: HeaderMap) -> Result<Response> {
    tile(&context, path, TileContent::Features, &request).await
}

/// A vector tile of label points, one for each polygon or point that has room for a label
#[utoipa::path(get, path = "/overlays/{overlay}/labels/{z}/{x}/{y}", tag = "Overlays", operation_id = "overlayLabelTile",
    params(
        ("overlay" = String, Path, example = "parcels"),
        ("z" = u8, Path, description = "0 to 20"),
        ("x" = u32, Path),
        ("y" = String, Path, description = "Counts southward, and goes on with `.mvt`"),
    ),
    responses(
        (status = 200, description = "One layer, named `labels`", content_type = MVT),
        (status = 204, description = "No labels here"),
        (status = 404, body = Problem),
    ),
)]
pub async fn labels(context: RequestContext, Path(path): Path<[String; 4]>, request: HeaderMap) -> Result<Response> {
    tile(&context, path, TileContent::Labels, &request).await
}

async fn tile(
    context: &RequestContext,
    [name, z, x, y]: [String; 4],
    content: TileContent,
    request: &HeaderMap,
) -> Result<Response> {
    let overlay = context.overlay(&name)?;
    // GDAL asks for `.pbf` unless it is told otherwise.
    let y = y.strip_suffix(".mvt").or(y.strip_suffix(".pbf")).unwrap_or(&y);
    let address =
        TileAddress::new(parse("z", &z)?, parse("x", &x)?, parse("y", y)?).ok_or(ApiError::NotFound("tile"))?;
    let encoding = if accepts_gzip(request) { TileEncoding::Gzip } else { TileEncoding::Plain };

    let mut headers = HeaderMap::new();
    headers.insert(header::CACHE_CONTROL, overlay.cache_control());
    let tile = context.run(Lane::Small, move |_| overlay.ask(|file| file.tile(address, content, encoding))).await?;
    let Some(tile) = tile else { return Ok((StatusCode::NO_CONTENT, headers).into_response()) };
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(MVT));
    headers.insert(header::ETAG, entity_tag(&tile));
    headers.insert(header::VARY, HeaderValue::from_static("Accept-Encoding"));
    if encoding == TileEncoding::Gzip {
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Ok((headers, context.budgeted(tile.into())?).into_response())
}

/// TileJSON for an overlay
#[utoipa::path(get, path = "/overlays/{overlay}", tag = "Overlays", operation_id = "overlayTileJson",
    params(("overlay" = String, Path, description = "An overlay's name, then `.json`", example = "parcels.json")),
    responses((status = 200, body = TileJson), (status = 404, body = Problem)),
)]
pub async fn tile_json(context: RequestContext, Path(file): Path<String>) -> Result<Json<TileJSON>> {
    let overlay = context.overlay(file.strip_suffix(".json").ok_or(ApiError::NotFound("page"))?)?;
    let name = overlay.name().to_owned();
    let description = context.run(Lane::Small, move |_| overlay.description()).await?;

    let tile_set = TileSet {
        title: description.title,
        url: context.url(format_args!("/overlays/{name}/{{z}}/{{x}}/{{y}}.mvt")),
        bounds: description.summary.bounds,
        max_zoom: MAX_ZOOM,
        credit: description.credit,
    };
    let fields = description.summary.fields.into_iter().map(|field| (field.name, field.kind.as_str().to_owned()));
    let layer = VectorLayer { minzoom: Some(0), maxzoom: Some(MAX_ZOOM), ..VectorLayer::new(name, fields.collect()) };
    Ok(Json(TileJSON { vector_layers: Some(vec![layer]), ..tile_set.into_tile_json() }))
}
