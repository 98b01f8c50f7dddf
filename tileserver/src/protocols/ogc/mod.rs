//! OGC API - Tiles: a collection for each theme, with map tiles in every matrix set that holds it.

pub mod collections;
pub mod matrix_sets;
pub mod tile_sets;

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use super::metadata::collection::Conformance;
use super::metadata::link::Link;
use crate::access::RequestContext;
use crate::reply::Result;
use crate::runtime::Lane;

/// What the names of OGC's own link relations begin with.
const RELATION: &str = "http://www.opengis.net/def/rel/ogc/1.0";
const CONFORMS_TO: [&str; 12] = [
    "ogcapi-common-1/1.0/conf/core",
    "ogcapi-common-1/1.0/conf/landing-page",
    "ogcapi-common-1/1.0/conf/json",
    "ogcapi-common-2/1.0/conf/collections",
    "ogcapi-tiles-1/1.0/conf/core",
    "ogcapi-tiles-1/1.0/conf/tileset",
    "ogcapi-tiles-1/1.0/conf/tilesets-list",
    "ogcapi-tiles-1/1.0/conf/geodata-tilesets",
    "ogcapi-tiles-1/1.0/conf/png",
    "ogcapi-tiles-1/1.0/conf/jpeg",
    "tms/2.0/conf/json-tilematrixset",
    "tms/2.0/conf/json-tilesetmetadata",
];

#[derive(Serialize, ToSchema)]
pub struct LandingPage {
    title: String,
    description: String,
    links: Vec<Link>,
}

/// The OGC API landing page
#[utoipa::path(get, path = "/ogc", tag = "OGC", operation_id = "ogcLanding", responses((status = 200, body = LandingPage)))]
pub async fn landing(context: RequestContext) -> Result<Json<LandingPage>> {
    let site = context.run(Lane::Small, RequestContext::site).await?;
    let description = site.about.unwrap_or_else(|| "Aerial photos, topo maps and relief, as map tiles".to_owned());
    let links = vec![
        Link::to_json(&context, "self", "/ogc"),
        Link::to_openapi(&context),
        Link::to_json(&context, "conformance", "/ogc/conformance"),
        Link::to_json(&context, format_args!("{RELATION}/conformance"), "/ogc/conformance"),
        Link::to_json(&context, "data", "/ogc/collections"),
        Link::to_json(&context, format_args!("{RELATION}/data"), "/ogc/collections"),
        Link::to_json(&context, format_args!("{RELATION}/tiling-schemes"), "/ogc/tileMatrixSets"),
    ];
    Ok(Json(LandingPage { title: site.title, description, links }))
}

/// The OGC API conformance classes
#[utoipa::path(get, path = "/ogc/conformance", tag = "OGC", operation_id = "ogcConformance",
    responses((status = 200, body = Conformance)))]
pub async fn conformance() -> Json<Conformance> {
    let uris = CONFORMS_TO.iter().map(|class| format!("http://www.opengis.net/spec/{class}"));
    Json(Conformance { conforms_to: uris.collect() })
}
