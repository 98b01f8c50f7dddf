//! Errors as WMS service exceptions.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::version::Version;
use crate::reply::ApiError;
use crate::reply::xml::{Attributes, Xml};

const NAMESPACE: &str = "http://www.opengis.net/ogc";

pub fn reply(version: Version, error: ApiError) -> Response {
    if !error.is_service_exception() {
        return error.into_response();
    }
    let locator = error.parameter().unwrap_or_default().to_ascii_uppercase();
    let code = code(version, &error, &locator);
    let number = version.number();
    // Version 1.1.1 has neither a namespace nor a locator.
    let report: Attributes = match version {
        Version::V1_1_1 => &[("version", &number)],
        Version::V1_3_0 => &[("version", &number), ("xmlns", &NAMESPACE)],
    };
    let exception: Attributes = match version {
        Version::V1_1_1 => &[("code", &code)],
        Version::V1_3_0 => &[("code", &code), ("locator", &locator)],
    };
    let mut xml = Xml::new();
    xml.parent("ServiceExceptionReport", report, |xml| {
        xml.text_with("ServiceException", exception, &error);
    });
    (StatusCode::BAD_REQUEST, xml.reply(version.pick("application/vnd.ogc.se_xml", "text/xml"))).into_response()
}

fn code(version: Version, error: &ApiError, parameter: &str) -> &'static str {
    if matches!(error, ApiError::Missing(_)) {
        return "MissingParameterValue";
    }
    match parameter {
        "REQUEST" => "OperationNotSupported",
        "FORMAT" | "INFO_FORMAT" => "InvalidFormat",
        "CRS" | "SRS" => version.pick("InvalidSRS", "InvalidCRS"),
        "LAYER" | "LAYERS" | "QUERY_LAYERS" => "LayerNotDefined",
        "STYLE" | "STYLES" => "StyleNotDefined",
        "I" | "J" | "X" | "Y" => "InvalidPoint",
        "TIME" => "InvalidDimensionValue",
        _ => "InvalidParameterValue",
    }
}
