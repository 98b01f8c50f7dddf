//! Finds the stored scenes that a person names: by id, or by the path of a file, zip or folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use terra_grid::ThemeName;
use terra_warehouse::{Scene, SceneQuery, Snapshot};

use crate::report::Error;
use crate::scene::LoadedScene;

/// Each scene once, in order of id. With `theme`, only its scenes count.
pub fn select(selectors: &[PathBuf], theme: Option<&ThemeName>, base: &Snapshot) -> Result<Vec<LoadedScene>, Error> {
    let mut scenes = BTreeMap::new();
    for selector in selectors {
        for scene in select_one(selector, theme, base)? {
            scenes.insert(scene.id, scene);
        }
    }
    scenes.into_values().map(|scene| LoadedScene::read(base, scene)).collect()
}

/// It is an error to select nothing.
fn select_one(selector: &Path, theme: Option<&ThemeName>, base: &Snapshot) -> Result<Vec<Scene>, Error> {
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
    let resolve = |folder: &Path| {
        let rest = absolute.strip_prefix(folder).ok()?;
        let real_folder = folder.canonicalize().ok()?;
        Some(real_folder.join(rest))
    };
    let resolved = absolute.ancestors().filter(|folder| folder.is_dir()).find_map(resolve);
    // Collecting the components drops a trailing slash.
    resolved.as_ref().unwrap_or(&absolute).components().collect()
}
