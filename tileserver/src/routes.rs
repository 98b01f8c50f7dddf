//! Every route, and the OpenAPI document that is made from the same list.

use std::sync::{Arc, LazyLock};

use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Info, OpenApi, SecurityRequirement, Server};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::visit::Visit;
use crate::{api, link, map, ogc, operations, original, places, stac, tiles, wms, wmts, xyz};

pub fn router() -> Router<Arc<App>> {
    // People end the addresses that they paste with a slash as often as not.
    let slashed = Router::new()
        .route("/ogc/", get(ogc::landing))
        .route("/stac/", get(stac::landing))
        .route("/wms/", get(wms::service))
        .route("/wmts/", get(wmts::key_value))
        .route("/wmts/1.0.0/WMTSCapabilities.xml", get(wmts::capabilities));
    Router::from(documented()).merge(slashed).fallback(map::file)
}

fn documented() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(tiles::tile))
        .routes(routes!(xyz::tile))
        .routes(routes!(xyz::tile_json))
        .routes(routes!(api::themes::themes))
        .routes(routes!(api::themes::vintages))
        .routes(routes!(api::areas::areas))
        .routes(routes!(api::coverage::coverage))
        .routes(routes!(api::elevation::elevation))
        .routes(routes!(api::featured::featured))
        .routes(routes!(api::cutout::cutout))
        .routes(routes!(api::cutout::size))
        .routes(routes!(api::status::status))
        .routes(routes!(places::search))
        .routes(routes!(places::nearest))
        .routes(routes!(wmts::capabilities))
        .routes(routes!(wmts::key_value))
        .routes(routes!(wmts::rest_tile))
        .routes(routes!(wms::service))
        .routes(routes!(ogc::landing))
        .routes(routes!(ogc::conformance))
        .routes(routes!(ogc::collections))
        .routes(routes!(ogc::collection))
        .routes(routes!(ogc::tile_sets::matrix_sets))
        .routes(routes!(ogc::tile_sets::matrix_set))
        .routes(routes!(ogc::tile_sets::tile_sets))
        .routes(routes!(ogc::tile_sets::tile_set))
        .routes(routes!(ogc::tile_sets::tile))
        .routes(routes!(stac::landing))
        .routes(routes!(stac::conformance))
        .routes(routes!(stac::collections))
        .routes(routes!(stac::collection))
        .routes(routes!(stac::one_item))
        .routes(routes!(stac::search::in_collection))
        .routes(routes!(stac::search::by_get, stac::search::by_post))
        .routes(routes!(original::tile))
        .routes(routes!(original::map))
        .routes(routes!(original::calls::to_utm))
        .routes(routes!(original::calls::to_degrees))
        .routes(routes!(original::calls::tile_facts))
        .routes(routes!(original::calls::tile_list))
        .routes(routes!(operations::health))
        .routes(routes!(operations::ready))
        .routes(routes!(operations::metrics))
        .routes(routes!(openapi))
}

/// This document
#[utoipa::path(get, path = "/openapi.json", tag = "Operations", responses((status = 200, body = Object)))]
async fn openapi(visit: Visit) -> Response {
    static DOCUMENT: LazyLock<OpenApi> = LazyLock::new(|| {
        let mut document = documented().into_openapi();
        document.info = Info::new("Terra", env!("CARGO_PKG_VERSION"));
        document.info.description = Some(
            "Query keys may be in any case. A bad parameter is 400, and names itself. Imagery that no mirror can read is 503."
                .to_owned(),
        );
        let components = document.components.get_or_insert_default();
        components.add_security_scheme("header", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
        components.add_security_scheme("query", SecurityScheme::ApiKey(ApiKey::Query(ApiKeyValue::new("token"))));
        let by = |scheme| SecurityRequirement::new(scheme, [""; 0]);
        document.security = Some(vec![SecurityRequirement::default(), by("header"), by("query")]);
        document
    });
    let mut document = DOCUMENT.clone();
    document.servers = Some(vec![Server::new(visit.base())]);
    ([(header::CONTENT_TYPE, link::OPENAPI)], Json(document)).into_response()
}
