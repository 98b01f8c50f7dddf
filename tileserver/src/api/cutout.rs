//! One georeferenced picture of an area.

use axum::Json;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_grid::{Extent, Kind};
use terra_mosaic::{Area, Framing, View};
use utoipa::{IntoParams, ToSchema};

use crate::error::{ApiError, Problem, Result};
use crate::imagery::{self, Format, Subject};
use crate::params::{self, Params};
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

/// The side of the largest square cutout.
pub const MAX_SQUARE_PIXELS: u32 = 5000;
const MAX_PIXELS: u64 = (MAX_SQUARE_PIXELS as u64).pow(2);
/// WebP can hold no longer side, and a strip any thinner than this allows is no picture.
const MAX_SIDE_PIXELS: u32 = 16_383;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the parameters, which `Params` reads in any case")]
struct Parameters {
    /// A theme, or one vintage of it.
    theme: String,
    /// The area: west, south, east and north, in degrees.
    bbox: Option<String>,
    /// With `lat`, `width` and `height`, the centre of the area, in place of `bbox`.
    lon: Option<f64>,
    lat: Option<f64>,
    /// In pixels. With `bbox`, the picture fits within this.
    width: Option<u32>,
    height: Option<u32>,
    /// A pixel's side in the system's own unit, or as `0.5m` or `50cm`. Default: the finest native scale there.
    resolution: Option<String>,
    /// `EPSG:N`. Default: the area's UTM zone.
    crs: Option<String>,
    /// `tif` (the default), `jpg`, `png` or `webp`; or `wld` for the world file that places those.
    format: Option<String>,
}

#[derive(Clone, Copy)]
enum Output {
    GeoTiff,
    Picture(Format),
    WorldFile,
}

struct Cutout {
    chosen: Chosen,
    view: View,
    output: Output,
}

impl Cutout {
    /// `None` where the area has no imagery.
    async fn plan(visit: &Visit, params: &Params) -> Result<Option<Self>> {
        let chosen = visit.choose(params.text("theme")?)?;
        let output = match params.get("format").unwrap_or("tif").to_ascii_lowercase().as_str() {
            "tif" | "tiff" | "geotiff" => Output::GeoTiff,
            "wld" => Output::WorldFile,
            other => match other.parse() {
                Ok(Format::Mixed) | Err(_) => {
                    return Err(ApiError::invalid("format", "expected tif, jpg, png, webp or wld"));
                }
                Ok(format) => Output::Picture(format),
            },
        };
        let (width, height) = (params.count("width", MAX_SIDE_PIXELS)?, params.count("height", MAX_SIDE_PIXELS)?);
        let area = match (params.bounds()?, params.point()?) {
            (Some(bounds), None) if bounds.west == bounds.east || bounds.south == bounds.north => {
                return Err(ApiError::invalid("bbox", "the box has no area"));
            }
            (Some(bounds), None) => Area::Bounds(bounds),
            (None, Some([lon, lat])) => {
                let width = width.or(height).ok_or(ApiError::Missing("width"))?;
                Area::Around { lon, lat, width, height: height.unwrap_or(width) }
            }
            _ => return Err(ApiError::invalid("bbox", "give either bbox, or lon, lat, width and height")),
        };
        let crs = params.get("crs").map(|text| params::crs("crs", text)).transpose()?;
        let framing = Framing { area, crs, resolution: params.optional("resolution")? };
        let frame = move |_: &Visit| {
            let view = terra_mosaic::frame(chosen.snapshot(), chosen.selection(), &framing)?;
            Ok(Self { view: view.within(width.unwrap_or(u32::MAX), height.unwrap_or(u32::MAX)), chosen, output })
        };
        match visit.work(Lane::Medium, frame).await {
            Err(ApiError::NoImagery) => Ok(None),
            planned => planned.map(Some),
        }
    }

    /// How many times too fine the resolution is for the limits.
    fn excess(&self) -> f64 {
        let (width, height) = (f64::from(self.view.width), f64::from(self.view.height));
        (width * height / MAX_PIXELS as f64).sqrt().max(width.max(height) / f64::from(MAX_SIDE_PIXELS))
    }

    /// With a margin, because the area's edges round outward to whole pixels.
    fn finest_resolution_m(&self) -> f64 {
        (self.view.resolution_m() * self.excess() * 1.005 * 1000.0).ceil() / 1000.0
    }
}

/// One georeferenced picture of an area
///
/// A GeoTIFF of a relief theme holds its heights. The `Content-Crs` and `Content-Bbox` headers place any format.
#[utoipa::path(get, path = "/api/cutout", tag = "Cutouts", params(Parameters),
    responses((status = 200, content_type = "image/*"), (status = 404, description = "No imagery there", body = Problem)))]
pub async fn cutout(visit: Visit, params: Params) -> Result<Response> {
    let Some(cutout) = Cutout::plan(&visit, &params).await? else { return imagery::absent(&params) };
    if cutout.excess() > 1.0 {
        let (View { width, height, .. }, finest) = (&cutout.view, cutout.finest_resolution_m());
        let cause = format!(
            "{width} by {height} pixels is past the limit of {MAX_PIXELS} pixels and {MAX_SIDE_PIXELS} to a side; \
             ask for less, or for resolution={finest}m, or use `terra export`"
        );
        return Err(ApiError::invalid(if params.get("bbox").is_some() { "bbox" } else { "width" }, cause));
    }
    let Cutout { chosen, view, output } = cutout;
    let Extent { min_x, min_y, max_x, max_y } = view.extent;
    let (name, code) = (chosen.selection().to_string().replace('@', "-"), view.crs.code().unwrap_or_default());
    let corners = if view.crs.is_north_first() { [min_y, min_x, max_y, max_x] } else { [min_x, min_y, max_x, max_y] };
    let (reply, extension) = match output {
        Output::Picture(format) => {
            (imagery::reply_once(&visit, Subject::Stack(vec![chosen], view), format.into()).await?, format.extension())
        }
        Output::GeoTiff => {
            let lane = Lane::for_pixels(view.width, view.height);
            let write = move |visit: &Visit| {
                let file = visit.app().renderer.geotiff(chosen.snapshot(), chosen.selection(), &view)?;
                file.map(|file| imagery::unsent(visit.app(), file)).transpose()
            };
            (
                visit
                    .work(lane, write)
                    .await?
                    .map(|file| ([(header::CONTENT_TYPE, "image/tiff")], file).into_response()),
                ".tif",
            )
        }
        Output::WorldFile => (Some(world_file(&view).into_response()), ".wld"),
    };
    let Some(mut reply) = reply else { return imagery::absent(&params) };
    for (header, value) in [
        ("content-disposition", format!("attachment; filename=\"{name}{extension}\"")),
        ("content-crs", format!("<http://www.opengis.net/def/crs/EPSG/0/{code}>")),
        ("content-bbox", corners.map(|edge| edge.to_string()).join(",")),
        ("access-control-expose-headers", "content-disposition, content-crs, content-bbox".to_owned()),
    ] {
        reply.headers_mut().insert(header, HeaderValue::try_from(value).map_err(ApiError::internal)?);
    }
    Ok(reply)
}

/// A world file gives the middle of the top left pixel.
fn world_file(View { extent, width, height, .. }: &View) -> String {
    let (across, down) = (extent.width() / f64::from(*width), extent.height() / f64::from(*height));
    format!("{across}\n0\n0\n{}\n{}\n{}\n", -down, extent.min_x + across / 2.0, extent.max_y - down / 2.0)
}

#[derive(Serialize, ToSchema)]
struct CutoutSize {
    width: u32,
    height: u32,
    resolution_m: f64,
    crs: String,
    /// In that system: least east, least north, greatest east, greatest north.
    extent: [f64; 4],
    /// An estimate.
    bytes: u64,
    allowed: bool,
    max_pixels: u64,
    /// The finest that this area may be asked for.
    finest_resolution_m: f64,
}

/// How large a cutout would be
#[utoipa::path(get, path = "/api/cutout/size", tag = "Cutouts", operation_id = "cutoutSize", params(Parameters),
    responses((status = 200, body = CutoutSize), (status = 404, description = "No imagery there", body = Problem)))]
pub async fn size(visit: Visit, params: Params) -> Result<Response> {
    let Some(cutout) = Cutout::plan(&visit, &params).await? else { return imagery::absent(&params) };
    let View { ref crs, extent, width, height } = cutout.view;
    let bytes_per_pixel = match (cutout.output, cutout.chosen.kind()) {
        (Output::Picture(Format::Jpeg | Format::Webp), Kind::Topo) => 0.5,
        (Output::Picture(Format::Jpeg | Format::Webp), _) => 0.25,
        _ => 2.0,
    };
    let size = CutoutSize {
        width,
        height,
        resolution_m: cutout.view.resolution_m(),
        crs: crs.to_string(),
        extent: [extent.min_x, extent.min_y, extent.max_x, extent.max_y],
        bytes: (f64::from(width) * f64::from(height) * bytes_per_pixel) as u64,
        allowed: cutout.excess() <= 1.0,
        max_pixels: MAX_PIXELS,
        finest_resolution_m: cutout.finest_resolution_m(),
    };
    Ok(Json(size).into_response())
}
