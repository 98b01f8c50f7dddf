//! Every route, and the OpenAPI document that is made from the same list.
//!
//! To add a route:
//!
//! 1. Write its handler under `protocols/` if GIS clients speak it, or else under `api/`. Give it a `#[utoipa::path]`,
//!    a `RequestContext` to ask and a serde struct to answer with. `api/elevation.rs` is a short one to copy.
//! 2. Add it to the list below.
//! 3. Run this file's test with `TERRA_UPDATE_OPENAPI=1`. That rewrites `openapi.json`, from which the web map's reply
//!    types are generated.
//! 4. Describe it in `docs/api.md`.
//!
//! `tests/terra/serving/private.rs` aims every route in that document at a private theme. If the path has a parameter
//! whose name that test does not know, it fails until it is told what to put there.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Info, OpenApi, SecurityRequirement, Server};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{RequestContext, is_admin_path};
use crate::protocols::{ogc, stac, terraserver, tiles, vector_tiles, wms, wmts, xyz};
use crate::reply::OPENAPI;
use crate::{admin, api};

pub fn router() -> Router {
    // People end the addresses that they paste with a slash as often as not.
    let other_spellings = Router::new()
        .route("/admin/", get(api::static_files::to_console))
        .route("/ogc/", get(ogc::landing))
        .route("/stac/", get(stac::landing))
        .route("/wms/", get(wms::service))
        .route("/wmts/", get(wmts::key_value))
        .route("/wmts/1.0.0/WMTSCapabilities.xml", get(wmts::capabilities));
    Router::from(documented_routes()).merge(other_spellings).fallback(api::static_files::file)
}

fn documented_routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .merge(admin::routes())
        .routes(routes!(api::themes::themes))
        .routes(routes!(api::vintages::vintages))
        .routes(routes!(api::areas::areas))
        .routes(routes!(api::coverage::coverage))
        .routes(routes!(api::scene_search::search))
        .routes(routes!(api::scenes::one))
        .routes(routes!(api::originals::own_file))
        .routes(routes!(api::originals::by_name))
        .routes(routes!(api::elevation::elevation))
        .routes(routes!(api::value::value))
        .routes(routes!(api::legend::legend))
        .routes(routes!(api::terrain::volume::by_get, api::terrain::volume::by_post))
        .routes(routes!(api::terrain::profile::by_get, api::terrain::profile::by_post))
        .routes(routes!(api::terrain::statistics::by_get, api::terrain::statistics::by_post))
        .routes(routes!(api::terrain::contours::contours))
        .routes(routes!(api::featured::featured))
        .routes(routes!(api::site::site))
        .routes(routes!(api::site::logo))
        .routes(routes!(api::site::coordinates))
        .routes(routes!(api::cutout::cutout))
        .routes(routes!(api::cutout::size))
        .routes(routes!(api::places::search))
        .routes(routes!(api::places::nearest))
        .routes(routes!(api::overlays::list::list))
        .routes(routes!(api::overlays::features::one))
        .routes(routes!(api::overlays::features::at_point))
        .routes(routes!(api::status::status))
        .routes(routes!(api::health::health))
        .routes(routes!(api::health::ready))
        .routes(routes!(api::metrics::metrics))
        .routes(routes!(openapi))
        .routes(routes!(tiles::tile))
        .routes(routes!(xyz::tile))
        .routes(routes!(xyz::tile_json))
        .routes(routes!(vector_tiles::features))
        .routes(routes!(vector_tiles::labels))
        .routes(routes!(vector_tiles::tile_json))
        .routes(routes!(wmts::capabilities))
        .routes(routes!(wmts::key_value))
        .routes(routes!(wmts::rest_tile))
        .routes(routes!(wms::service))
        .routes(routes!(ogc::landing))
        .routes(routes!(ogc::conformance))
        .routes(routes!(ogc::collections::list))
        .routes(routes!(ogc::collections::one))
        .routes(routes!(ogc::matrix_sets::list))
        .routes(routes!(ogc::matrix_sets::one))
        .routes(routes!(ogc::tile_sets::list))
        .routes(routes!(ogc::tile_sets::one))
        .routes(routes!(ogc::tile_sets::tile))
        .routes(routes!(stac::landing))
        .routes(routes!(stac::conformance))
        .routes(routes!(stac::collections::list))
        .routes(routes!(stac::collections::one))
        .routes(routes!(stac::item::one))
        .routes(routes!(stac::search::in_collection))
        .routes(routes!(stac::search::by_get, stac::search::by_post))
        .routes(routes!(terraserver::tile))
        .routes(routes!(terraserver::map))
        .routes(routes!(terraserver::utm::to_utm))
        .routes(routes!(terraserver::utm::to_degrees))
        .routes(routes!(terraserver::tile_metadata::one))
        .routes(routes!(terraserver::tile_metadata::list))
}

fn document() -> OpenApi {
    let mut document = documented_routes().into_openapi();
    document.info = Info::new("Terra", env!("CARGO_PKG_VERSION"));
    let description = "Query keys may be in any case. A bad parameter is 400, and names itself. \
                       Imagery that no mirror can read is 503.";
    document.info.description = Some(description.to_owned());

    let components = document.components.get_or_insert_default();
    components.add_security_scheme("header", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.add_security_scheme("query", SecurityScheme::ApiKey(ApiKey::Query(ApiKeyValue::new("token"))));
    let anonymous = SecurityRequirement::default();
    let token_in = |scheme| SecurityRequirement::new(scheme, Vec::<String>::new());
    document.security = Some(vec![anonymous, token_in("header"), token_in("query")]);
    for (_, item) in document.paths.paths.iter_mut().filter(|(path, _)| is_admin_path(path)) {
        let reads = [&mut item.get, &mut item.head, &mut item.options];
        let writes = [&mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in reads.into_iter().chain(writes).flatten() {
            operation.security = Some(vec![token_in("header")]);
        }
    }
    document
}

/// This document
#[utoipa::path(get, path = "/openapi.json", tag = "Operations",
    responses((status = 200, description = "OpenAPI 3.1", content_type = OPENAPI)))]
async fn openapi(context: RequestContext) -> Response {
    static DOCUMENT: LazyLock<OpenApi> = LazyLock::new(document);
    let mut document = DOCUMENT.clone();
    document.servers = Some(vec![Server::new(context.base_url())]);
    ([(header::CONTENT_TYPE, OPENAPI)], Json(document)).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_openapi_document_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json");
        let current = document().to_pretty_json().unwrap() + "\n";
        if std::env::var_os("TERRA_UPDATE_OPENAPI").is_some() {
            std::fs::write(path, &current).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap();
        assert!(committed == current, "{path} is stale; run this test with TERRA_UPDATE_OPENAPI=1 to rewrite it");
    }

    #[test]
    fn every_schema_that_openapi_refers_to_is_defined() {
        let document = document();
        let schemas = &document.components.as_ref().unwrap().schemas;
        for reference in document.to_json().unwrap().split("#/components/schemas/").skip(1) {
            let (name, _) = reference.split_once('"').unwrap();
            assert!(schemas.contains_key(name), "{name}");
        }
    }
}
