//! Cut and fill.

use axum::body::Bytes;
use axum::response::Response;
use terra_mosaic::terrain::Volumes;
use utoipa::IntoParams;

use super::answer::AnswerFormat;
use super::shape;
use crate::access::{Operator, RequestContext};
use crate::reply::{Problem, Result};
use crate::request::Params;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes the query")]
struct VolumeParameters {
    /// A layer of heights
    theme: String,
    /// Another layer, a level in metres, `plane`, `edge` or `lowest`. A difference needs none.
    base: Option<String>,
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

/// Cut, fill, net and area within a polygon
#[utoipa::path(get, path = "/api/volume", tag = "Measuring", operation_id = "volume", params(VolumeParameters),
    responses(
        (status = 200, content((Volumes = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_get(context: RequestContext, params: Params) -> Result<Response> {
    by_post(context, params, Bytes::new()).await
}

/// Cut, fill, net and area within each polygon of some GeoJSON
#[utoipa::path(post, path = "/api/volume", tag = "Measuring", operation_id = "volumeByPost",
    request_body(content = Object, content_type = "application/geo+json"), params(VolumeParameters),
    responses(
        (status = 200, content((Volumes = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_post(context: RequestContext, params: Params, body: Bytes) -> Result<Response> {
    let format = AnswerFormat::of(&params)?;
    let layer = context.layer(params.text("theme")?)?;
    let regions = shape::regions(&context, &params, body).await?;
    let mut volumes = context.volume(&layer, params.get("base"), regions).await;
    if Operator::of(&context).is_err() {
        volumes = volumes.map(Volumes::without_commands);
    }
    format.reply(&context, &params, "volumes", volumes, Volumes::to_csv)
}
