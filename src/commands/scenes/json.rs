//! A list of scenes as JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use terra_grid::{Kind, ThemeName, Vintage};
use terra_loader::{Error, ListedScene, Subject};
use terra_warehouse::{Placed, SceneId, Snapshot};

use crate::commands::advice;

#[derive(Serialize)]
pub struct Listing {
    pub scenes: Vec<SceneJson>,
}

#[derive(Serialize)]
pub struct SceneJson {
    id: SceneId,
    name: String,
    source: String,
    theme: ThemeName,
    vintage: Vintage,
    /// It may be more exact than the vintage.
    captured: Option<Vintage>,
    kind: Kind,
    private: bool,
    credit: Option<String>,
    fields: BTreeMap<String, String>,
    crs: String,
    resolution_m: f64,
    width: u32,
    height: u32,
    placed: Placed,
    balanced: bool,
    corners: [[f64; 2]; 4],
    decisions: BTreeMap<Subject, String>,
}

impl SceneJson {
    pub fn of(scene: &ListedScene, base: &Snapshot) -> Result<Self, Error> {
        let layer = scene.layer();
        let [width, height] = scene.size();
        let decisions = scene.findings().iter().map(|finding| (finding.subject, advice::loader::finding(finding)));
        Ok(Self {
            id: scene.id(),
            name: scene.name().to_owned(),
            source: scene.source().display().to_string(),
            theme: layer.theme.clone(),
            vintage: layer.vintage,
            captured: scene.captured(),
            kind: scene.kind(),
            private: base.is_private(&layer.theme),
            credit: scene.settings().attribution.clone(),
            fields: scene.fields().clone(),
            crs: scene.crs().to_owned(),
            resolution_m: scene.resolution_m(),
            width,
            height,
            placed: scene.placed(),
            balanced: scene.is_balanced(),
            corners: scene.corners()?,
            decisions: decisions.collect(),
        })
    }
}
