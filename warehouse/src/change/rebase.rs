//! Moving a change onto the commit that another writer published first. That happens only in a bucket.

use std::collections::BTreeSet;
use std::sync::Arc;

use terra_grid::{Layer, Square};

use super::Change;
use crate::catalog::squares::{self, Entry};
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

impl Change {
    /// Takes the session's head as the base, and keeps all that is staged.
    pub(super) fn rebase(&mut self) -> Result<Overlap> {
        let base = self.warehouse.show_head_of(&self.session)?;
        let (former_base, staged) = (std::mem::replace(&mut self.base, base), self.staged.get_mut());
        let (old, new) = (&former_base, &self.base);

        // These were worked out from the former base, and cannot be merged.
        let setting_clashes =
            staged.settings.keys().any(|name| old.commit.settings.get(name) != new.commit.settings.get(name));
        let attachment_clashes =
            staged.attachments.keys().any(|name| old.attachment_id(name) != new.attachment_id(name));
        let kind_clashes =
            staged.kinds.iter().any(|(name, kind)| new.theme(name).is_some_and(|one| one.theme.kind != *kind));
        if setting_clashes || attachment_clashes || kind_clashes {
            return Err(Error::Conflict);
        }

        for place @ (layer, square) in staged.squares.keys() {
            let key = squares::key(layer, *square);
            if old.catalog().get::<Entry>(&key)? != new.catalog().get(&key)? {
                staged.overtaken.insert(place.clone());
            }
        }
        let scene_layers = staged.scenes.values().flatten().map(|scene| &scene.layer);
        let layers: BTreeSet<_> = staged.squares.keys().map(|(layer, _)| layer).chain(scene_layers).collect();
        let mut scenes = BTreeSet::new();
        for commit in self.session.mirrors.history(new.id()).take(new.number().saturating_sub(old.number()) as usize) {
            let log = commit?.1.log;
            let touched = log.added.iter().chain(&log.updated).chain(&log.removed);
            scenes.extend(
                touched
                    .filter(|one| layers.contains(&one.layer) || staged.scenes.contains_key(&one.id))
                    .map(|one| one.id),
            );
        }
        Ok(Overlap {
            squares: staged.overtaken.iter().cloned().collect(),
            scenes: scenes.into_iter().collect(),
            former_base,
        })
    }
}
