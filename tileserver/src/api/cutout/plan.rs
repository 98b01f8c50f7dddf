//! Reads a request for a cutout, and works out its pixels and whether they are within the limits.

use terra_grid::Crs;
use terra_mosaic::{Area, Framing, View};
use terra_tile::PictureFormat;
use utoipa::IntoParams;

use crate::access::{CutoutEncoding, RequestContext, VisibleLayer};
use crate::reply::{ApiError, Result, picture};
use crate::request::{Params, crs, style};
use crate::runtime::Lane;

/// The side of the largest square cutout.
pub const MAX_SQUARE_PIXELS: u32 = 5000;
pub const MAX_PIXELS: u64 = (MAX_SQUARE_PIXELS as u64).pow(2);
/// The longest side that WebP can hold.
pub const MAX_SIDE_PIXELS: u32 = 16_383;
/// An area's edges round outward to whole pixels, so the finest resolution that is advised has this margin.
const RESOLUTION_MARGIN: f64 = 1.005;
const MILLIMETRES_PER_METRE: f64 = 1000.0;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the parameters, which `Params` reads in any case")]
pub struct CutoutParameters {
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
    /// `EPSG:N`, or `home` for the site's home system. Default: the area's UTM zone.
    crs: Option<String>,
    /// `tif` (the default), `jpg`, `png` or `webp`; or `wld` for the world file that places those.
    /// `jpg.zip` or `png.zip` is the picture with its world file and coordinate system.
    format: Option<String>,
    /// `204` gives that status in place of 404 where there is no imagery.
    empty: Option<u16>,
}

#[derive(Clone, Copy)]
pub enum CutoutFormat {
    Drawn(CutoutEncoding),
    WorldFile,
}

impl CutoutFormat {
    fn of(params: &Params) -> Result<Self> {
        match params.keyword("format").as_deref() {
            None | Some("tif" | "tiff" | "geotiff") => Ok(Self::Drawn(CutoutEncoding::GeoTiff)),
            Some("wld") => Ok(Self::WorldFile),
            Some("jpg.zip") => Ok(Self::Drawn(CutoutEncoding::Zipped(PictureFormat::Jpeg))),
            Some("png.zip") => Ok(Self::Drawn(CutoutEncoding::Zipped(PictureFormat::Png))),
            Some(name) => match picture::format_named(name) {
                None | Some(PictureFormat::JpegOrPng) => {
                    Err(ApiError::invalid("format", "expected tif, jpg, png, webp, jpg.zip, png.zip or wld"))
                }
                Some(format) => Ok(Self::Drawn(CutoutEncoding::Picture(format))),
            },
        }
    }

    /// With its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Drawn(CutoutEncoding::GeoTiff) => ".tif",
            Self::Drawn(CutoutEncoding::Picture(format)) => picture::extension(format),
            Self::Drawn(CutoutEncoding::Zipped(_)) => ".zip",
            Self::WorldFile => ".wld",
        }
    }
}

pub struct CutoutPlan {
    pub layer: VisibleLayer,
    pub view: View,
    pub format: CutoutFormat,
}

impl CutoutPlan {
    /// `None` where the area has no imagery.
    pub async fn of(context: &RequestContext, params: &Params) -> Result<Option<Self>> {
        let layer = context.layer(params.text("theme")?)?.in_style(style::read(params)?)?;
        let format = CutoutFormat::of(params)?;
        let width = params.count("width", MAX_SIDE_PIXELS)?;
        let height = params.count("height", MAX_SIDE_PIXELS)?;
        let framing = Framing {
            area: area(params, width, height)?,
            crs: system(context, params).await?,
            resolution: params.optional("resolution")?,
        };
        let frame = move |_: &RequestContext| {
            let view = layer.frame(&framing)?.within(width.unwrap_or(u32::MAX), height.unwrap_or(u32::MAX));
            Ok(Self { layer, view, format })
        };
        match context.run(Lane::Catalog, frame).await {
            Ok(plan) => Ok(Some(plan)),
            Err(ApiError::NoImagery) => Ok(None),
            // Round a point there is no `bbox` to blame: the size in pixels makes the area.
            Err(ApiError::Invalid { parameter: "bbox", cause }) if params.get("bbox").is_none() => {
                Err(ApiError::Invalid { parameter: "width", cause })
            }
            Err(error) => Err(error),
        }
    }

    pub fn is_allowed(&self) -> bool {
        self.excess() <= 1.0
    }

    /// The finest that is within the limits, rounded up to a millimetre.
    pub fn finest_resolution_m(&self) -> f64 {
        let metres = self.view.resolution_m() * self.excess() * RESOLUTION_MARGIN;
        (metres * MILLIMETRES_PER_METRE).ceil() / MILLIMETRES_PER_METRE
    }

    /// How many times too fine the resolution is for the limits.
    fn excess(&self) -> f64 {
        let width = f64::from(self.view.width);
        let height = f64::from(self.view.height);
        let for_area = (width * height / MAX_PIXELS as f64).sqrt();
        let for_longest_side = width.max(height) / f64::from(MAX_SIDE_PIXELS);
        for_area.max(for_longest_side)
    }
}

async fn system(context: &RequestContext, params: &Params) -> Result<Option<Crs>> {
    let Some(text) = params.get("crs") else { return Ok(None) };
    if !text.eq_ignore_ascii_case("home") {
        return Ok(Some(crs::parse("crs", text)?.using(context.datum_grids())));
    }
    let home = context.run(Lane::Small, RequestContext::home_system).await?;
    let home = home.ok_or_else(|| ApiError::invalid("crs", "this site has no home system"))?;
    Ok(Some(home.crs().clone()))
}

fn area(params: &Params, width: Option<u32>, height: Option<u32>) -> Result<Area> {
    match (params.bounds()?, params.point()?) {
        (Some(bounds), None) if bounds.west() == bounds.east() || bounds.south() == bounds.north() => {
            Err(ApiError::invalid("bbox", "the box has no area"))
        }
        (Some(bounds), None) => Ok(Area::Bounds(bounds)),
        (None, Some([lon, lat])) => {
            let width = width.or(height).ok_or(ApiError::Missing("width"))?;
            Ok(Area::Around { lon, lat, width, height: height.unwrap_or(width) })
        }
        _ => Err(ApiError::invalid("bbox", "give either bbox, or lon, lat, width and height")),
    }
}
