//! WMTS 1.0, by REST and by key-value pairs.

mod capabilities;
mod get_tile;
mod units;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::access::RequestContext;
use crate::reply::xml::Xml;
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::runtime::Lane;
use get_tile::TileRequest;
use units::ClientUnits;

const XML: &str = "application/xml";
const OWS: &str = "http://www.opengis.net/ows/1.1";

/// WMTS capabilities
#[utoipa::path(get, path = "/wmts/WMTSCapabilities.xml", tag = "OGC", operation_id = "wmtsCapabilities",
    responses((status = 200, content_type = XML)))]
pub async fn capabilities(context: RequestContext, headers: HeaderMap) -> Result<Response> {
    let units = ClientUnits::of(&headers);
    context.run(Lane::Catalog, move |context| Ok(capabilities::document(context, units)?.reply(XML))).await
}

/// WMTS by key-value pairs
#[utoipa::path(get, path = "/wmts", tag = "OGC", operation_id = "wmts",
    params((
        "REQUEST" = Option<String>, Query,
        description = "`GetCapabilities` (the default) or `GetTile`, with the standard's parameters",
    )),
    responses(
        (status = 200, description = "Capabilities or a tile"),
        (status = 400, description = "An exception report", content_type = XML),
    ),
)]
pub async fn key_value(context: RequestContext, params: Params, headers: HeaderMap) -> Response {
    let answer = async {
        match params.keyword("REQUEST").as_deref() {
            None | Some("getcapabilities") => capabilities(context, headers).await,
            Some("gettile") => TileRequest::of_params(&params)?.answer(&context).await,
            Some(_) => Err(ApiError::invalid("REQUEST", "expected GetCapabilities or GetTile")),
        }
    };
    answer.await.unwrap_or_else(exception)
}

/// A WMTS tile by REST
#[utoipa::path(get, path = "/wmts/{theme}/{time}/{set}/{matrix}/{row}/{column}", tag = "OGC", operation_id = "wmtsTile",
    params(
        ("theme" = String, Path),
        ("time" = String, Path, description = "A vintage, or `current`"),
        ("set" = String, Path, example = "WebMercatorQuad"),
        ("matrix" = u8, Path),
        ("row" = u32, Path),
        ("column" = String, Path, description = "May end in `.jpg`, `.png` or `.webp`"),
    ),
    responses((status = 200, description = "Transparent where there is no imagery", content_type = "image/*")),
)]
pub async fn rest_tile(context: RequestContext, Path(parts): Path<[String; 6]>) -> Response {
    let answer = async { TileRequest::of_path(&parts)?.answer(&context).await };
    answer.await.unwrap_or_else(exception)
}

fn exception(error: ApiError) -> Response {
    if !error.is_service_exception() {
        return error.into_response();
    }
    let is_unknown_operation = error.parameter() == Some("REQUEST");
    let status = if is_unknown_operation { StatusCode::NOT_IMPLEMENTED } else { StatusCode::BAD_REQUEST };
    let code = match error {
        ApiError::Missing(_) => "MissingParameterValue",
        ApiError::OutsideMatrix { .. } => "TileOutOfRange",
        _ if is_unknown_operation => "OperationNotSupported",
        _ => "InvalidParameterValue",
    };
    let locator = error.parameter().unwrap_or_default().to_ascii_uppercase();
    let mut xml = Xml::new();
    xml.parent("ows:ExceptionReport", &[("xmlns:ows", &OWS), ("version", &"1.0.0")], |xml| {
        xml.parent("ows:Exception", &[("exceptionCode", &code), ("locator", &locator)], |xml| {
            xml.text("ows:ExceptionText", &error);
        });
    });
    (status, xml.reply(XML)).into_response()
}
