//! Links as OGC API and STAC write them.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::access::RequestContext;
use crate::reply::{JSON, OPENAPI};

#[derive(Serialize, ToSchema)]
pub struct Link {
    pub rel: String,
    #[serde(rename = "type")]
    pub media_type: &'static str,
    pub href: String,
    /// Whether `href` has variables in braces.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub templated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub method: Option<&'static str>,
    /// What to send with a POST.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub body: Option<Map<String, Value>>,
}

impl Link {
    pub fn new(context: &RequestContext, relation: impl Display, media_type: &'static str, path: impl Display) -> Self {
        Self {
            rel: relation.to_string(),
            media_type,
            href: context.url(path),
            templated: None,
            method: None,
            body: None,
        }
    }

    pub fn to_json(context: &RequestContext, relation: impl Display, path: impl Display) -> Self {
        Self::new(context, relation, JSON, path)
    }

    pub fn to_openapi(context: &RequestContext) -> Self {
        Self::new(context, "service-desc", OPENAPI, "/openapi.json")
    }
}
