//! Redraws every tile that a change touches, and the pyramid above it.
//!
//! Each layer and zone is a quadtree, walked depth first, so only one path's worth of pixels and encoded tiles is ever
//! held. A tile is its children reduced, over whatever scenes are native to its scale.

mod checkpoint;
mod draw;
mod estimate;
mod member;
mod node;
mod plate;
mod tiles;
mod trees;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use terra_warehouse::{Change, SceneId};

pub use estimate::{Estimate, estimate};
pub use member::{Entry, Role};
use trees::trees;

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

/// Stages the segments for a change. `entries` are the scenes that it adds or removes.
pub fn cut(
    change: &Change,
    mut entries: Vec<Entry>,
    pages: &Arc<Pages>,
    observer: Observer,
) -> Result<Findings, Error> {
    let findings = Mutex::new(Findings::default());
    let mut settled = BTreeSet::new();
    loop {
        let is_retry = !settled.is_empty();
        let job = (!is_retry).then(|| job_name(&entries));
        let trees = trees(Some(change.base()), &mut entries, pages)?;
        walk::run(&tiles::Cutter { change, is_retry, findings: &findings }, trees, job.as_deref(), observer)?;

        let mut findings = findings.lock();
        for entry in entries.iter().filter(|entry| entry.role == Role::Added) {
            if input::stamp(&entry.scene.path).is_ok_and(|(stamp, _)| stamp != entry.record.file_stamp) {
                findings
                    .failed
                    .entry(entry.scene.id)
                    .or_insert_with(|| "it changed during the load; load it again".to_owned());
            }
        }
        let fresh: BTreeSet<SceneId> = findings.failed.keys().filter(|id| settled.insert(**id)).copied().collect();
        if fresh.is_empty() {
            return Ok(findings.clone());
        }
        // Go over just the ground of the scenes that failed again, as if they had never been given.
        for entry in &mut entries {
            (entry.role, entry.stirs) = match entry.role {
                Role::Added if fresh.contains(&entry.scene.id) => (Role::Failed, true),
                Role::ReplacedBy(successor) if fresh.contains(&successor) => (Role::Kept, true),
                role => (role, false),
            };
        }
    }
}

/// The same for the same work, so that an interrupted load finds its checkpoint.
fn job_name(entries: &[Entry]) -> String {
    let work: BTreeSet<String> = entries.iter().map(|entry| format!("{:?} {}", entry.role, entry.scene.id)).collect();
    format!("cut-{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{} {work:?}", env!("CARGO_PKG_VERSION")).as_bytes()))
}
