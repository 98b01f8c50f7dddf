//! Links as OGC API and STAC write them.

use std::fmt::Display;

use serde_json::{Value, json};

use crate::visit::Visit;

pub const JSON: &str = "application/json";
pub const OPENAPI: &str = "application/vnd.oai.openapi+json;version=3.1";

pub fn to(visit: &Visit, relation: impl Display, media_type: &str, path: impl Display) -> Value {
    json!({"rel": relation.to_string(), "type": media_type, "href": visit.link(path)})
}

pub fn to_openapi(visit: &Visit) -> Value {
    to(visit, "service-desc", OPENAPI, "/openapi.json")
}
