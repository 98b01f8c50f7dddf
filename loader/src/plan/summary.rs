//! What a change did, or would do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use terra_grid::{Bounds, Kind, Layer, Scale, ThemeName, Zone};
use terra_warehouse::{CommitId, MirrorProblem, Placed, SceneId};

use super::edit::Intent;
use crate::align::Alignment;
use crate::cut::{Cost, CutLog};
use crate::report::{Balanced, Error, Note, NoteKind, Rejected, Skipped};
use crate::review::Thumbnails;
use crate::scene::{Description, Findings, LoadedScene, Revision, Shift, footprint};

#[derive(Debug, Default)]
pub struct Summary {
    pub scenes: Vec<SceneReport>,
    pub rejects: Vec<Rejected>,
    /// In order of path.
    pub skipped: Vec<Skipped>,
    pub notes: Vec<Note>,
    pub alignments: Vec<Alignment>,
    pub balances: Vec<Balanced>,
    /// The layers in which a load has left a visible step of colour between photos.
    pub steps: Vec<Layer>,
    pub mirror_problems: Vec<MirrorProblem>,
    /// For a dry run, an estimate.
    pub cost: Cost,
    /// How many of the cost's bytes are those of originals.
    pub original_bytes: u64,
    /// How many stored tiles went to another layer as they are.
    pub carried_tiles: u64,
    /// `None` if nothing was recorded.
    pub commit: Option<CommitId>,
    /// The numbers of the shards without which this one's part cannot be published.
    pub waiting_for_shards: Vec<usize>,
    /// For a dry run, the themes of its scenes that would be private after it.
    pub private_themes: BTreeSet<ThemeName>,
    pub thumbnails: Thumbnails,
}

impl Summary {
    /// A correction fails if any of its scenes is rejected. It need not tell that they are replaced.
    pub(super) fn for_intent(mut self, intent: Intent) -> Result<Self, Error> {
        if intent == Intent::Correct {
            if !self.rejects.is_empty() {
                return Err(Error::Refused(self.rejects));
            }
            self.notes.retain(|note| !matches!(note.kind, NoteKind::ReplacesOldVersion(_)));
        }
        Ok(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SceneAction {
    Added,
    /// It has other pixels, from a changed file or from other settings.
    Replaced,
    /// It has the same pixels, in another layer.
    Moved,
    /// It has the same pixels, from a file at another path.
    Relinked,
    /// It has the same pixels, and other settings.
    Updated,
    /// It has the same file and settings, and its tiles lacked some of that, or its fill or balance is new.
    Recut,
    Unchanged,
    Withdrawn,
}

#[derive(Debug)]
pub struct SceneReport {
    pub action: SceneAction,
    /// A dry run does not read whole files, so it does not know a new scene's id.
    pub id: Option<SceneId>,
    /// The layer that it leaves for another.
    pub former_layer: Option<Layer>,
    /// It has been put on top, or taken from there.
    pub has_new_rank: bool,
    description: Arc<Description>,
}

impl SceneReport {
    pub(super) fn of_stored(scene: &LoadedScene, action: SceneAction) -> Self {
        Self {
            action,
            id: Some(scene.id),
            former_layer: None,
            has_new_rank: false,
            description: Arc::clone(&scene.description),
        }
    }

    /// For a scene that goes from `old`, if it was stored, to `new`.
    pub(super) fn of_revision(old: Option<&LoadedScene>, new: &Revision, id: Option<SceneId>, is_cut: bool) -> Self {
        let action = match old {
            None => SceneAction::Added,
            Some(old) if has_only_other_fill_or_balance(old, new) => SceneAction::Recut,
            Some(old) if !old.has_picture_of(new) => SceneAction::Replaced,
            Some(old) if !old.has_pixels_of(new) => SceneAction::Moved,
            Some(old) if old.path() != new.path() => SceneAction::Relinked,
            Some(old) if old.needs_recut() && is_cut => SceneAction::Recut,
            Some(_) => SceneAction::Updated,
        };
        let former_layer = old.map(|old| old.description.layer.clone()).filter(|layer| *layer != new.description.layer);
        let has_new_rank = old.is_some_and(|old| old.description.rank() != new.description.rank());
        Self { action, id, former_layer, has_new_rank, description: Arc::clone(&new.description) }
    }

    pub(crate) fn description(&self) -> &Description {
        &self.description
    }

    pub fn path(&self) -> &Path {
        self.description.path()
    }

    pub fn layer(&self) -> &Layer {
        &self.description.layer
    }

    pub fn placed(&self) -> Placed {
        self.description.placed
    }

    pub fn kind(&self) -> Kind {
        self.description.kind
    }

    pub fn resolution_m(&self) -> f64 {
        self.description.resolution_m
    }

    pub fn bounds(&self) -> Bounds {
        self.description.footprint.bounds
    }

    /// The rings of each of its polygons, in longitude and latitude.
    pub fn footprint(&self) -> Vec<Vec<Vec<[f64; 2]>>> {
        self.description.footprint.outline.iter().map(|polygon| footprint::rings(&polygon.clone().into())).collect()
    }

    /// The native scale.
    pub fn scale(&self) -> Scale {
        self.description.scale
    }

    pub fn zones(&self) -> &[Zone] {
        &self.description.footprint.zones
    }

    /// All that it has been moved by, from where its file puts it.
    pub fn shift(&self) -> Shift {
        self.description.settings.shift.unwrap_or_default()
    }

    pub fn findings(&self) -> &Findings {
        &self.description.findings
    }
}

/// As when a new neighbour shows that a white corner is a roof.
fn has_only_other_fill_or_balance(old: &LoadedScene, new: &Revision) -> bool {
    (old.recipe.fill != new.recipe.fill || old.recipe.balance != new.recipe.balance)
        && old.description.layer == new.description.layer
        && old.description.version == new.description.version
        && old.description.settings == new.description.settings
        && new.content_hash.as_ref() == Some(&old.content_hash)
}

pub(super) fn summarise(
    mut scenes: Vec<SceneReport>,
    unchanged: &[LoadedScene],
    mut rejects: Vec<Rejected>,
    mut skipped: Vec<Skipped>,
    mut notes: Vec<Note>,
) -> Summary {
    for scene in scenes.iter().filter(|scene| scene.action == SceneAction::Replaced) {
        notes.extend(scene.id.map(|id| Note::about(scene.path(), NoteKind::ReplacesOldVersion(id))));
    }
    scenes.extend(unchanged.iter().map(|scene| SceneReport::of_stored(scene, SceneAction::Unchanged)));
    rejects.sort_by(|a, b| a.path.cmp(&b.path));
    skipped.sort_by(|a, b| a.path.cmp(&b.path));
    Summary { scenes, rejects, skipped, notes, ..Summary::default() }
}

pub(super) fn notes_on(holes: &BTreeSet<PathBuf>) -> impl Iterator<Item = Note> {
    holes.iter().map(|path| Note::about(path, NoteKind::HasHole))
}

pub(super) fn add_cut_log(summary: &mut Summary, log: &CutLog) {
    summary.cost.tiles = log.tiles_written;
    summary.rejects.extend(log.failures.iter().map(|(path, cause)| Rejected::new(path, cause.clone())));
    summary.notes.retain(|note| note.path.as_ref().is_none_or(|path| !log.failures.contains_key(path)));
    if log.was_resumed {
        summary.notes.insert(0, Note::general(NoteKind::Resumed));
    }
    summary.notes.extend(log.stand_ins.iter().map(|path| Note::about(path, NoteKind::StoredPixelsStoodIn)));
}
