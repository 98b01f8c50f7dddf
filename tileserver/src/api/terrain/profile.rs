//! Heights or values along lines.

use axum::body::Bytes;
use axum::response::Response;
use terra_mosaic::terrain::{MAX_PROFILE_LAYERS, Profiles, Spacing};
use utoipa::IntoParams;

use super::answer::AnswerFormat;
use super::shape;
use crate::access::RequestContext;
use crate::reply::{ApiError, Problem, Result};
use crate::request::Params;

const MAX_SAMPLES: u32 = 10_000;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes the query")]
struct ProfileParameters {
    /// Up to 16 layers, with commas between
    theme: String,
    /// A line's corners: `lon,lat,lon,lat` and so on
    line: Option<String>,
    /// Metres from one sample to the next. Default: a stored pixel, up to 1,000 samples
    step: Option<f64>,
    /// In place of `step`: so many from end to end
    samples: Option<u32>,
    /// What to call a shape that is in the query
    name: Option<String>,
    /// `json` or `csv`
    format: Option<String>,
    /// Of the CSV: `m`, `ft` or `us-ft`. JSON is always in metres.
    unit: Option<String>,
    /// `204` gives that status in place of 404 where there is no data
    empty: Option<u16>,
}

/// Heights or values along a line, for several layers at once
#[utoipa::path(get, path = "/api/profile", tag = "Measuring", operation_id = "profile", params(ProfileParameters),
    responses(
        (status = 200, content((Profiles = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_get(context: RequestContext, params: Params) -> Result<Response> {
    by_post(context, params, Bytes::new()).await
}

/// Heights or values along each line of some GeoJSON
#[utoipa::path(post, path = "/api/profile", tag = "Measuring", operation_id = "profileByPost",
    request_body(content = Object, content_type = "application/geo+json"), params(ProfileParameters),
    responses(
        (status = 200, content((Profiles = "application/json"), (String = "text/csv"))),
        (status = 204, description = "No data there, with `empty=204`"),
        (status = 400, description = "A shape that cannot be measured, or a request past the limit", body = Problem),
        (status = 404, description = "No data there", body = Problem),
    ),
)]
pub async fn by_post(context: RequestContext, params: Params, body: Bytes) -> Result<Response> {
    let format = AnswerFormat::of(&params)?;
    let step = params.read("step", |text| {
        Spacing::parse(text, Default::default()).map_err(|cause| ApiError::invalid("step", cause))
    })?;
    let spacing = step.or(params.count("samples", MAX_SAMPLES)?.map(Spacing::Samples)).unwrap_or(Spacing::Native);
    // One more than may be is enough for a refusal.
    let names = params.text("theme")?.split(',').take(MAX_PROFILE_LAYERS + 1);
    let layers = names.map(|name| context.layer(name.trim())).collect::<Result<Vec<_>>>()?;
    let transects = shape::transects(&context, &params, body).await?;
    let profiles = context.profile(&layers, transects, spacing).await;
    format.reply(&context, &params, "profile", profiles, Profiles::to_csv)
}
