//! The addresses of Microsoft's TerraServer, for the programs that still speak to it, and its SOAP calls as JSON.

pub mod tile_metadata;
pub mod utm;

use axum::response::Response;
use terra_grid::{Kind, TileKey};
use terra_tile::PictureFormat;

use super::wms::{Endpoint, NamedLayer, Version};
use crate::access::{PictureContent, RequestContext, VisibleLayer, pictures};
use crate::reply::{ApiError, Problem, Result};
use crate::request::Params;

struct NumberedTheme {
    /// Its `T` in a tile's URL.
    number: &'static str,
    /// Its name in WMS, if it had one.
    wms_layer: Option<&'static str>,
    kind: Kind,
}

const THEMES: [NumberedTheme; 4] = [
    NumberedTheme { number: "1", wms_layer: Some("DOQ"), kind: Kind::Photo },
    NumberedTheme { number: "2", wms_layer: Some("DRG"), kind: Kind::Topo },
    NumberedTheme { number: "3", wms_layer: None, kind: Kind::Relief },
    NumberedTheme { number: "4", wms_layer: Some("UrbanArea"), kind: Kind::Photo },
];

impl NumberedTheme {
    /// The theme that is named for its kind, else the first of that kind.
    fn layer(&self, context: &RequestContext) -> Option<VisibleLayer> {
        let named = context.layer(self.kind.as_str()).ok();
        named.or_else(|| context.themes().find(|theme| theme.kind() == self.kind))
    }
}

/// TerraServer's tile URL
#[utoipa::path(get, path = "/tile.ashx", tag = "TerraServer", operation_id = "originalTile",
    params(
        ("T" = u8, Query, description = "1 and 4 are `photo`, 2 is `topo` and 3 is `relief`"),
        ("S" = u8, Query, description = "The scale"),
        ("X" = u32, Query),
        ("Y" = u32, Query),
        ("Z" = String, Query, description = "The zone; a bare number is northern"),
    ),
    responses((status = 200, content_type = "image/jpeg"), (status = 404, description = "No imagery", body = Problem)),
)]
pub async fn tile(context: RequestContext, params: Params) -> Result<Response> {
    let number = params.text("T")?;
    let theme = THEMES.iter().find(|theme| theme.number == number);
    let theme = theme.ok_or_else(|| ApiError::invalid("T", "expected 1 to 4"))?;
    let scale = params.required("S")?;
    let zone = utm::zone(&params, "Z")?;
    let key = TileKey::new(scale, zone, params.required("X")?, params.required("Y")?).ok_or(ApiError::NoImagery)?;
    let layer = theme.layer(&context).ok_or(ApiError::NoImagery)?;
    let tile = pictures::reply(&context, PictureContent::Tile(layer, key), PictureFormat::Jpeg.into()).await?;
    tile.ok_or(ApiError::NoImagery)
}

/// WMS with TerraServer's layers: DOQ, DRG and UrbanArea
#[utoipa::path(get, path = "/ogcmap.ashx", tag = "TerraServer", operation_id = "originalMap",
    params(("REQUEST" = Option<String>, Query, description = "As for `/wms`")),
    responses((status = 200, description = "As for `/wms`")))]
pub async fn map(context: RequestContext, params: Params) -> Response {
    let alias =
        |theme: &NumberedTheme| Some(NamedLayer { name: theme.wms_layer?.to_owned(), layer: theme.layer(&context)? });
    let aliases = THEMES.iter().filter_map(alias).collect();
    let endpoint = Endpoint { path: "/ogcmap.ashx", default_version: Version::V1_1_1, aliases: Some(aliases) };
    endpoint.answer(context, params).await
}
