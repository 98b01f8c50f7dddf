//! WMS 1.1.1 and 1.3.0.

mod capabilities;
mod exception;
mod get_feature_info;
mod get_legend_graphic;
mod get_map;
mod map_request;
mod styles;
mod version;

use axum::response::Response;

use crate::access::{RequestContext, VisibleLayer};
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::runtime::Lane;
use map_request::MapRequest;
pub use map_request::NamedLayer;
pub use version::Version;

/// One address at which WMS is served.
pub struct Endpoint {
    pub path: &'static str,
    pub default_version: Version,
    /// TerraServer's names, which stand in the capabilities in place of the themes' own.
    pub aliases: Option<Vec<NamedLayer>>,
}

/// WMS 1.1.1 and 1.3.0
#[utoipa::path(get, path = "/wms", tag = "OGC", operation_id = "wms",
    params((
        "REQUEST" = Option<String>, Query,
        description = "`GetCapabilities` (the default), `GetMap`, `GetFeatureInfo` or `GetLegendGraphic`, with the standard's parameters",
    )),
    responses(
        (status = 200, description = "Capabilities, a map, a legend or what is at a pixel"),
        (status = 400, description = "A service exception", content_type = "text/xml"),
    ),
)]
pub async fn service(context: RequestContext, params: Params) -> Response {
    Endpoint { path: "/wms", default_version: Version::V1_3_0, aliases: None }.answer(context, params).await
}

impl Endpoint {
    pub async fn answer(self, context: RequestContext, params: Params) -> Response {
        let version = Version::of(&params).unwrap_or(self.default_version);
        let request = MapRequest { context: &context, params: &params, version, aliases: self.aliases.as_deref() };
        let answer = match params.keyword("REQUEST").as_deref() {
            None | Some("getcapabilities" | "capabilities") => self.capabilities(&context, version).await,
            Some("getmap" | "map") => get_map::reply(&request).await,
            Some("getfeatureinfo") => get_feature_info::reply(&request).await,
            Some("getlegendgraphic") => get_legend_graphic::reply(&request).await,
            Some(_) => Err(ApiError::invalid(
                "REQUEST",
                "expected GetCapabilities, GetMap, GetFeatureInfo or GetLegendGraphic",
            )),
        };
        answer.unwrap_or_else(|error| exception::reply(version, error))
    }

    async fn capabilities(self, context: &RequestContext, version: Version) -> Result<Response> {
        let by_own_name = |layer: VisibleLayer| NamedLayer { name: layer.theme_name().to_string(), layer };
        let layers = self.aliases.unwrap_or_else(|| context.themes().map(by_own_name).collect());
        let write = move |context: &RequestContext| capabilities::reply(context, self.path, version, &layers);
        context.run(Lane::Catalog, write).await
    }
}
