//! Stages the tiles of a change, in as many passes of the cutter as it takes.
//!
//! The first pass cuts everything. Two things can then call for another, over just the ground concerned: a scene that
//! failed midway has to be taken out again, and so do the tiles that another loader has changed meanwhile.

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use terra_grid::Zone;
use terra_warehouse::{Change, Overlap, SceneId, StackingOrder};
use xxhash_rust::xxh3::Xxh3;

use super::ids::SceneChange;
use super::merge::{self, Contested};
use super::shard::ShardArea;
use super::stores::{FirstPass, LaterPass};
use super::trees::{self, Neighbours};
use crate::context::Context;
use crate::cut::{self, Checkpoints, CutLog, CutScene, DirtyArea, Role, Tree, ZoneScene};
use crate::pixels::Decoded;
use crate::report::{Error, Rejection};
use crate::scene::{Description, LoadedScene};

/// The scenes of a change whose tiles are staged.
pub struct StagedCut<'a> {
    context: &'a Context<'a>,
    shard: Option<Arc<ShardArea>>,
    changes: Vec<SceneChange>,
    /// The sources of the scenes that failed, and have been taken out.
    abandoned: BTreeSet<PathBuf>,
    log: CutLog,
}

/// The ground that a pass redraws.
enum Scope {
    /// That of every scene that comes or goes.
    Everything,
    /// That of the scenes of these sources, which have just been abandoned, and of the versions they were to replace.
    Failed(BTreeSet<PathBuf>),
    Contested(Arc<Contested>),
}

impl<'a> StagedCut<'a> {
    pub fn stage(
        change: &Change,
        changes: Vec<SceneChange>,
        shard: Option<Arc<ShardArea>>,
        context: &'a Context<'a>,
    ) -> Result<Self, Error> {
        let mut staged = Self { context, shard, changes, abandoned: BTreeSet::new(), log: CutLog::default() };
        let checkpoints = Checkpoints { change, job: staged.job_name() };
        let trees = staged.trees(change, &Scope::Everything)?;
        staged.log = cut::cut(trees, &FirstPass(change), Some(&checkpoints), context)?;

        while let Some(failed) = staged.abandon_failed() {
            staged.cut_again(change, &Scope::Failed(failed))?;
        }
        Ok(staged)
    }

    pub fn log(&self) -> &CutLog {
        &self.log
    }

    /// The changes that go ahead.
    pub fn changes(&self) -> impl Iterator<Item = &SceneChange> {
        self.changes.iter().filter(|change| !is_among(change, &self.abandoned))
    }

    /// Brings what is staged up to date with the commits that overtook the change.
    pub fn rebase(&mut self, change: &Change, overlap: &Overlap) -> Result<(), Error> {
        let mut pixels_were_removed = self.changes().any(|change| change.needs_cut && removes_pixels(change));
        let ours: HashMap<SceneId, &SceneChange> =
            self.changes().filter_map(|ours| Some((id_of(ours)?, ours))).collect();
        for &id in &overlap.scenes {
            let before = LoadedScene::with_id(&overlap.former_base, id)?;
            let theirs = LoadedScene::with_id(change.base(), id)?;
            if ours.get(&id).is_some_and(|ours| !can_follow(ours, theirs.as_ref())) {
                return Err(Error::Overtaken);
            }
            pixels_were_removed |= before.is_some() && !draw_alike(before.as_ref(), theirs.as_ref());
        }

        let contested = merge::merge(change, overlap)?;
        // Taking pixels away can uncover the other side's, in tiles that the other side had no cause to change.
        let scope = if pixels_were_removed { Scope::Everything } else { Scope::Contested(Arc::new(contested)) };
        self.cut_again(change, &scope)?;
        // It is too late to leave a scene out, because its record is staged.
        if self.abandon_failed().is_some() { Err(Error::Overtaken) } else { Ok(()) }
    }

    /// The same for the same work, so that an interrupted change finds its checkpoint.
    fn job_name(&self) -> String {
        let mut hasher = Xxh3::new();
        env!("CARGO_PKG_VERSION").hash(&mut hasher);
        self.shard.as_ref().map(|area| area.shard).hash(&mut hasher);
        for change in self.changes.iter().filter(|change| change.needs_cut) {
            change.old.as_ref().map(|old| old.id).hash(&mut hasher);
            if let Some(new) = &change.new {
                let Description { layer, name, captured, version, .. } = &*new.description;
                (new.id, &new.content_hash, &version.mask_hash, layer, name, captured).hash(&mut hasher);
                serde_json::to_vec(&new.recipe).unwrap_or_default().hash(&mut hasher);
            }
        }
        format!("cut-{:016x}", hasher.finish())
    }

    /// Gives the sources that have failed since the last call, if any have.
    fn abandon_failed(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut failed = BTreeSet::new();
        for change in self.changes.iter().filter(|change| change.needs_cut) {
            let Some(new) = &change.new else { continue };
            if self.abandoned.contains(new.path()) {
                continue;
            }
            let stamp = new.description.version.file_stamp;
            if new.description.source.version().is_ok_and(|version| version.stamp != stamp) {
                self.log.failures.entry(new.path().to_owned()).or_insert(Rejection::ChangedDuringLoad);
            }
            if self.log.failures.contains_key(new.path()) {
                failed.insert(new.path().to_owned());
            }
        }
        self.abandoned.extend(failed.iter().cloned());
        if failed.is_empty() { None } else { Some(failed) }
    }

    fn cut_again(&mut self, change: &Change, scope: &Scope) -> Result<(), Error> {
        let trees = self.trees(change, scope)?;
        let log = cut::cut(trees, &LaterPass(change), None, self.context)?;
        self.log.failures.extend(log.failures);
        self.log.stand_ins.extend(log.stand_ins);
        Ok(())
    }

    fn trees(&mut self, change: &Change, scope: &Scope) -> Result<Vec<Tree>, Error> {
        let pass = Pass { context: self.context, scope, shard: self.shard.as_ref(), abandoned: &self.abandoned };
        let to_cut = self.changes.par_iter_mut().filter(|change| change.needs_cut);
        let scenes: Vec<Vec<_>> =
            self.context.in_pool(|| to_cut.map(|change| pass.scenes_of(change)).collect::<Result<_, _>>())?;

        let (cut, uncut): (Vec<_>, Vec<_>) = self.changes.iter().partition(|change| change.needs_cut);
        let neighbours = Neighbours {
            base: change.base(),
            given: cut.into_iter().filter_map(id_of).collect(),
            revised: uncut.into_iter().flat_map(|change| &change.new).map(|new| (new.id, new)).collect(),
        };
        neighbours.complete(scenes.into_iter().flatten().collect())
    }
}

/// Turns changes into the cutter's terms: roles and dirty areas.
struct Pass<'a> {
    context: &'a Context<'a>,
    scope: &'a Scope,
    shard: Option<&'a Arc<ShardArea>>,
    abandoned: &'a BTreeSet<PathBuf>,
}

impl Pass<'_> {
    fn scenes_of(&self, change: &mut SceneChange) -> Result<Vec<(StackingOrder, ZoneScene)>, Error> {
        // The cutter gets the only hold on the decoded pixels, so that they go when their tiles are done.
        let decoded = Decoded { reader: change.decoded.reader.take(), ..change.decoded };
        let is_abandoned = is_among(change, self.abandoned);
        let is_dirty = match self.scope {
            Scope::Failed(sources) => is_among(change, sources),
            Scope::Everything | Scope::Contested(_) => !is_abandoned,
        };
        let mut scenes = Vec::new();
        let mut add = |loaded: &LoadedScene, scene: CutScene, shard: Option<&Arc<ShardArea>>| {
            let dirty_in = |zone| if is_dirty { self.dirty_area(loaded, zone, shard) } else { DirtyArea::Nothing };
            scenes.extend(trees::in_zones(scene, dirty_in)?.into_iter().map(|part| (loaded.stacking_order(), part)));
            Ok::<_, Error>(())
        };

        if let Some(new) = &change.new {
            let mut scene = CutScene::stored(new, Role::Abandoned);
            if !is_abandoned {
                scene = CutScene::added(&new.revision(), decoded, self.context);
                // Shards have stored parts of it, and have perhaps left parts of the version before.
                scene.force_rewrite = change.old.as_ref().is_some_and(|old| old.is_partly_cut);
            }
            add(new, scene, self.shard)?;
        }
        if let Some(old) = &change.old {
            // Other shards will never hear of the old version, so this one must clear whatever the new one leaves.
            let is_covered_by_new = change.new.as_ref().is_some_and(|new| has_same_tiles(old, new));
            let shard = if is_covered_by_new { self.shard } else { None };
            if is_abandoned {
                add(old, CutScene::stored(old, Role::Kept), shard)?;
            } else if change.new.is_none() {
                add(old, CutScene::stored(old, Role::Withdrawn), shard)?;
            } else if removes_pixels(change) {
                add(old, CutScene::stored(old, Role::Replaced), shard)?;
            }
        }
        Ok(scenes)
    }

    fn dirty_area(&self, scene: &LoadedScene, zone: Zone, shard: Option<&Arc<ShardArea>>) -> DirtyArea {
        let tree = (scene.description.layer.clone(), zone);
        let contested = match self.scope {
            Scope::Contested(contested) if !contested.contains_key(&tree) => return DirtyArea::Nothing,
            Scope::Contested(contested) => Some(Arc::clone(contested)),
            Scope::Everything | Scope::Failed(_) if shard.is_none() => return DirtyArea::Everything,
            Scope::Everything | Scope::Failed(_) => None,
        };
        let shard = shard.cloned();
        let description = Arc::clone(&scene.description);
        DirtyArea::Where(Box::new(move |node| {
            contested.as_ref().is_none_or(|contested| contested[&tree].contains(node))
                && shard.as_ref().is_none_or(|shard| shard.holds(&description, zone, node))
        }))
    }
}

fn id_of(change: &SceneChange) -> Option<SceneId> {
    change.new.as_ref().or(change.old.as_ref()).map(|scene| scene.id)
}

/// Whether a change would draw from one of these sources.
fn is_among(change: &SceneChange, sources: &BTreeSet<PathBuf>) -> bool {
    let source: Option<&Path> = change.new.as_ref().map(LoadedScene::path);
    change.needs_cut && source.is_some_and(|source| sources.contains(source))
}

fn draw_alike(one: Option<&LoadedScene>, other: Option<&LoadedScene>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.draws_like(&other.revision()),
        (None, None) => true,
        _ => false,
    }
}

fn removes_pixels(change: &SceneChange) -> bool {
    change.old.is_some() && !draw_alike(change.old.as_ref(), change.new.as_ref())
}

/// Whether our change to a scene still holds, now that another loader has left that scene as `theirs`. It does if they
/// left the scene's pixels alone, or did to them just what we do, as the shards of one load all do.
fn can_follow(ours: &SceneChange, theirs: Option<&LoadedScene>) -> bool {
    draw_alike(ours.old.as_ref(), theirs) || draw_alike(ours.new.as_ref(), theirs)
}

fn has_same_tiles(one: &LoadedScene, other: &LoadedScene) -> bool {
    let one = &one.description;
    let other = &other.description;
    one.layer == other.layer && one.scale == other.scale && one.footprint == other.footprint
}
