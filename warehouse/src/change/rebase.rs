//! Moving a change onto the commit that another writer published first. That happens only in a bucket.

use std::collections::BTreeSet;
use std::sync::Arc;

use terra_grid::{Layer, Square};

use super::staged::Staged;
use crate::mirrors::Mirrors;
use crate::{Error, Result, SceneId, Snapshot};

/// What a change and those that overtook it both touched.
pub struct Overlap {
    /// In order of layer, then finest scale first. Each must be put again before the change can be committed.
    pub squares: Vec<(Layer, Square)>,
    /// The scenes that the others added, updated or removed, in the layers that this change touches.
    pub scenes: Vec<SceneId>,
    /// What both started from.
    pub former_base: Arc<Snapshot>,
}

impl Staged {
    /// Keeps all that is staged, and marks the squares that changed between the two bases as overtaken.
    pub fn rebase(&mut self, mirrors: &Mirrors, former_base: Arc<Snapshot>, base: &Snapshot) -> Result<Overlap> {
        if self.cannot_be_merged(&former_base, base) {
            return Err(Error::Conflict);
        }
        for (layer, square) in self.squares.keys() {
            if former_base.segment_entry(layer, *square)? != base.segment_entry(layer, *square)? {
                self.overtaken.insert((layer.clone(), *square));
            }
        }
        let scenes = self.scenes_changed_by_others(mirrors, &former_base, base)?;
        Ok(Overlap { squares: self.overtaken.iter().cloned().collect(), scenes, former_base })
    }

    /// Settings, attachments and kinds are replaced whole, and the staged ones were worked out from the old base.
    fn cannot_be_merged(&self, old: &Snapshot, new: &Snapshot) -> bool {
        let setting_changed =
            self.settings.keys().any(|name| old.commit.settings.get(name) != new.commit.settings.get(name));
        let attachment_changed = self.attachments.keys().any(|name| old.attachment_id(name) != new.attachment_id(name));
        let kind_differs =
            self.kinds.iter().any(|(name, kind)| new.theme(name).is_some_and(|summary| summary.theme.kind != *kind));
        setting_changed || attachment_changed || kind_differs
    }

    fn scenes_changed_by_others(&self, mirrors: &Mirrors, old: &Snapshot, new: &Snapshot) -> Result<Vec<SceneId>> {
        let mut layers: BTreeSet<_> = self.squares.keys().map(|(layer, _)| layer).collect();
        layers.extend(self.scenes.values().flatten().map(|scene| &scene.layer));
        let later_commits = new.number().saturating_sub(old.number()) as usize;
        let mut scenes = BTreeSet::new();
        for step in mirrors.history(new.id()).take(later_commits) {
            let (_, commit) = step?;
            for scene in commit.log.added.iter().chain(&commit.log.updated).chain(&commit.log.removed) {
                if layers.contains(&scene.layer) || self.scenes.contains_key(&scene.id) {
                    scenes.insert(scene.id);
                }
            }
        }
        Ok(scenes.into_iter().collect())
    }
}
