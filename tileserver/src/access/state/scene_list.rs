//! A theme's scenes in the order of the console's table, with all that it filters them by.

use terra_grid::{Bounds, ThemeName, Vintage};
use terra_warehouse::{Placed, SceneId, SceneQuery, Snapshot};

use crate::reply::Result;

pub struct SceneEntry {
    pub id: SceneId,
    pub vintage: Vintage,
    pub bounds: Bounds,
    pub placed: Placed,
}

/// In order of vintage, then name.
pub fn of(theme: &ThemeName, snapshot: &Snapshot) -> Result<Vec<SceneEntry>> {
    let mut named = Vec::new();
    for scene in snapshot.scan(SceneQuery { themes: vec![theme.clone()], ..SceneQuery::default() }) {
        let scene = scene?;
        let vintage = scene.layer.vintage;
        let entry = SceneEntry { id: scene.id, vintage, bounds: scene.bounds, placed: scene.placed };
        named.push(((vintage, scene.name), entry));
    }
    named.sort_by(|(first, _), (second, _)| first.cmp(second));
    Ok(named.into_iter().map(|(_, entry)| entry).collect())
}
