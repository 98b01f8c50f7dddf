//! STAC API 1.0: a collection for each theme, and an item for each scene.

mod item;
pub mod search;

use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use terra_warehouse::SceneQuery;

use crate::api::GEO_JSON;
use crate::error::{ApiError, Result};
use crate::link::{self, JSON};
use crate::pool::Lane;
use crate::time;
use crate::visit::{Chosen, Visit};

const STAC_VERSION: &str = "1.0.0";
const CONFORMS_TO: [&str; 6] = [
    "https://api.stacspec.org/v1.0.0/core",
    "https://api.stacspec.org/v1.0.0/collections",
    "https://api.stacspec.org/v1.0.0/item-search",
    "https://api.stacspec.org/v1.0.0/ogcapi-features",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/core",
    "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/geojson",
];

/// The STAC catalog
#[utoipa::path(get, path = "/stac", tag = "STAC", operation_id = "stacLanding", responses((status = 200, body = Object)))]
pub async fn landing(visit: Visit) -> Json<Value> {
    let search = |method: &str| {
        let mut link = link::to(&visit, "search", GEO_JSON, "/stac/search");
        link["method"] = method.into();
        link
    };
    let mut links = vec![
        link::to(&visit, "self", JSON, "/stac"),
        link::to(&visit, "root", JSON, "/stac"),
        link::to_openapi(&visit),
        link::to(&visit, "conformance", JSON, "/stac/conformance"),
        link::to(&visit, "data", JSON, "/stac/collections"),
        search("GET"),
        search("POST"),
    ];
    links.extend(visit.themes().map(|theme| link::to(&visit, "child", JSON, collection_path(&theme))));
    Json(json!({
        "type": "Catalog",
        "stac_version": STAC_VERSION,
        "id": "terra",
        "title": "Terra",
        "description": "The scenes in this Terra warehouse",
        "conformsTo": CONFORMS_TO,
        "links": links,
    }))
}

/// The STAC conformance classes
#[utoipa::path(get, path = "/stac/conformance", tag = "STAC", operation_id = "stacConformance", responses((status = 200, body = Object)))]
pub async fn conformance() -> Json<Value> {
    Json(json!({"conformsTo": CONFORMS_TO}))
}

/// Every theme as a STAC collection
#[utoipa::path(get, path = "/stac/collections", tag = "STAC", operation_id = "stacCollections", responses((status = 200, body = Object)))]
pub async fn collections(visit: Visit) -> Json<Value> {
    Json(json!({
        "collections": visit.themes().map(|theme| describe(&visit, &theme)).collect::<Value>(),
        "links": [link::to(&visit, "self", JSON, "/stac/collections"), link::to(&visit, "root", JSON, "/stac")],
    }))
}

/// One theme as a STAC collection
#[utoipa::path(get, path = "/stac/collections/{theme}", tag = "STAC", operation_id = "stacCollection",
    params(("theme" = String, Path)), responses((status = 200, body = Object)))]
pub async fn collection(visit: Visit, Path(theme): Path<String>) -> Result<Json<Value>> {
    Ok(Json(describe(&visit, &visit.choose(&theme)?)))
}

/// One scene as a STAC item
#[utoipa::path(get, path = "/stac/collections/{theme}/items/{scene}", tag = "STAC", operation_id = "stacItem",
    params(("theme" = String, Path), ("scene" = String, Path)),
    responses((status = 200, body = Object, content_type = "application/geo+json")))]
pub async fn one_item(visit: Visit, Path([theme, scene]): Path<[String; 2]>) -> Result<Response> {
    const NO_SCENE: ApiError = ApiError::NotFound("scene");
    let query = SceneQuery { ids: Some(vec![scene.parse().map_err(|_| NO_SCENE)?]), ..visit.choose(&theme)?.query() };
    let item =
        visit.work(Lane::Small, move |visit| item::of(visit, &visit.scenes(query).next().ok_or(NO_SCENE)??)).await?;
    Ok(([(header::CONTENT_TYPE, GEO_JSON)], Json(item)).into_response())
}

fn collection_path(theme: &Chosen) -> String {
    format!("/stac/collections/{}", theme.selection())
}

fn describe(visit: &Visit, theme: &Chosen) -> Value {
    let path = collection_path(theme);
    let provider = |name: &str| json!({"name": name, "roles": ["producer"]});
    json!({
        "type": "Collection",
        "stac_version": STAC_VERSION,
        "id": theme.selection().to_string(),
        "title": theme.selection().to_string(),
        "description": format!("The scenes of the {} theme \"{}\"", theme.kind(), theme.name()),
        // The word of STAC 1.0 for a licence that it has no identifier for.
        "license": "proprietary",
        "providers": theme.attributions().into_iter().map(provider).collect::<Value>(),
        "extent": time::extent(theme),
        "summaries": {"terra:vintage": theme.vintages().map(|summary| summary.vintage).collect::<Vec<_>>()},
        "links": [
            link::to(visit, "self", JSON, &path),
            link::to(visit, "root", JSON, "/stac"),
            link::to(visit, "parent", JSON, "/stac"),
            link::to(visit, "items", GEO_JSON, format_args!("{path}/items")),
        ],
    })
}
