//! The themes that an admin may manage.

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Kind};
use utoipa::ToSchema;

use crate::access::{Admin, OwnTheme};
use crate::reply::Result;
use crate::reply::schema::{Bbox, ThemeKind};

#[derive(Serialize, ToSchema)]
pub struct OwnThemes {
    themes: Vec<ThemeRow>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = OwnTheme)]
struct ThemeRow {
    name: String,
    #[schema(required)]
    title: Option<String>,
    #[schema(value_type = ThemeKind)]
    kind: Kind,
    private: bool,
    #[schema(required)]
    project: Option<String>,
    /// Whether those who see it may download its scenes' kept files.
    downloads: bool,
    scenes: u64,
    tiles: u64,
    bytes: u64,
    #[schema(value_type = Bbox)]
    bounds: Bounds,
    /// Oldest first.
    vintages: Vec<String>,
}

/// The themes of the caller's projects; for an operator, all
#[utoipa::path(get, path = "/api/admin/themes", tag = "Console", operation_id = "ownThemes",
    responses((status = 200, body = OwnThemes)))]
pub async fn themes(admin: Admin) -> Result<Json<OwnThemes>> {
    let list = |admin: &Admin| Ok(OwnThemes { themes: admin.own_themes()?.iter().map(theme_row).collect() });
    admin.run(list).await.map(Json)
}

fn theme_row(theme: &OwnTheme) -> ThemeRow {
    let summary = theme.summary;
    ThemeRow {
        name: summary.theme.name.to_string(),
        title: summary.title.as_ref().map(ToString::to_string),
        kind: summary.theme.kind,
        private: summary.theme.private,
        project: theme.project.map(ToString::to_string),
        downloads: theme.offers_originals,
        scenes: summary.scene_count(),
        tiles: summary.tiles,
        bytes: summary.bytes,
        bounds: summary.bounds,
        vintages: summary.vintages.iter().map(|vintage| vintage.vintage.to_string()).collect(),
    }
}
