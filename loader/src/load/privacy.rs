//! Which themes a private load makes private.
//!
//! That hides all of a theme, so it is never done to a public theme that is only remembered for one of the load's files.

use std::collections::{BTreeMap, HashSet};

use terra_grid::{Kind, ThemeName};
use terra_warehouse::Snapshot;

use super::scope;
use crate::report::Error;
use crate::scene::{Description, Settings};

/// `scenes` are those of the load's files, and `copied` those that some of its files are only copies of.
pub fn themes_to_hide(
    scenes: &[&Description],
    copied: &[&Description],
    given: &Settings,
    base: Option<&Snapshot>,
) -> Result<BTreeMap<ThemeName, Kind>, Error> {
    let is_meant = |scene: &Description| match &given.theme {
        Some(named) => *named == scene.layer.theme,
        None => scope::is_in_default_theme(scene),
    };
    let mut themes = BTreeMap::new();
    let mut files_with_meant_scene = HashSet::new();
    for scene in scenes.iter().chain(copied).filter(|scene| is_meant(scene)) {
        themes.insert(scene.layer.theme.clone(), scene.kind);
        files_with_meant_scene.insert(scene.path());
    }

    // A file that would stay public is not what was asked for either.
    for scene in scenes.iter().filter(|scene| !files_with_meant_scene.contains(scene.path())) {
        let stored = base.and_then(|base| base.theme(&scene.layer.theme));
        if given.theme.is_none() && stored.is_some_and(|stored| !stored.theme.private) {
            return Err(Error::InPublicTheme { path: scene.path().to_owned(), theme: scene.layer.theme.clone() });
        }
    }
    Ok(themes)
}
