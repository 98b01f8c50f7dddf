//! The original TerraServer's addresses, for the programs that still speak to it.

pub mod calls;

use axum::response::Response;
use terra_grid::{Kind, TileKey};

use crate::error::{ApiError, Problem, Result};
use crate::imagery::{self, Format, Subject};
use crate::params::{Params, parse};
use crate::visit::{Chosen, Visit};
use crate::wms::{Endpoint, Version};

/// The original's themes: their numbers, their layers' names, and what they are here.
const THEMES: [(&str, Option<&str>, Kind); 4] = [
    ("1", Some("DOQ"), Kind::Photo),
    ("2", Some("DRG"), Kind::Topo),
    ("3", None, Kind::Relief),
    ("4", Some("UrbanArea"), Kind::Photo),
];

/// The theme that is named for a kind, else the first of that kind.
fn theme_for(visit: &Visit, kind: Kind) -> Option<Chosen> {
    visit.choose(kind.as_str()).ok().or_else(|| visit.themes().find(|theme| theme.kind() == kind))
}

/// The original's tile URL
#[utoipa::path(get, path = "/tile.ashx", tag = "The original's service", operation_id = "originalTile",
    params(
        ("T" = u8, Query, description = "1 and 4 are `photo`, 2 is `topo` and 3 is `relief`"),
        ("S" = u8, Query, description = "The scale"),
        ("X" = u32, Query),
        ("Y" = u32, Query),
        ("Z" = String, Query, description = "The zone; a bare number is northern"),
    ),
    responses((status = 200, content_type = "image/jpeg"), (status = 404, description = "No imagery", body = Problem)),
)]
pub async fn tile(visit: Visit, params: Params) -> Result<Response> {
    let number = params.text("T")?;
    let (.., kind) =
        THEMES.iter().find(|(known, ..)| *known == number).ok_or(ApiError::invalid("T", "expected 1 to 4"))?;
    let key = TileKey {
        scale: params.required("S")?,
        zone: zone(&params, "Z")?,
        x: params.required("X")?,
        y: params.required("Y")?,
    };
    let subject = Subject::Tile(theme_for(&visit, *kind).ok_or(ApiError::NoImagery)?, key);
    imagery::reply(&visit, subject, Format::Jpeg.into()).await?.ok_or(ApiError::NoImagery)
}

/// The original knew only the northern hemisphere.
fn zone(params: &Params, name: &'static str) -> Result<terra_grid::Zone> {
    let text = params.text(name)?;
    if text.ends_with(|last: char| last.is_ascii_digit()) {
        parse(name, &format!("{text}N"))
    } else {
        parse(name, text)
    }
}

/// WMS with the original's layers: DOQ, DRG and UrbanArea
#[utoipa::path(get, path = "/ogcmap.ashx", tag = "The original's service", operation_id = "originalMap",
    params(("REQUEST" = Option<String>, Query, description = "As for `/wms`")), responses((status = 200, description = "As for `/wms`")))]
pub async fn map(visit: Visit, params: Params) -> Response {
    let aliases = THEMES.iter().filter_map(|(_, layer, kind)| Some(((*layer)?, theme_for(&visit, *kind)?))).collect();
    Endpoint { path: "/ogcmap.ashx", default_version: Version::V1_1_1, aliases: Some(aliases) }
        .answer(visit, params)
        .await
}
