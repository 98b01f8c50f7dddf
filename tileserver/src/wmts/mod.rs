//! WMTS 1.0, by REST and by key-value pairs.

mod capabilities;
mod units;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::error::{ApiError, Result};
use crate::imagery::{self, Format};
use crate::matrix_set::MatrixSet;
use crate::params::{Params, parse};
use crate::pool::Lane;
use crate::time;
use crate::visit::Visit;
use crate::xml::Xml;

const CONTENT_TYPE: &str = "application/xml";
const OWS: &str = "http://www.opengis.net/ows/1.1";

struct TileRequest<'a> {
    layer: &'a str,
    time: Option<&'a str>,
    set: &'a str,
    matrix: &'a str,
    row: &'a str,
    column: &'a str,
    format: Format,
}

/// WMTS capabilities
#[utoipa::path(get, path = "/wmts/WMTSCapabilities.xml", tag = "OGC", operation_id = "wmtsCapabilities",
    responses((status = 200, content_type = "application/xml")))]
pub async fn capabilities(visit: Visit, headers: HeaderMap) -> Result<Response> {
    let units = units::Units::of_client(&headers);
    visit.work(Lane::Medium, move |visit| Ok(capabilities::document(visit, units).reply(CONTENT_TYPE))).await
}

/// WMTS by key-value pairs
#[utoipa::path(get, path = "/wmts", tag = "OGC", operation_id = "wmts",
    params(("REQUEST" = Option<String>, Query, description = "`GetCapabilities` (the default) or `GetTile`, with the standard's parameters")),
    responses((status = 200, description = "Capabilities or a tile"), (status = 400, description = "An exception report", content_type = "application/xml")),
)]
pub async fn key_value(visit: Visit, params: Params, headers: HeaderMap) -> Response {
    let answer = async {
        match params.get("REQUEST").map(str::to_ascii_lowercase).as_deref() {
            None | Some("getcapabilities") => capabilities(visit, headers).await,
            Some("gettile") => {
                let request = TileRequest {
                    layer: params.text("Layer")?,
                    time: params.get("Time"),
                    set: params.text("TileMatrixSet")?,
                    matrix: params.text("TileMatrix")?,
                    row: params.text("TileRow")?,
                    column: params.text("TileCol")?,
                    format: params.optional("Format")?.unwrap_or(Format::Mixed),
                };
                tile(&visit, request).await
            }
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
pub async fn rest_tile(visit: Visit, Path([layer, time, set, matrix, row, column]): Path<[String; 6]>) -> Response {
    let answer = async {
        let (column, format) = Format::split_extension(&column)?;
        tile(
            &visit,
            TileRequest { layer: &layer, time: Some(&time), set: &set, matrix: &matrix, row: &row, column, format },
        )
        .await
    };
    answer.await.unwrap_or_else(exception)
}

async fn tile(visit: &Visit, request: TileRequest<'_>) -> Result<Response> {
    let theme = visit.choose(request.layer).map_err(|_| ApiError::invalid("Layer", "no such layer"))?;
    let set = MatrixSet::named(visit, request.set)?;
    let (row, column) = (parse("TileRow", request.row)?, parse("TileCol", request.column)?);
    let tile = match time::select(theme, request.time)?.pop() {
        Some(chosen) => {
            imagery::reply(visit, set.subject(chosen, request.matrix, row, column)?, request.format.into()).await?
        }
        None => None,
    };
    tile.map_or_else(|| imagery::blank_tile(set.tile_pixels), Ok)
}

fn exception(error: ApiError) -> Response {
    if !error.is_service_exception() {
        return error.into_response();
    }
    let (status, code) = match (&error, error.parameter()) {
        (ApiError::Missing(_), _) => (StatusCode::BAD_REQUEST, "MissingParameterValue"),
        (ApiError::OutsideMatrix { .. }, _) => (StatusCode::BAD_REQUEST, "TileOutOfRange"),
        (_, Some("REQUEST")) => (StatusCode::NOT_IMPLEMENTED, "OperationNotSupported"),
        _ => (StatusCode::BAD_REQUEST, "InvalidParameterValue"),
    };
    let locator = error.parameter().unwrap_or_default().to_ascii_uppercase();
    let mut xml = Xml::new();
    xml.parent("ows:ExceptionReport", &[("xmlns:ows", &OWS), ("version", &"1.0.0")], |xml| {
        xml.parent("ows:Exception", &[("exceptionCode", &code), ("locator", &locator)], |xml| {
            xml.text("ows:ExceptionText", &error);
        });
    });
    (status, xml.reply(CONTENT_TYPE)).into_response()
}
