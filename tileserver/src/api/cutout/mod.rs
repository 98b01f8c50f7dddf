//! One georeferenced picture of an area.

mod plan;

use axum::Json;
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_grid::{Extent, Kind};
use terra_mosaic::View;
use terra_tile::PictureFormat;
use utoipa::ToSchema;

use crate::access::{Cutout, CutoutEncoding, RequestContext};
use crate::reply::download::{Download, Wanted};
use crate::reply::placed_picture::world_file;
use crate::reply::schema::Bbox;
use crate::reply::{ApiError, Problem, Result};
use crate::request::style::StyleParameters;
use crate::request::{Params, crs};
use crate::runtime::Lane;
pub use plan::MAX_SQUARE_PIXELS;
use plan::{CutoutFormat, CutoutParameters, CutoutPlan, MAX_PIXELS, MAX_SIDE_PIXELS};

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
/// Those that a page from another origin may read.
const EXPOSED_HEADERS: &str = "content-disposition, content-crs, content-bbox, accept-ranges, content-range, etag";

// Typical sizes of a pixel once it is compressed.
const LOSSY_PHOTO_BYTES: f64 = 0.25;
const LOSSY_TOPO_BYTES: f64 = 0.5;
const LOSSLESS_BYTES: f64 = 2.0;

/// One georeferenced picture of an area
///
/// A GeoTIFF of a relief theme holds its heights, and one of values its numbers.
/// The `Content-Crs` and `Content-Bbox` headers place any format.
/// `HEAD`, `Range` and `If-Range` work as they do on a file.
#[utoipa::path(get, path = "/api/cutout", tag = "Cutouts", params(CutoutParameters, StyleParameters),
    responses(
        (status = 200, content_type = "image/*"),
        (status = 206, description = "The bytes that `Range` asks for", content_type = "image/*"),
        (status = 404, description = "No imagery there", body = Problem),
        (status = 416, description = "`Range` starts past the end"),
    ),
)]
pub async fn cutout(context: RequestContext, params: Params, method: Method, headers: HeaderMap) -> Result<Response> {
    let Some(plan) = CutoutPlan::of(&context, &params).await? else { return params.no_imagery() };
    if !plan.is_allowed() {
        return Err(too_large(&context, &params, &plan));
    }
    let download_headers = download_headers(&plan);
    let mut reply = match file(&context, plan, Wanted::of(&method, &headers)).await {
        Err(ApiError::NoImagery) => return params.no_imagery(),
        reply => reply?,
    };
    for (name, value) in download_headers {
        reply.headers_mut().insert(name, HeaderValue::try_from(value).map_err(ApiError::internal)?);
    }
    Ok(reply)
}

fn too_large(context: &RequestContext, params: &Params, plan: &CutoutPlan) -> ApiError {
    let View { width, height, .. } = plan.view;
    let finest_m = plan.finest_resolution_m();
    let export = context.advice_for_caller().export;
    let cause = format!(
        "{width} by {height} pixels is past the limit of {MAX_PIXELS} pixels and {MAX_SIDE_PIXELS} to a side; \
         ask for less, or for resolution={finest_m}m, or {export}"
    );
    ApiError::invalid(if params.get("bbox").is_some() { "bbox" } else { "width" }, cause)
}

/// The file's name, and its place as OGC API - Maps gives it.
fn download_headers(plan: &CutoutPlan) -> Vec<(&'static str, String)> {
    let name = plan.layer.file_stem();
    let edges = crs::edges_in_axis_order(&plan.view.crs, plan.view.extent);
    let mut headers = vec![
        ("content-disposition", format!("attachment; filename=\"{name}{}\"", plan.format.extension())),
        ("content-bbox", edges.map(|edge| edge.to_string()).join(",")),
        ("accept-ranges", "bytes".to_owned()),
        ("access-control-expose-headers", EXPOSED_HEADERS.to_owned()),
    ];
    // A home system may have no code.
    headers.extend(plan.view.crs.code().map(|code| ("content-crs", format!("<{}>", crs::uri(code)))));
    headers
}

async fn file(context: &RequestContext, plan: CutoutPlan, wanted: Wanted) -> Result<Response> {
    let CutoutPlan { layer, view, format } = plan;
    match format {
        CutoutFormat::WorldFile => Download::new(world_file(&view).into(), PLAIN_TEXT).reply(&wanted, Ok),
        CutoutFormat::Drawn(encoding) => Cutout { layer, view, encoding }.reply(context, wanted).await,
    }
}

#[derive(Serialize, ToSchema)]
struct CutoutSize {
    width: u32,
    height: u32,
    resolution_m: f64,
    crs: String,
    /// In that system: least east, least north, greatest east, greatest north.
    #[schema(value_type = Bbox)]
    extent: [f64; 4],
    /// The longitude and latitude of each corner, clockwise from the first pixel's. Those off the Earth are left out.
    #[schema(value_type = Vec<Vec<f64>>)]
    corners: Vec<[f64; 2]>,
    /// An estimate.
    bytes: u64,
    allowed: bool,
    max_pixels: u64,
    /// The finest that this area may be asked for.
    finest_resolution_m: f64,
}

/// How large a cutout would be
#[utoipa::path(get, path = "/api/cutout/size", tag = "Cutouts", operation_id = "cutoutSize", params(CutoutParameters, StyleParameters),
    responses(
        (status = 200, body = CutoutSize),
        (status = 204, description = "No imagery there, with `empty=204`"),
        (status = 404, description = "No imagery there", body = Problem),
    ),
)]
pub async fn size(context: RequestContext, params: Params) -> Result<Response> {
    let Some(plan) = CutoutPlan::of(&context, &params).await? else { return params.no_imagery() };
    let View { width, height, extent: Extent { min_x, min_y, max_x, max_y }, .. } = plan.view;
    let view = plan.view.clone();
    let corners = context.run(Lane::Small, move |_| corners(&view)).await?;
    let size = CutoutSize {
        width,
        height,
        resolution_m: plan.view.resolution_m(),
        crs: plan.view.crs.to_string(),
        extent: [min_x, min_y, max_x, max_y],
        corners,
        bytes: (f64::from(width) * f64::from(height) * bytes_per_pixel(&plan)) as u64,
        allowed: plan.is_allowed(),
        max_pixels: MAX_PIXELS,
        finest_resolution_m: plan.finest_resolution_m(),
    };
    Ok(Json(size).into_response())
}

fn corners(view: &View) -> Result<Vec<[f64; 2]>> {
    let right = f64::from(view.width);
    let bottom = f64::from(view.height);
    let mut corners = Vec::new();
    for [column, row] in [[0.0, 0.0], [right, 0.0], [right, bottom], [0.0, bottom]] {
        corners.extend(view.lon_lat(column, row)?);
    }
    Ok(corners)
}

fn bytes_per_pixel(plan: &CutoutPlan) -> f64 {
    let is_lossy = match plan.format {
        CutoutFormat::Drawn(CutoutEncoding::Picture(format) | CutoutEncoding::Zipped(format)) => {
            format != PictureFormat::Png
        }
        CutoutFormat::Drawn(CutoutEncoding::GeoTiff) | CutoutFormat::WorldFile => false,
    };
    if !is_lossy {
        LOSSLESS_BYTES
    } else if plan.layer.kind() == Kind::Topo {
        LOSSY_TOPO_BYTES
    } else {
        LOSSY_PHOTO_BYTES
    }
}
