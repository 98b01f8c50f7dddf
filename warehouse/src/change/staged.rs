//! What a change holds until it is committed, and the catalog entries that it comes to.

use std::collections::{BTreeMap, BTreeSet};

use terra_grid::{Kind, Layer, Square, ThemeName};

use crate::catalog::scenes::{self, SceneSummary};
use crate::catalog::squares::{self, Entry};
use crate::catalog::summary::{self, Difference};
use crate::catalog::{Draft, Edits};
use crate::{Digest, LogEntry, Result, Scene, SceneId, Snapshot};

/// A square's new segment, or `None` to empty it.
pub type StagedSquares = BTreeMap<(Layer, Square), Option<Entry>>;

#[derive(Default)]
pub struct Staged {
    pub squares: StagedSquares,
    /// Those of `squares` that no checkpoint holds yet.
    pub unsaved: StagedSquares,
    /// Those of `squares` that another writer has changed since they were put.
    pub overtaken: BTreeSet<(Layer, Square)>,
    pub scenes: BTreeMap<SceneId, Option<Scene>>,
    pub kinds: BTreeMap<ThemeName, Kind>,
    pub privacy: BTreeMap<ThemeName, bool>,
    pub attachments: BTreeMap<String, Digest>,
    pub settings: BTreeMap<String, Digest>,
    pub attached_bytes: u64,
}

impl Staged {
    /// The catalog entries that differ from the base's. What they amount to goes in `log`.
    pub fn edits(&self, base: &Snapshot, log: &mut LogEntry) -> Result<Edits> {
        let mut draft = Draft { base: base.catalog(), edits: Edits::new() };
        let mut layers = BTreeMap::<Layer, Difference>::new();
        for (theme, kind) in &self.kinds {
            if draft.get(&summary::kind_key(theme))? != Some(*kind) {
                draft.set(summary::kind_key(theme), Some(kind));
            }
        }

        for ((layer, square), new) in &self.squares {
            let key = squares::key(layer, *square);
            let old: Option<Entry> = draft.get(&key)?;
            if old != *new {
                let size = |entry: Option<Entry>| entry.map_or((0, 0), |one| (one.tiles.len() as u64, one.bytes));
                let ((old_tiles, old_bytes), (tiles, bytes)) = (size(old), size(*new));
                let difference = layers.entry(layer.clone()).or_default();
                difference.tiles += tiles as i64 - old_tiles as i64;
                difference.bytes += bytes as i64 - old_bytes as i64;
                (log.tiles, log.bytes) = (log.tiles + tiles, log.bytes + bytes);
                draft.set(key, new.as_ref());
            }
        }

        for (&id, new) in &self.scenes {
            let old = base.scene(id)?;
            match (&old, new) {
                _ if old == *new => continue,
                (None, Some(new)) => log.added.push(new.into()),
                (_, Some(new)) => log.updated.push(new.into()),
                (old, None) => log.removed.extend(old.as_ref().map(Into::into)),
            }
            let share = |scene: &Option<Scene>| scene.as_ref().map(|one| (one.layer.clone(), SceneSummary::from(one)));
            if share(&old) != share(new) {
                if let Some((layer, _)) = share(&old) {
                    layers.entry(layer).or_default().shrunk = true;
                }
                if let Some((layer, share)) = share(new) {
                    layers.entry(layer).or_default().added.push(share);
                }
            }
            old.iter().for_each(|old| scenes::write(&mut draft, old, false));
            new.iter().for_each(|new| scenes::write(&mut draft, new, true));
        }

        for (layer, difference) in layers {
            summary::update(&mut draft, &layer, difference)?;
        }
        // A kind alone changes nothing that anybody can see, unless its theme is already there.
        let seen: BTreeSet<_> = base.themes().iter().map(|summary| summary::kind_key(&summary.theme.name)).collect();
        if draft.edits.keys().all(|key| key.starts_with("theme/") && !seen.contains(key)) {
            draft.edits.clear();
        }
        for scenes in [&mut log.added, &mut log.updated, &mut log.removed] {
            scenes.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(draft.edits)
    }
}
