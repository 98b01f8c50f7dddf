//! Keeps a load from hiding what is public, or publishing what is private, unless it says so in so many words.

use std::collections::{BTreeSet, HashSet};

use terra_grid::{Kind, ThemeName};
use terra_warehouse::Snapshot;

use super::addition::Addition;
use super::scope;
use crate::plan::{Edit, Plan};
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{Description, LoadedScene, Settings};

/// The themes that a private load makes private. `copied` are the scenes that some of its files are only copies of.
pub fn themes_to_hide(
    plan: &Plan,
    copied: &[&LoadedScene],
    given: &Settings,
    base: Option<&Snapshot>,
) -> Result<BTreeSet<ThemeName>, Error> {
    // Even if every file is rejected: they will be mended, and loaded again.
    if let Some(named) = &given.theme {
        return Ok(BTreeSet::from([named.clone()]));
    }
    let stored = plan.unchanged.iter().chain(plan.edits.iter().filter_map(Edit::old));
    let stored: Vec<&LoadedScene> = stored.chain(copied.iter().copied()).collect();
    let edited = plan.edits.iter().filter_map(Edit::revision).map(|revision| &*revision.description);
    let scenes: Vec<&Description> = edited.chain(plan.unchanged.iter().map(|scene| &*scene.description)).collect();
    if scenes.is_empty() && copied.is_empty() {
        return Ok(unused_default_themes(given, base));
    }

    let mut themes = BTreeSet::new();
    let mut hidden_files = HashSet::new();
    let copied = copied.iter().map(|scene| &*scene.description);
    for scene in scenes.iter().copied().chain(copied).filter(|scene| scope::is_in_default_theme(scene)) {
        themes.insert(scene.layer.theme.clone());
        hidden_files.insert(scene.path());
    }
    let Some(base) = base else { return Ok(themes) };

    if let Some(theme) = themes.iter().find(|theme| has_other_public_scenes(theme, &stored, base)) {
        return Err(Error::WouldHideTheme(theme.clone()));
    }
    // A file that would stay public is not what was asked for either.
    let stays_public =
        |scene: &&&Description| !hidden_files.contains(scene.path()) && !base.is_private(&scene.layer.theme);
    match scenes.iter().find(stays_public) {
        Some(scene) => Err(Error::InPublicTheme { path: scene.path().to_owned(), theme: scene.layer.theme.clone() }),
        None => Ok(themes),
    }
}

/// Where rejected files may go once they are mended, since their kind is not known.
fn unused_default_themes(given: &Settings, base: Option<&Snapshot>) -> BTreeSet<ThemeName> {
    let kinds = given.kind.map_or(vec![Kind::Photo, Kind::Topo, Kind::Relief], |kind| vec![kind]);
    kinds.into_iter().map(ThemeName::from).filter(|theme| base.is_none_or(|base| base.theme(theme).is_none())).collect()
}

fn has_other_public_scenes(theme: &ThemeName, own: &[&LoadedScene], base: &Snapshot) -> bool {
    let Some(summary) = base.theme(theme).filter(|summary| !summary.theme.private) else { return false };
    let in_theme = own.iter().filter(|scene| scene.description.layer.theme == *theme);
    let own_count = in_theme.map(|scene| scene.id).collect::<HashSet<_>>().len() as u64;
    summary.vintages.iter().map(|vintage| vintage.scenes).sum::<u64>() > own_count
}

/// Gives the additions, less those that would put into a public theme what is loaded only in private ones.
///
/// A load that names the theme, and is of nothing else, is allowed to. One that has found such files among others, as in
/// their parent folder, is not.
pub fn reject_private_content(
    additions: Vec<Addition>,
    file_count: usize,
    given: &Settings,
    base: &Snapshot,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    if !base.themes().iter().any(|summary| summary.theme.private) {
        return Ok(additions);
    }
    let mut would_publish = Vec::with_capacity(additions.len());
    for addition in &additions {
        would_publish.push(is_private_content_in_public(addition, base)?);
    }
    if given.theme.is_some() && would_publish.iter().filter(|would| **would).count() == file_count {
        return Ok(additions);
    }

    let mut kept = Vec::with_capacity(additions.len());
    for (addition, would_publish) in additions.into_iter().zip(would_publish) {
        if would_publish {
            let theme = addition.revision.description.layer.theme.clone();
            rejects.push(Rejected::new(addition.revision.path(), Rejection::PrivateContent { theme }));
        } else {
            kept.push(addition);
        }
    }
    Ok(kept)
}

fn is_private_content_in_public(Addition { revision, .. }: &Addition, base: &Snapshot) -> Result<bool, Error> {
    // Every file that has the size of a private scene has been hashed.
    let Some(hash) = &revision.content_hash else { return Ok(false) };
    if base.is_private(&revision.description.layer.theme) {
        return Ok(false);
    }
    let loaded = base.scenes_with_hash(hash)?;
    Ok(!loaded.is_empty() && loaded.iter().all(|scene| base.is_private(&scene.layer.theme)))
}
