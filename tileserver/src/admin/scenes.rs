//! The scenes that an admin may manage, a page at a time.

use std::collections::BTreeMap;

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Kind};
use terra_warehouse::Placed;
use utoipa::ToSchema;

use super::paging::Paging;
use crate::access::{Admin, OwnScene, SceneFilter};
use crate::config::SceneDetails;
use crate::reply::schema::{Bbox, ScenePlaced, ThemeKind};
use crate::reply::{ApiError, Result};
use crate::request::Params;

const MAX_QUERY_CHARACTERS: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct OwnScenes {
    /// How many pass the filters, on all pages together.
    total: usize,
    scenes: Vec<SceneRow>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = OwnScene)]
struct SceneRow {
    id: String,
    name: String,
    /// Where its file was last seen. Only operators are told.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    source: Option<String>,
    theme: String,
    vintage: String,
    /// It may be more exact than the vintage.
    #[schema(required)]
    captured: Option<String>,
    #[schema(value_type = ThemeKind)]
    kind: Kind,
    private: bool,
    #[schema(required)]
    project: Option<String>,
    #[schema(required)]
    credit: Option<String>,
    fields: BTreeMap<String, String>,
    crs: String,
    resolution_m: f64,
    #[schema(value_type = ScenePlaced)]
    placed: Placed,
    #[schema(value_type = Bbox)]
    bounds: Bounds,
    #[serde(flatten)]
    details: SceneDetails,
}

/// The scenes of the caller's projects, with their settings and findings, in order of theme, vintage and name
#[utoipa::path(get, path = "/api/admin/scenes", tag = "Console", operation_id = "ownScenes",
    params(
        ("theme" = Option<String>, Query, description = "A theme, or `THEME@VINTAGE`"),
        ("project" = Option<String>, Query),
        ("q" = Option<String>, Query, description = "An id, or words of the name and fields"),
        ("bbox" = Option<String>, Query, description = "West, south, east and north"),
        ("placed" = Option<ScenePlaced>, Query),
        ("id" = Option<String>, Query),
        ("offset" = Option<u32>, Query),
        ("limit" = Option<u32>, Query, description = "50 by default, and at most 1,000"),
    ),
    responses((status = 200, body = OwnScenes)))]
pub async fn scenes(admin: Admin, params: Params) -> Result<Json<OwnScenes>> {
    let filter = filter(&params)?;
    let paging = Paging::of(&params)?;
    let list = move |admin: &Admin| {
        let ids = admin.find_scenes(&filter)?;
        let page: Vec<_> = ids.iter().copied().skip(paging.offset).take(paging.limit).collect();
        let scenes = admin.describe_scenes(&page)?.into_iter().map(|scene| scene_row(scene, admin));
        Ok(OwnScenes { total: ids.len(), scenes: scenes.collect() })
    };
    admin.run(list).await.map(Json)
}

fn filter(params: &Params) -> Result<SceneFilter> {
    let text = params.get("q").map(str::trim).filter(|text| !text.is_empty());
    if text.is_some_and(|text| text.chars().count() > MAX_QUERY_CHARACTERS) {
        return Err(ApiError::invalid("q", format_args!("at most {MAX_QUERY_CHARACTERS} characters")));
    }
    let placed = params.read("placed", |text| {
        let placed = Placed::ALL.into_iter().find(|placed| placed.as_str() == text);
        placed.ok_or_else(|| ApiError::invalid("placed", "expected file, points, rough or matched"))
    })?;
    Ok(SceneFilter {
        layer: params.get("theme").map(str::to_owned),
        project: params.optional("project")?,
        text: text.map(str::to_owned),
        bounds: params.bounds()?,
        placed,
        id: params.optional("id")?,
    })
}

fn scene_row(OwnScene { scene, theme, details }: OwnScene, admin: &Admin) -> SceneRow {
    SceneRow {
        id: scene.id.to_string(),
        source: admin.is_operator().then(|| scene.path.display().to_string()),
        name: scene.name,
        theme: scene.layer.theme.to_string(),
        vintage: scene.layer.vintage.to_string(),
        captured: scene.captured.map(|date| date.to_string()),
        kind: theme.summary.theme.kind,
        private: theme.summary.theme.private,
        project: theme.project.map(ToString::to_string),
        credit: scene.attribution,
        fields: scene.fields,
        crs: scene.crs,
        resolution_m: scene.resolution_m,
        placed: scene.placed,
        bounds: scene.bounds,
        details,
    }
}
