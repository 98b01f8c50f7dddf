//! Redraws every tile that a change touches, and the pyramid above it.
//!
//! Each layer and zone is a quadtree, walked so that only one path's or one row's worth of pixels and encoded tiles is
//! held. A tile is its children reduced, over whatever scenes are native to its scale.

mod checkpoint;
mod draw;
mod estimate;
mod member;
mod merge;
mod node;
mod plate;
mod queue;
mod release;
mod tiles;
mod trees;
mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use terra_grid::{Layer, Zone};
use terra_warehouse::{Change, Overlap, SceneId};

pub use estimate::{Estimate, estimate};
pub use member::{Entry, Role, extent_in};
pub use node::{Node, SEGMENT_LEVELS};

use crate::shard::Area;
use crate::source::Pages;
use crate::{Error, Observer, input};

/// What came to light during a cut.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    /// New scenes that could not be read to the end, with the cause. None of their pixels are staged.
    pub failed: BTreeMap<SceneId, String>,
    /// Earlier scenes whose stored pixels stood in for their files.
    pub missing: BTreeSet<String>,
    pub tiles: u64,
    pub resumed: bool,
}

/// The segments that have been staged for a change, and what it would take to stage some of them again.
pub struct Cut<'a> {
    entries: Vec<Entry>,
    pages: Arc<Pages>,
    findings: Mutex<Findings>,
    observer: Observer<'a>,
}

enum Pass<'a> {
    /// With the name of its checkpoints.
    First(&'a str),
    /// Puts staged tiles right: just those given, or else all that the stirring scenes touch.
    Again(Option<HashMap<(Layer, Zone), Area>>),
}

impl<'a> Cut<'a> {
    /// `entries` are the scenes that the change adds or removes. `part` tells one shard's work from another's.
    pub fn stage(
        change: &Change,
        entries: Vec<Entry>,
        part: &str,
        pages: Arc<Pages>,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        // The same for the same work, so that an interrupted load finds its checkpoint.
        let work: BTreeSet<String> =
            entries.iter().map(|entry| format!("{:?} {}", entry.role, entry.scene.id)).collect();
        let job = xxhash_rust::xxh3::xxh3_64(format!("{} {part} {work:?}", env!("CARGO_PKG_VERSION")).as_bytes());
        let mut cut = Self { entries, pages, findings: Mutex::default(), observer };
        cut.pass(change, Pass::First(&format!("cut-{job:016x}")))?;
        while cut.drop_failures() {
            cut.pass(change, Pass::Again(None))?;
        }
        Ok(cut)
    }

    pub fn findings(&self) -> Findings {
        self.findings.lock().clone()
    }

    /// Brings what is staged up to date with the commits that overtook the change.
    pub fn rebase(&mut self, change: &Change, overlap: &Overlap) -> Result<(), Error> {
        let contested = merge::merge(change, overlap)?;
        // Taking a scene away can uncover the other side's pixels in tiles that the other side had no cause to change.
        let mut any_removed =
            self.entries.iter().any(|entry| matches!(entry.role, Role::Withdrawn | Role::ReplacedBy(_)));
        for id in &overlap.scenes {
            any_removed |= change.base().scene(*id)?.is_none();
        }
        self.entries.iter_mut().for_each(|entry| entry.stirs = !matches!(entry.role, Role::Kept | Role::Failed));
        self.pass(change, Pass::Again((!any_removed).then_some(contested)))?;
        if self.drop_failures() { Err(Error::Overtaken) } else { Ok(()) }
    }

    fn pass(&mut self, change: &Change, pass: Pass) -> Result<(), Error> {
        let mut trees = trees::trees(Some(change.base()), &mut self.entries, &self.pages)?;
        let job = match pass {
            Pass::First(job) => Some(job),
            Pass::Again(None) => None,
            Pass::Again(Some(mut areas)) => {
                trees.iter_mut().for_each(|tree| tree.only = areas.remove(&(tree.layer.clone(), tree.zone)));
                trees.retain(|tree| tree.only.is_some());
                None
            }
        };
        // A later pass reads too little of each scene to decode it ahead.
        let added = trees.iter().filter(|_| job.is_some()).flat_map(|tree| {
            let mut added: Vec<_> = tree.scenes.iter().filter(|placed| placed.entry().role == Role::Added).collect();
            added.sort_by_cached_key(|placed| placed.turn());
            added
        });
        self.pages.upcoming.set(added.filter_map(|placed| placed.member.source()));
        walk::run(
            &tiles::Cutter { change, is_retry: job.is_none(), findings: &self.findings },
            trees,
            job,
            self.observer,
        )
    }

    /// Sets up a pass over just the ground of the scenes that have failed, as if they had never been given. Says
    /// whether there are any.
    fn drop_failures(&mut self) -> bool {
        let failed = &mut self.findings.get_mut().failed;
        let mut fresh = BTreeSet::new();
        for entry in self.entries.iter().filter(|entry| entry.role == Role::Added) {
            if input::stamp(&entry.scene.path).is_ok_and(|(stamp, _)| stamp != entry.record.file_stamp) {
                failed.entry(entry.scene.id).or_insert_with(|| "it changed during the load; load it again".to_owned());
            }
            fresh.extend(failed.contains_key(&entry.scene.id).then_some(entry.scene.id));
        }
        for entry in &mut self.entries {
            (entry.role, entry.stirs) = match entry.role {
                Role::Added if fresh.contains(&entry.scene.id) => (Role::Failed, true),
                Role::ReplacedBy(successor) if fresh.contains(&successor) => (Role::Kept, true),
                role => (role, false),
            };
        }
        !fresh.is_empty()
    }
}
