//! What the colours of a layer mean.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_grid::{Bounds, Crs};
use terra_mosaic::{Legend, Look, sample_view};
use utoipa::ToSchema;

use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{ApiError, Problem, Result, legend};
use crate::request::style::{self, StyleParameters};
use crate::request::{Params, params};
use crate::runtime::Lane;

/// A straight blend between so many is as good as the ramp itself.
const LISTED_COLOURS: usize = 33;

#[derive(Serialize, ToSchema)]
#[schema(as = Legend)]
struct LayerLegend {
    theme: String,
    /// Such as `Height`, `Change in height` or `NDVI`.
    title: String,
    #[schema(required)]
    unit: Option<String>,
    ramp: String,
    /// The numbers at the ramp's two ends. Those beyond have the colour of the nearer end.
    #[schema(value_type = Vec<f64>, min_items = 2, max_items = 2)]
    range: [f64; 2],
    /// For the low end, the middle and the high end.
    #[schema(value_type = Vec<String>, min_items = 3, max_items = 3)]
    labels: [String; 3],
    /// As `#rrggbb`, evenly spaced from the low end to the high.
    colours: Vec<String>,
}

/// The legend of colour relief, a difference or values
///
/// Give its `ramp`, `range` and the same `unit` to tiles, cutouts or WMS to have them drawn in these colours.
#[utoipa::path(get, path = "/api/legend", tag = "Catalog",
    params(
        ("theme" = String, Query, description = "A layer of relief or values, or the change between two of its dates"),
        ("bbox" = Option<String>, Query, description = "Fits the range to this area: west, south, east and north, in degrees"),
        ("format" = Option<String>, Query, description = "`json` (the default), `png`, `jpg` or `webp`"),
        StyleParameters,
    ),
    responses(
        (status = 200, body = LayerLegend),
        (status = 400, description = "The theme holds pictures", body = Problem),
    ),
)]
pub async fn legend(context: RequestContext, params: Params) -> Result<Response> {
    let mut layer = context.layer(params.text("theme")?)?;
    if !layer.kind().holds_numbers() {
        return Err(ApiError::invalid("theme", legend::ONLY_FOR_NUMBERS));
    }
    layer = layer.in_style(style::with_look(&params, Look::Colour)?)?;
    let format = match params.keyword("format").as_deref() {
        None | Some("json") => None,
        Some(name) => Some(params::picture_format("format", name)?),
    };
    if let Some(bounds) = params.bounds()? {
        layer = fitted(layer, bounds).await?;
    }
    let describe = move |_: &RequestContext| {
        let legend = layer.legend()?.ok_or_else(|| ApiError::invalid("theme", legend::ONLY_FOR_NUMBERS))?;
        match format {
            Some(format) => legend::picture(&legend, format),
            None => Ok(Json(listed(&layer, legend)).into_response()),
        }
    };
    context.run(Lane::Small, describe).await
}

/// An area that holds none of the layer leaves it with its own range.
async fn fitted(layer: VisibleLayer, bounds: Bounds) -> Result<VisibleLayer> {
    let Some(shown) = layer.bounds().intersection(&bounds) else { return Ok(layer) };
    // It may also be too thin a strip to sample.
    match sample_view(Crs::wgs84(), shown.unwrapped()) {
        Ok(view) => layer.fitted_to(&view).await,
        Err(_) => Ok(layer),
    }
}

fn listed(layer: &VisibleLayer, legend: Legend) -> LayerLegend {
    let colours = legend.ramp.colours(LISTED_COLOURS).into_iter().map(|colour| colour.0);
    LayerLegend {
        theme: layer.selection().to_string(),
        labels: legend.labels(),
        colours: colours.map(|[red, green, blue, _]| format!("#{red:02x}{green:02x}{blue:02x}")).collect(),
        ramp: legend.ramp.to_string(),
        range: legend.range.ends(),
        title: legend.title,
        unit: legend.unit,
    }
}
