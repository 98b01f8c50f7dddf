//! The catalog's entries for scenes, and the indexes that find them.
//!
//! `scene/ID` holds the record. Every index key ends in the id, so that each prefix lists its scenes in order of id.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use geo::MultiPolygon;
use serde::{Deserialize, Serialize};
use terra_grid::{Bounds, Layer, Scale, ThemeName, Vintage, Zone};

use super::Draft;
use super::summary::ThemeSummary;
use super::tree::Tree;
use crate::format::from_json;
use crate::scene::Outline;
use crate::{Digest, Result, Scene, SceneId};

/// The finest grid of the area index has cells of 360° / 2^16, about 600 m.
const FINEST_LEVEL: u32 = 16;
/// A box that spans more columns than this is searched by one scan over all of them.
const COLUMNS_SCANNED_SINGLY: u32 = 32;

/// Scenes that pass every test given, in order of id. The default asks for all of them.
#[derive(Clone, Debug, Default)]
pub struct SceneQuery {
    /// Empty for any theme.
    pub themes: Vec<ThemeName>,
    pub vintage: Option<Vintage>,
    /// Tested against each scene's bounds, not its footprint. Edges count.
    pub bounds: Option<Bounds>,
    /// The scene's period (when it was captured, else its vintage) must reach into `from..=to`.
    pub from: Option<Vintage>,
    pub to: Option<Vintage>,
    /// A tag's name and value.
    pub tag: Option<(String, String)>,
    pub ids: Option<Vec<SceneId>>,
    /// The last id of the page before.
    pub after: Option<SceneId>,
    pub limit: Option<usize>,
}

/// What the area index holds of a scene: its bounds and date.
#[derive(Serialize, Deserialize)]
struct Brief(Bounds, Vintage);

/// What the layer index holds of a scene: enough for a query and for the layer's summary.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct SceneSummary {
    pub bounds: Bounds,
    pub date: Vintage,
    pub zones: Vec<Zone>,
    pub scale: Scale,
    pub attribution: Option<String>,
}

impl From<&Scene> for SceneSummary {
    fn from(scene: &Scene) -> Self {
        let (date, attribution) = (scene.captured.unwrap_or(scene.layer.vintage), scene.attribution.clone());
        Self { bounds: scene.bounds, date, zones: scene.zones.clone(), scale: scene.scale, attribution }
    }
}

pub fn record_key(id: SceneId) -> String {
    format!("scene/{id}")
}

pub fn layer_prefix(layer: &Layer) -> String {
    format!("layer/{}/{}/", layer.theme, layer.vintage)
}

fn outline_prefix(layer: &Layer) -> String {
    format!("outline/{}/{}/", layer.theme, layer.vintage)
}

fn area_prefix(layer: &Layer, level: u32) -> String {
    format!("area/{}/{}/{level:02}/", layer.theme, layer.vintage)
}

fn hashed_prefix(index: &str, value: &[u8]) -> String {
    format!("{index}/{}/", Digest::of(value))
}

fn tag_prefix(name: &str, value: &str) -> String {
    hashed_prefix("tag", format!("{name}\0{value}").as_bytes())
}

fn cell_degrees(level: u32) -> f64 {
    360.0 / f64::from(1 << level)
}

/// The column and row that hold a point. Points beyond the grid's origin fall in its first cell.
fn cell(level: u32, lon: f64, lat: f64) -> (u32, u32) {
    (((lon + 180.0) / cell_degrees(level)) as u32, ((lat + 90.0) / cell_degrees(level)) as u32)
}

/// Each side of 180° is filed by its south-west corner, at the finest even level whose cells are as large as it is.
fn area_keys(scene: &Scene) -> impl Iterator<Item = String> {
    scene.bounds.parts().map(|part| {
        let size = (part.east - part.west).max(part.north - part.south);
        let level = (0..=FINEST_LEVEL).rev().step_by(2).find(|&level| cell_degrees(level) > size).unwrap_or(0);
        let (column, row) = cell(level, part.west, part.south);
        format!("{}{column:05}/{row:05}/{}", area_prefix(&scene.layer, level), scene.id)
    })
}

/// Adds a scene's entries, or removes them.
pub fn write(draft: &mut Draft, scene: &Scene, present: bool) {
    let (id, share) = (scene.id, SceneSummary::from(scene));
    draft.set(record_key(id), present.then_some(scene));
    draft.set(format!("{}{id}", layer_prefix(&scene.layer)), present.then_some(&share));
    let outline = present.then(|| Outline(scene.footprint.clone()));
    draft.set(format!("{}{id}", outline_prefix(&scene.layer)), outline.as_ref());
    for key in area_keys(scene) {
        draft.set(key, present.then_some(&Brief(share.bounds, share.date)));
    }
    let tags = scene.tags.iter().map(|(name, value)| tag_prefix(name, value));
    for prefix in tags.chain([path_prefix(&scene.path), content_prefix(&scene.hash)]) {
        draft.set(format!("{prefix}{id}"), present.then_some(&()));
    }
}

pub fn path_prefix(path: &Path) -> String {
    hashed_prefix("path", path.as_os_str().as_bytes())
}

pub fn content_prefix(hash: &str) -> String {
    hashed_prefix("content", hash.as_bytes())
}

fn id_in(key: &str) -> Result<SceneId> {
    key.rsplit('/').next().unwrap_or_default().parse()
}

pub fn shares(tree: Tree, layer: &Layer) -> Result<Vec<(SceneId, SceneSummary)>> {
    let mut shares = Vec::new();
    tree.each(&layer_prefix(layer), |key, json| {
        shares.push((id_in(key)?, from_json(key, json)?));
        Ok(())
    })?;
    Ok(shares)
}

pub fn footprints(tree: Tree, layer: &Layer) -> Result<Vec<MultiPolygon>> {
    let mut footprints = Vec::new();
    tree.each(&outline_prefix(layer), |key, json| from_json(key, json).map(|Outline(shape)| footprints.push(shape)))?;
    Ok(footprints)
}

/// The scenes that one index lists under `prefix`.
pub fn indexed(tree: Tree, prefix: &str) -> Result<Vec<Scene>> {
    let query = SceneQuery::default();
    query.records(tree, query.ids_under(tree, prefix, usize::MAX, |_, _| Ok(true))?)
}

impl SceneQuery {
    pub(crate) fn run(&self, tree: Tree, themes: &[ThemeSummary]) -> Result<Vec<Scene>> {
        if let Some(ids) = &self.ids {
            return self.records(tree, ids.iter().copied().collect());
        }
        if let (Some((name, value)), None) = (&self.tag, self.bounds) {
            return self.records(tree, self.ids_under(tree, &tag_prefix(name, value), usize::MAX, |_, _| Ok(true))?);
        }
        // A tag is tested on the records, so it is not known how many candidates will fill a page.
        let enough = self.limit.filter(|_| self.tag.is_none()).unwrap_or(usize::MAX);
        let mut ids = BTreeSet::new();
        for theme in themes {
            for vintage in &theme.vintages {
                let layer = Layer { theme: theme.theme.name.clone(), vintage: vintage.vintage };
                match self.bounds {
                    _ if !self.admits_layer(&layer) => {}
                    Some(bounds) if !bounds.intersects(&vintage.bounds) => {}
                    Some(bounds) if !covers_much_of(&bounds, &vintage.bounds) => {
                        bounds.parts().try_for_each(|part| self.search_area(tree, &layer, part, &mut ids))?;
                    }
                    _ => ids.extend(self.ids_under(tree, &layer_prefix(&layer), enough, |key, json| {
                        from_json::<SceneSummary>(key, json).map(|share| self.admits(&share.bounds, share.date))
                    })?),
                }
            }
        }
        self.records(tree, ids)
    }

    fn admits_layer(&self, layer: &Layer) -> bool {
        (self.themes.is_empty() || self.themes.contains(&layer.theme))
            && self.vintage.is_none_or(|vintage| vintage == layer.vintage)
    }

    fn admits(&self, bounds: &Bounds, date: Vintage) -> bool {
        self.bounds.is_none_or(|wanted| wanted.intersects(bounds))
            && self.from.is_none_or(|from| date.is_dated() && date.last_day() >= from.first_day())
            && self.to.is_none_or(|to| date.is_dated() && to.last_day() >= date.first_day())
    }

    /// The first `enough` ids under `prefix`, after the page before, whose entries pass `test`.
    fn ids_under(
        &self,
        tree: Tree,
        prefix: &str,
        enough: usize,
        test: impl Fn(&str, &str) -> Result<bool>,
    ) -> Result<BTreeSet<SceneId>> {
        let mut ids = Vec::new();
        tree.scan(&self.after.map_or_else(|| prefix.to_owned(), |id| format!("{prefix}{id}~")), |key, json| {
            let within = key.starts_with(prefix);
            if within && test(key, json)? {
                ids.push(id_in(key)?);
            }
            Ok(within && ids.len() < enough)
        })?;
        Ok(ids.into_iter().collect())
    }

    fn search_area(&self, tree: Tree, layer: &Layer, area: Bounds, ids: &mut BTreeSet<SceneId>) -> Result<()> {
        for level in (0..=FINEST_LEVEL).step_by(2) {
            // A scene reaches at most one cell east and north of the one that it is filed in.
            let (west, south) = cell(level, area.west, area.south);
            let ((west, south), (east, north)) =
                ((west.saturating_sub(1), south.saturating_sub(1)), cell(level, area.east, area.north));
            let spans: Vec<_> = match east - west < COLUMNS_SCANNED_SINGLY {
                true => (west..=east).map(|column| (column, column)).collect(),
                false => vec![(west, east)],
            };
            let prefix = area_prefix(layer, level);
            for (first, last) in spans {
                let end = format!("{prefix}{last:05}/{north:05}/~");
                tree.scan(&format!("{prefix}{first:05}/{south:05}/"), |key, json| {
                    if key < end.as_str() {
                        let Brief(bounds, date) = from_json(key, json)?;
                        ids.extend(self.admits(&bounds, date).then_some(id_in(key)?));
                    }
                    Ok(key < end.as_str())
                })?;
            }
        }
        Ok(())
    }

    /// One page of the candidates that pass every test.
    fn records(&self, tree: Tree, ids: BTreeSet<SceneId>) -> Result<Vec<Scene>> {
        let passes = |scene: &Scene| {
            self.admits_layer(&scene.layer)
                && self.admits(&scene.bounds, scene.captured.unwrap_or(scene.layer.vintage))
                && self.tag.as_ref().is_none_or(|(name, value)| scene.tags.get(name) == Some(value))
        };
        ids.into_iter()
            .filter(|&id| self.after.is_none_or(|after| id > after))
            .filter_map(|id| tree.get(&record_key(id)).map(|scene| scene.filter(passes)).transpose())
            .take(self.limit.unwrap_or(usize::MAX))
            .collect()
    }
}

/// Whether walking a layer's scenes in order, which can stop at a full page, beats the area index.
fn covers_much_of(query: &Bounds, layer: &Bounds) -> bool {
    let overlap = |(a, b): (Bounds, Bounds)| {
        (a.east.min(b.east) - a.west.max(b.west)).max(0.0) * (a.north.min(b.north) - a.south.max(b.south)).max(0.0)
    };
    let covered: f64 = query.parts().flat_map(|a| layer.parts().map(move |b| (a, b))).map(overlap).sum();
    2.0 * covered >= layer.parts().map(|part| overlap((part, part))).sum::<f64>()
}
