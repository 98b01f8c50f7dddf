//! STAC API 1.0: a collection for each theme, and an item for each scene.

pub mod collections;
mod criteria;
mod datetime;
pub mod item;
pub mod search;
mod shape;

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use super::metadata::collection::Conformance;
use super::metadata::link::Link;
use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{GEO_JSON, Result};
use crate::runtime::Lane;

const STAC_VERSION: &str = "1.0.0";
const CONFORMS_TO: [&str; 6] = [
    "https://api.stacspec.org/v1.0.0/core",
    "https://api.stacspec.org/v1.0.0/collections",
    "https://api.stacspec.org/v1.0.0/item-search",
    "https://api.stacspec.org/v1.0.0/ogcapi-features",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/core",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/geojson",
];

#[derive(Serialize, ToSchema)]
pub struct StacCatalog {
    r#type: &'static str,
    stac_version: &'static str,
    id: &'static str,
    title: String,
    description: String,
    #[serde(rename = "conformsTo")]
    conforms_to: Vec<&'static str>,
    links: Vec<Link>,
}

/// The STAC catalog
#[utoipa::path(get, path = "/stac", tag = "STAC", operation_id = "stacLanding", responses((status = 200, body = StacCatalog)))]
pub async fn landing(context: RequestContext) -> Result<Json<StacCatalog>> {
    let site = context.run(Lane::Small, RequestContext::site).await?;
    let search_by = |method| Link { method: Some(method), ..Link::new(&context, "search", GEO_JSON, "/stac/search") };
    let mut links = vec![
        Link::to_json(&context, "self", "/stac"),
        root_link(&context),
        Link::to_openapi(&context),
        Link::to_json(&context, "conformance", "/stac/conformance"),
        Link::to_json(&context, "data", "/stac/collections"),
        search_by("GET"),
        search_by("POST"),
    ];
    links.extend(context.themes().map(|theme| Link::to_json(&context, "child", collection_path(&theme))));
    Ok(Json(StacCatalog {
        r#type: "Catalog",
        stac_version: STAC_VERSION,
        id: "terra",
        title: site.title,
        description: site.about.unwrap_or_else(|| "The scenes in this Terra warehouse".to_owned()),
        conforms_to: CONFORMS_TO.to_vec(),
        links,
    }))
}

/// The STAC conformance classes
#[utoipa::path(get, path = "/stac/conformance", tag = "STAC", operation_id = "stacConformance",
    responses((status = 200, body = Conformance)))]
pub async fn conformance() -> Json<Conformance> {
    Json(Conformance { conforms_to: CONFORMS_TO.map(str::to_owned).to_vec() })
}

fn root_link(context: &RequestContext) -> Link {
    Link::to_json(context, "root", "/stac")
}

fn collection_path(layer: &VisibleLayer) -> String {
    format!("/stac/collections/{}", layer.selection())
}
