//! The themes, and the vintages that cover a box.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use serde::Serialize;
use terra_grid::Bounds;
use terra_warehouse::{SceneQuery, VintageSummary, ZoneSummary};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use super::meets;
use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

/// A box that holds more scenes than this of one vintage is credited from a sample of them.
const MAX_CREDITED_SCENES: usize = 144;

#[derive(Serialize, ToSchema)]
pub struct Themes {
    /// Changes when these themes do. It is not the commit's number, which would tell of loads into private themes.
    revision: String,
    themes: Vec<Theme>,
}

#[derive(Serialize, ToSchema)]
struct Theme {
    name: String,
    /// `photo`, `topo` or `relief`.
    kind: &'static str,
    private: bool,
    tiles: u64,
    bytes: u64,
    bounds: [f64; 4],
    attributions: Vec<String>,
    /// Oldest first.
    vintages: Vec<ThemeVintage>,
}

#[derive(Serialize, ToSchema)]
struct ThemeVintage {
    vintage: String,
    tiles: u64,
    scenes: u64,
    bounds: [f64; 4],
    zones: Vec<VintageZone>,
}

#[derive(Serialize, ToSchema)]
struct VintageZone {
    zone: String,
    epsg: u32,
    bounds: [f64; 4],
    /// Finest first.
    native_scales: Vec<u32>,
}

/// Every theme, with its vintages and zones
#[utoipa::path(get, path = "/api/themes", tag = "Catalog", responses((status = 200, body = Themes)))]
pub async fn themes(visit: Visit) -> Json<Themes> {
    let zone = |summary: &ZoneSummary| VintageZone {
        zone: summary.zone.to_string(),
        epsg: summary.zone.epsg(),
        bounds: summary.bounds.into(),
        native_scales: summary.native_scales.iter().map(|scale| scale.get().into()).collect(),
    };
    let vintage = |summary: &VintageSummary| ThemeVintage {
        vintage: summary.vintage.to_string(),
        tiles: summary.tiles,
        scenes: summary.scenes,
        bounds: summary.bounds.into(),
        zones: summary.zones.iter().map(zone).collect(),
    };
    let theme = |theme: Chosen| Theme {
        name: theme.name().to_string(),
        kind: theme.kind().as_str(),
        private: theme.summary().theme.private,
        tiles: theme.summary().tiles,
        bytes: theme.summary().bytes,
        bounds: theme.bounds().into(),
        attributions: theme.summary().attributions.to_vec(),
        vintages: theme.vintages().map(vintage).collect(),
    };
    let themes: Vec<Theme> = visit.themes().map(theme).collect();
    let revision = format!("{:016x}", xxh3_64(&serde_json::to_vec(&themes).unwrap_or_default()));
    Json(Themes { revision, themes })
}

#[derive(Serialize, ToSchema)]
pub struct Timelines {
    themes: Vec<Timeline>,
}

#[derive(Serialize, ToSchema)]
struct Timeline {
    name: String,
    /// Oldest first.
    vintages: Vec<String>,
    /// For each vintage, the credits of its scenes in the box.
    attributions: BTreeMap<String, BTreeSet<String>>,
}

/// The vintages with imagery in a box
#[utoipa::path(get, path = "/api/vintages", tag = "Catalog",
    params(("bbox" = String, Query, description = "West, south, east and north, in degrees"), ("theme" = Option<String>, Query)),
    responses((status = 200, body = Timelines)),
)]
pub async fn vintages(visit: Visit, params: Params) -> Result<Json<Timelines>> {
    let bounds = params.bounds()?.ok_or(ApiError::Missing("bbox"))?;
    let chosen = visit.choose_or_all(&params)?;
    let search = move |visit: &Visit| {
        let mut themes = Vec::new();
        for theme in chosen {
            let (mut vintages, mut attributions) = (Vec::new(), BTreeMap::new());
            for (vintage, one) in theme.each_vintage() {
                if let Some(credits) = credits(visit, &one, bounds)? {
                    attributions.insert(vintage.to_string(), credits);
                    vintages.push(vintage.to_string());
                }
            }
            if !vintages.is_empty() {
                themes.push(Timeline { name: theme.name().to_string(), vintages, attributions });
            }
        }
        Ok(Json(Timelines { themes }))
    };
    visit.work(Lane::Small, search).await
}

/// Whom to credit for the imagery in a box, or `None` if there is none.
fn credits(visit: &Visit, chosen: &Chosen, bounds: Bounds) -> Result<Option<BTreeSet<String>>> {
    if !chosen.bounds().intersects(&bounds) {
        return Ok(None);
    }
    let scenes = visit.scenes(SceneQuery { bounds: Some(bounds), ..chosen.query() });
    let inside = scenes.filter(|scene| scene.as_ref().map_or(true, |scene| meets(scene, &bounds)));
    let all = chosen.attributions().len();
    let mut found: Option<BTreeSet<String>> = None;
    for scene in inside.take(MAX_CREDITED_SCENES) {
        let credits = found.get_or_insert_default();
        credits.extend(scene?.attribution);
        if credits.len() == all {
            break;
        }
    }
    Ok(found)
}
