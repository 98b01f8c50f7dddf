//! Plans a withdrawal, which leaves the tiles as they would be had the scenes never been loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use terra_grid::ThemeName;
use terra_warehouse::{Scene, SceneQuery, Snapshot};

use crate::plan::{Edit, GoneSources, Plan};
use crate::report::Error;
use crate::scene::LoadedScene;

#[derive(Clone, Debug, Default)]
pub struct Withdrawal {
    /// Each is a scene's id, or the path of a file, zip or folder, which need not exist any more.
    pub selectors: Vec<PathBuf>,
    /// Only the scenes of this theme count.
    pub theme: Option<ThemeName>,
    pub gone_sources: GoneSources,
}

pub fn plan(withdrawal: &Withdrawal, base: &Snapshot) -> Result<Plan, Error> {
    let mut scenes = BTreeMap::new();
    for selector in &withdrawal.selectors {
        for scene in select(selector, withdrawal.theme.as_ref(), base)? {
            scenes.insert(scene.id, scene);
        }
    }
    let mut plan = Plan { gone_sources: withdrawal.gone_sources, ..Plan::default() };
    for scene in scenes.into_values() {
        plan.edits.push(Edit::Remove { old: LoadedScene::read(base, scene)? });
    }
    Ok(plan)
}

/// It is an error to select nothing.
fn select(selector: &Path, theme: Option<&ThemeName>, base: &Snapshot) -> Result<Vec<Scene>, Error> {
    let mut scenes = named_by(selector, base)?;
    let selector = selector.display().to_string();
    let Some(first) = scenes.first() else { return Err(Error::NoSuchScene(selector)) };
    if let Some(wanted) = theme {
        let found = first.layer.theme.clone();
        scenes.retain(|scene| scene.layer.theme == *wanted);
        if scenes.is_empty() {
            return Err(Error::OtherTheme { selector, found, wanted: wanted.clone() });
        }
    }
    Ok(scenes)
}

fn named_by(selector: &Path, base: &Snapshot) -> Result<Vec<Scene>, Error> {
    if let Some(id) = selector.to_str().and_then(|text| text.parse().ok())
        && let Some(scene) = base.scene(id)?
    {
        return Ok(vec![scene]);
    }

    let path = as_recorded(selector);
    let mut scenes = base.scenes_at_path(&path)?;
    if scenes.is_empty() {
        for scene in base.scan(SceneQuery::default()) {
            let scene = scene?;
            if scene.path.starts_with(&path) {
                scenes.push(scene);
            }
        }
    }
    Ok(scenes)
}

/// A path as a load records it: real folders, as far as they still exist, and the rest as given.
fn as_recorded(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |folder: &Path| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?));
    let resolved = absolute.ancestors().filter(|folder| folder.is_dir()).find_map(resolve);
    // Collecting the components drops a trailing slash.
    resolved.as_ref().unwrap_or(&absolute).components().collect()
}
