//! GetLegendGraphic, from the SLD profile of WMS.

use axum::response::Response;
use terra_tile::PictureFormat;

use super::map_request::MapRequest;
use super::styles::WmsStyle;
use crate::access::RequestContext;
use crate::reply::{ApiError, Result, legend};
use crate::runtime::Lane;

/// The picture has one size. A client that wants the legend of a fitted map adds the map's `BBOX` and system.
pub async fn reply(request: &MapRequest<'_>) -> Result<Response> {
    let MapRequest { context, params, .. } = *request;
    let layer = request.layer("LAYER", params.text("LAYER")?)?;
    let style = WmsStyle::named(params.get("STYLE").unwrap_or_default())?;
    let format = params.picture_format("FORMAT")?.unwrap_or(PictureFormat::Png);
    let view = match params.get("BBOX") {
        Some(_) if style == WmsStyle::Fitted => Some(request.sample_view()?),
        _ => None,
    };
    let layer = style.apply(layer, context, params, view.as_ref()).await?;
    let draw = move |_: &RequestContext| {
        let legend = layer.legend()?.ok_or_else(|| ApiError::invalid("STYLE", legend::ONLY_FOR_NUMBERS))?;
        legend::picture(&legend, format)
    };
    context.run(Lane::Small, draw).await
}
