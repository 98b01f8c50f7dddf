//! WMS 1.1.1 and 1.3.0.

mod capabilities;
mod feature_info;
mod map;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};
use crate::xml::Xml;

const MAX_SIDE_PIXELS: u32 = 5000;
const MAX_LAYERS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    V1_1_1,
    V1_3_0,
}

impl Version {
    /// The newest version that is no newer than the one asked for, else the oldest.
    fn negotiate(asked: &str) -> Self {
        let numbers: Vec<u32> = asked.split('.').filter_map(|number| number.parse().ok()).collect();
        if numbers.as_slice() >= [1, 3].as_slice() { Self::V1_3_0 } else { Self::V1_1_1 }
    }

    /// Whichever of two spellings belongs to this version.
    fn pick<T>(self, old: T, new: T) -> T {
        if self == Self::V1_1_1 { old } else { new }
    }

    fn number(self) -> &'static str {
        self.pick("1.1.1", "1.3.0")
    }

    fn crs_key(self) -> &'static str {
        self.pick("SRS", "CRS")
    }
}

/// One address at which WMS is served.
pub struct Endpoint {
    pub path: &'static str,
    pub default_version: Version,
    /// Layers that stand in the capabilities in place of the themes' own names.
    pub aliases: Option<Vec<(&'static str, Chosen)>>,
}

impl Endpoint {
    fn layer(&self, visit: &Visit, parameter: &'static str, name: &str) -> Result<Chosen> {
        match self.aliases.iter().flatten().find(|(alias, _)| alias.eq_ignore_ascii_case(name)) {
            Some((_, chosen)) => Ok(chosen.clone()),
            None => visit
                .choose(name)
                .map_err(|_| ApiError::invalid(parameter, "no such layer; the capabilities list them")),
        }
    }

    pub async fn answer(self, visit: Visit, params: Params) -> Response {
        let asked = params.get("VERSION").or(params.get("WMTVER"));
        // With no version, the name under which the system comes says which axis order is meant.
        let implied = params.get("SRS").map(|_| Version::V1_1_1).or(params.get("CRS").map(|_| Version::V1_3_0));
        let version = asked.map(Version::negotiate).or(implied).unwrap_or(self.default_version);
        let answer = match params.get("REQUEST").map(str::to_ascii_lowercase).as_deref() {
            None | Some("getcapabilities" | "capabilities") => {
                visit.work(Lane::Medium, move |visit| Ok(capabilities::reply(visit, &self, version))).await
            }
            Some("getmap" | "map") => map::reply(&visit, &self, version, &params).await,
            Some("getfeatureinfo") => feature_info::reply(&visit, &self, version, &params).await,
            Some(_) => Err(ApiError::invalid("REQUEST", "expected GetCapabilities, GetMap or GetFeatureInfo")),
        };
        answer.unwrap_or_else(|error| exception(version, error))
    }
}

/// WMS 1.1.1 and 1.3.0
#[utoipa::path(get, path = "/wms", tag = "OGC", operation_id = "wms",
    params(("REQUEST" = Option<String>, Query, description = "`GetCapabilities` (the default), `GetMap` or `GetFeatureInfo`, with the standard's parameters")),
    responses((status = 200, description = "Capabilities, a map or what is at a pixel"), (status = 400, description = "A service exception", content_type = "text/xml")),
)]
pub async fn service(visit: Visit, params: Params) -> Response {
    Endpoint { path: "/wms", default_version: Version::V1_3_0, aliases: None }.answer(visit, params).await
}

fn exception(version: Version, error: ApiError) -> Response {
    if !error.is_service_exception() {
        return error.into_response();
    }
    let locator = error.parameter().unwrap_or_default().to_ascii_uppercase();
    let code = match locator.as_str() {
        _ if matches!(error, ApiError::Missing(_)) => "MissingParameterValue",
        "REQUEST" => "OperationNotSupported",
        "FORMAT" | "INFO_FORMAT" => "InvalidFormat",
        "CRS" | "SRS" => version.pick("InvalidSRS", "InvalidCRS"),
        "LAYERS" | "QUERY_LAYERS" => "LayerNotDefined",
        "STYLES" => "StyleNotDefined",
        "I" | "J" | "X" | "Y" => "InvalidPoint",
        "TIME" => "InvalidDimensionValue",
        _ => "InvalidParameterValue",
    };
    let root: crate::xml::Attributes = &[("version", &version.number()), ("xmlns", &"http://www.opengis.net/ogc")];
    let detail: crate::xml::Attributes = &[("code", &code), ("locator", &locator)];
    // Version 1.1.1 has neither a namespace nor a locator.
    let count = version.pick(1, 2);
    let mut xml = Xml::new();
    xml.parent("ServiceExceptionReport", &root[..count], |xml| {
        xml.text_with("ServiceException", &detail[..count], &error);
    });
    (StatusCode::BAD_REQUEST, xml.reply(version.pick("application/vnd.ogc.se_xml", "text/xml"))).into_response()
}
