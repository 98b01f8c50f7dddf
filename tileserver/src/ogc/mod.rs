//! OGC API - Tiles: a collection for each theme, with map tiles in every matrix set that holds it.

pub mod tile_sets;

use axum::Json;
use axum::extract::Path;
use serde_json::{Value, json};

use crate::error::Result;
use crate::link::{self, JSON};
use crate::time;
use crate::visit::{Chosen, Visit};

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

/// The OGC API landing page
#[utoipa::path(get, path = "/ogc", tag = "OGC", operation_id = "ogcLanding", responses((status = 200, body = Object)))]
pub async fn landing(visit: Visit) -> Json<Value> {
    let links = [
        link::to(&visit, "self", JSON, "/ogc"),
        link::to_openapi(&visit),
        link::to(&visit, "conformance", JSON, "/ogc/conformance"),
        link::to(&visit, format_args!("{RELATION}/conformance"), JSON, "/ogc/conformance"),
        link::to(&visit, "data", JSON, "/ogc/collections"),
        link::to(&visit, format_args!("{RELATION}/data"), JSON, "/ogc/collections"),
        link::to(&visit, format_args!("{RELATION}/tiling-schemes"), JSON, "/ogc/tileMatrixSets"),
    ];
    Json(json!({"title": "Terra", "description": "Aerial photos, topo maps and relief, as map tiles", "links": links}))
}

/// The OGC API conformance classes
#[utoipa::path(get, path = "/ogc/conformance", tag = "OGC", operation_id = "ogcConformance", responses((status = 200, body = Object)))]
pub async fn conformance() -> Json<Value> {
    Json(json!({"conformsTo": CONFORMS_TO.map(|class| format!("http://www.opengis.net/spec/{class}"))}))
}

/// Every theme as an OGC API collection
#[utoipa::path(get, path = "/ogc/collections", tag = "OGC", operation_id = "ogcCollections", responses((status = 200, body = Object)))]
pub async fn collections(visit: Visit) -> Json<Value> {
    let collections: Vec<Value> = visit.themes().map(|theme| describe(&visit, &theme)).collect();
    Json(json!({"links": [link::to(&visit, "self", JSON, "/ogc/collections")], "collections": collections}))
}

/// A theme, or one vintage of it, as an OGC API collection
#[utoipa::path(get, path = "/ogc/collections/{theme}", tag = "OGC", operation_id = "ogcCollection",
    params(("theme" = String, Path)), responses((status = 200, body = Object)))]
pub async fn collection(visit: Visit, Path(theme): Path<String>) -> Result<Json<Value>> {
    Ok(Json(describe(&visit, &visit.choose(&theme)?)))
}

fn describe(visit: &Visit, chosen: &Chosen) -> Value {
    let id = chosen.selection();
    let mut collection = json!({
        "id": id.to_string(),
        "title": id.to_string(),
        "dataType": "map",
        "extent": time::extent(chosen),
        "links": [
            link::to(visit, "self", JSON, format_args!("/ogc/collections/{id}")),
            link::to(visit, format_args!("{RELATION}/tilesets-map"), JSON, format_args!("/ogc/collections/{id}/map/tiles")),
        ],
    });
    if let Some(credit) = chosen.attribution() {
        collection["attribution"] = crate::xml::escape(&credit).into();
    }
    collection
}
