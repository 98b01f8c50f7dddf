//! Removes scenes, leaving the tiles as they would be had those never been loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use geo::{Area, BooleanOps};
use terra_grid::ThemeName;
use terra_warehouse::{Location, Scene, SceneId, SceneQuery, Snapshot, Warehouse};

use crate::cut::{Cut, Entry, Role};
use crate::publish::Publication;
use crate::recipe::{Record, stacking_order};
use crate::source::Pages;
use crate::{Action, Error, Observer, Progress, SceneReport, Summary};

/// `names` are ids, or the paths of files, zips or folders, which need not exist any more. With `theme`, a path counts
/// only there. With `force`, a hole is left where hidden pixels can no longer be read from their file.
pub fn withdraw(
    location: &Location,
    names: &[PathBuf],
    theme: Option<&ThemeName>,
    force: bool,
    observer: Observer,
) -> Result<Summary, Error> {
    let change = Warehouse::open(location)?.begin(|| observer(Progress::Waiting))?;
    let (started, base) = (Instant::now(), change.base());
    let mut scenes = BTreeMap::new();
    for name in names {
        let mut named = named(base, name)?;
        let name = name.display().to_string();
        let found = named.first().ok_or_else(|| Error::NoSuchScene(name.clone()))?.layer.theme.clone();
        named.retain(|scene| theme.is_none_or(|theme| *theme == scene.layer.theme));
        if let Some(wanted) = theme.filter(|_| named.is_empty()) {
            return Err(Error::OtherTheme { name, found, wanted: wanted.clone() });
        }
        scenes.extend(named.into_iter().map(|scene| (scene.id, scene)));
    }
    let uncovered = uncovered(base, &scenes)?;
    if !uncovered.is_empty() && !force {
        return Err(Error::WouldUncover(uncovered));
    }

    let mut entries = Vec::new();
    for (scene, stored) in scenes.values().filter_map(|scene| Some((scene, base.theme(&scene.layer.theme)?))) {
        entries.push(Entry::new(scene.clone(), stored.theme.kind, Role::Withdrawn)?);
        change.remove_scene(scene.id);
    }
    let cut = Cut::stage(&change, entries, "", Pages::new(), observer)?;
    let mut summary = Summary::of(&cut.findings());
    summary.scenes = scenes.values().map(|scene| SceneReport::of(scene, Action::Withdrawn)).collect();
    summary.notes.extend(uncovered.iter().map(|path| format!("{}: has a hole where it was hidden", path.display())));
    Publication { action: "withdraw", summary, started, observer }.commit(change, cut, |_| Ok(()))
}

fn named(base: &Snapshot, name: &Path) -> Result<Vec<Scene>, Error> {
    if let Some(scene) = name.to_str().and_then(|id| id.parse().ok()).map(|id| base.scene(id)).transpose()?.flatten() {
        return Ok(vec![scene]);
    }
    // As a load records it: real folders, as far as they still exist, and the rest as given.
    let absolute = std::path::absolute(name).unwrap_or_else(|_| name.to_owned());
    let mut folders = absolute.ancestors().filter(|folder| folder.is_dir());
    let real = folders.find_map(|folder| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?)));
    let path: PathBuf = real.unwrap_or(absolute).components().collect();
    match base.scenes_at_path(&path)? {
        scenes if scenes.is_empty() => {
            let all = base.scan(SceneQuery::default());
            Ok(all
                .filter(|scene| scene.as_ref().map_or(true, |scene| scene.path.starts_with(&path)))
                .collect::<Result<_, _>>()?)
        }
        scenes => Ok(scenes),
    }
}

/// The missing files whose pixels the withdrawn scenes may hide, or may be mixed up with.
fn uncovered(base: &Snapshot, withdrawn: &BTreeMap<SceneId, Scene>) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for scene in withdrawn.values() {
        let (themes, vintage) = (vec![scene.layer.theme.clone()], Some(scene.layer.vintage));
        for other in
            base.scenes(&SceneQuery { themes, vintage, bounds: Some(scene.bounds), ..SceneQuery::default() })?
        {
            let record = Record::of(&other)?;
            let is_on_top = stacking_order(&other) > stacking_order(scene)
                && (record.recipe.look.is_solid() || other.scale < scene.scale);
            // Neighbours that only abut overlap by rounding.
            let a_pixel = scene.footprint.unsigned_area() / (f64::from(scene.width) * f64::from(scene.height));
            let overlaps = || {
                other.footprint.intersection(&scene.footprint).unsigned_area() > a_pixel * f64::from(scene.width) / 2.0
            };
            if !withdrawn.contains_key(&other.id) && !is_on_top && overlaps() && !record.is_available(&other) {
                paths.push(other.path);
            }
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}
