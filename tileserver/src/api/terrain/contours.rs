//! Contours for a map's view.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_mosaic::LengthUnit;
use terra_mosaic::terrain::{self, ContourLine, Interval};
use utoipa::ToSchema;

use super::answer::no_data;
use crate::access::RequestContext;
use crate::reply::geo_json::{Feature, FeatureCollection};
use crate::reply::{ApiError, GEO_JSON, Problem, Result};
use crate::request::Params;
use crate::runtime::Lane;

const MAX_WIDTH: u32 = 16_384;
const USUAL_WIDTH: u32 = 1_024;

#[derive(Serialize, ToSchema)]
struct ContourMap {
    #[serde(flatten)]
    lines: FeatureCollection<Contour>,
    interval: f64,
    /// Of the interval and the elevations.
    unit: &'static str,
}

/// Higher ground is on its right.
#[derive(Serialize, ToSchema)]
struct Contour(#[schema(inline)] Feature<LineGeometry, ContourProperties>);

#[derive(Serialize, ToSchema)]
struct ContourProperties {
    elevation: f64,
    /// Every fifth line, which maps draw heavier and label.
    index: bool,
}

#[derive(Serialize, ToSchema)]
struct LineGeometry {
    #[schema(inline)]
    r#type: LineType,
    coordinates: Vec<[f64; 2]>,
}

#[derive(Serialize, ToSchema)]
enum LineType {
    LineString,
}

/// Contours for a map's view, at an interval that suits its scale and slopes
#[utoipa::path(get, path = "/api/contours", tag = "Measuring",
    params(
        ("theme" = String, Query, description = "Heights or a difference"),
        ("bbox" = String, Query, description = "West, south, east, north"),
        ("width" = Option<u32>, Query, description = "The box's width on the screen, in pixels. Default: 1024"),
        ("interval" = Option<f64>, Query, description = "In `unit`. Default: one that suits the view"),
        ("unit" = Option<String>, Query, description = "`m`, `ft` or `us-ft`"),
        ("empty" = Option<u16>, Query,
            description = "`204` gives that status in place of 404 where there are no heights"),
    ),
    responses(
        (status = 200, body = ContourMap, content_type = GEO_JSON),
        (status = 204, description = "No heights there, with `empty=204`"),
        (status = 404, description = "No heights there", body = Problem),
    ),
)]
pub async fn contours(context: RequestContext, params: Params) -> Result<Response> {
    let layer = context.layer(params.text("theme")?)?;
    let bounds = params.bounds()?.ok_or(ApiError::Missing("bbox"))?;
    let width = params.count("width", MAX_WIDTH)?.unwrap_or(USUAL_WIDTH);
    let unit: Option<LengthUnit> = params.optional("unit")?;
    let interval = params.get("interval").map(|text| Interval::parse(text, unit, LengthUnit::Metre));
    let interval = interval.transpose().map_err(|cause| ApiError::invalid("interval", cause))?;
    let traced = match context.contour_map(&layer, bounds, width, interval, unit.unwrap_or_default()).await {
        Err(ApiError::NoImagery) => return no_data(&params),
        traced => traced?,
    };
    let spell = move |_: &RequestContext| serde_json::to_vec(&ContourMap::of(traced)).map_err(ApiError::internal);
    let json = context.run(Lane::Medium, spell).await?;
    Ok(([(header::CONTENT_TYPE, GEO_JSON)], context.budgeted(json.into())?).into_response())
}

impl ContourMap {
    fn of(terrain::ContourMap { interval, lines }: terrain::ContourMap) -> Self {
        let contour = |line: ContourLine| {
            let properties = ContourProperties { elevation: interval.elevation(line.level), index: line.is_index() };
            Contour(Feature::new(LineGeometry { r#type: LineType::LineString, coordinates: line.points }, properties))
        };
        let lines = FeatureCollection::new(lines.into_iter().map(contour).collect());
        Self { lines, interval: interval.elevation(1), unit: interval.unit.symbol() }
    }
}
