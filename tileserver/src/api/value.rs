//! The value or the height that one layer has at a point.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::RequestContext;
use crate::reply::{ApiError, Problem, Result};
use crate::request::Params;
use crate::runtime::Lane;

#[derive(Serialize, ToSchema)]
struct PointValue {
    theme: String,
    value: f64,
    /// `m` for relief. An index has none.
    #[schema(required)]
    unit: Option<String>,
    /// What a theme of values measures, such as `ndvi` or `temperature`, if that is known.
    #[schema(required)]
    quantity: Option<String>,
}

/// The value at a point
#[utoipa::path(get, path = "/api/value", tag = "Catalog",
    params(
        ("theme" = String, Query, description = "A layer of values or relief, or the change between two of its dates"),
        ("lon" = f64, Query),
        ("lat" = f64, Query),
        ("empty" = Option<u16>, Query, description = "`204` gives that status in place of 404 where there is no value"),
    ),
    responses(
        (status = 200, body = PointValue),
        (status = 204, description = "No value there, with `empty=204`"),
        (status = 400, description = "The theme holds pictures", body = Problem),
        (status = 404, description = "No value there", body = Problem),
    ),
)]
pub async fn value(context: RequestContext, params: Params) -> Result<Response> {
    let point = params.required_point()?;
    let layer = context.layer(params.get("theme").ok_or(ApiError::Missing("theme"))?)?;
    let read = move |_: &RequestContext| {
        let describe = |value: f64| PointValue {
            theme: layer.selection().to_string(),
            value,
            unit: layer.unit().map(str::to_owned),
            quantity: layer.quantity().map(str::to_owned),
        };
        Ok(layer.value(point)?.map(describe))
    };
    match context.run(Lane::Small, read).await? {
        Some(value) => Ok(Json(value).into_response()),
        None => params.no_imagery(),
    }
}
