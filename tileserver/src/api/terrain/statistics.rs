//! Heights or values within polygons.

use axum::body::Bytes;
use axum::response::Response;
use terra_mosaic::terrain::Statistics;
use utoipa::IntoParams;

use super::answer::AnswerFormat;
use super::shape;
use crate::access::RequestContext;
use crate::reply::{Problem, Result};
use crate::request::Params;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes the query")]
struct StatisticsParameters {
    /// Heights, a difference or values
    theme: String,
    /// A polygon's corners: `lon,lat,lon,lat` and so on. Default: all of the layer
    area: Option<String>,
    /// In place of `area`: west, south, east, north
    bbox: Option<String>,
    /// What to call a shape that is in the query
    name: Option<String>,
    /// `json` or `csv`
    format: Option<String>,
    /// Of the CSV: `m`, `ft` or `us-ft`. JSON is always in metres.
    unit: Option<String>,
    /// `204` gives that status in place of 404 where there is no data
    empty: Option<u16>,
}

/// The range, mean and percentiles within a polygon
#[utoipa::path(get, path = "/api/statistics", tag = "Measuring", operation_id = "statistics",
    params(StatisticsParameters),
    responses(
        (status = 200, content((Statistics = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_get(context: RequestContext, params: Params) -> Result<Response> {
    by_post(context, params, Bytes::new()).await
}

/// The range, mean and percentiles within each polygon of some GeoJSON
#[utoipa::path(post, path = "/api/statistics", tag = "Measuring", operation_id = "statisticsByPost",
    request_body(content = Object, content_type = "application/geo+json"), params(StatisticsParameters),
    responses(
        (status = 200, content((Statistics = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_post(context: RequestContext, params: Params, body: Bytes) -> Result<Response> {
    let format = AnswerFormat::of(&params)?;
    let layer = context.layer(params.text("theme")?)?;
    let regions = shape::regions(&context, &params, body).await?;
    let statistics = context.statistics(&layer, regions).await;
    format.reply(&context, &params, "statistics", statistics, Statistics::to_csv)
}
