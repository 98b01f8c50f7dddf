//! Bringing an independent warehouse up to date with this one. Both then share one log.

use std::time::Instant;

use serde::Serialize;

use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::mirrors::inventory::Inventory;
use crate::session::Session;
use crate::storage::Access;
use crate::{CommitId, Error, Location, MirrorProblem, Result, Warehouse};

#[derive(Debug, Serialize)]
pub struct Synced {
    pub commit: CommitId,
    /// Copied, counted once however many mirrors took them.
    pub files: u64,
    pub bytes: u64,
    pub seconds: f64,
    /// The destination's mirrors that are down, and the files that the source has lost.
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

impl Warehouse {
    /// Makes `destination` if need be. It is refused if it holds changes of its own.
    pub fn sync(&self, destination: &Location, on_wait: impl FnOnce()) -> Result<Synced> {
        self.sync_to(&Warehouse::open_or_create(destination)?, &destination.to_string(), on_wait)
    }

    /// `name` is what messages call the destination.
    pub(crate) fn sync_to(&self, destination: &Warehouse, name: &str, on_wait: impl FnOnce()) -> Result<Synced> {
        let mut session = destination.session(Access::Shared, on_wait)?;
        let started = Instant::now();
        let source = self.mirrors();
        let head = self.follow_head()?.head;
        if head.warehouse == session.head.warehouse && source.numbered(1).path == session.mirrors.numbered(1).path {
            return Err(Error::invalid(name, "another warehouse"));
        }
        if has_own_changes(&session, source, head.commit)? {
            return Err(Error::Diverged { location: name.to_owned() });
        }

        let inventory = Inventory::of(source, &head).complete()?;
        let copied = session.copy_missing(source, &inventory.files)?;
        // The source is not locked, so files that seem lost may only have been collected meanwhile.
        let gc_has_run = self.follow_head()?.head.collections != head.collections;
        if gc_has_run && !copied.damaged.is_empty() {
            return Err(Error::Conflict);
        }
        if head.commit != session.head.commit {
            session.swap(Head { commit: head.commit, undo_floor: head.undo_floor, ..session.head.clone() })?;
            destination.follow_session(&session)?;
        }

        let mut mirror_problems = session.problems();
        mirror_problems.extend(copied.damaged.iter().map(|file| MirrorProblem::DamagedAtSource { file: file.name() }));
        Ok(Synced {
            commit: head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            mirror_problems,
        })
    }
}

/// Whether the destination holds anything else now than at the last commit that both logs have.
/// So changes of its own that it has undone do not count.
fn has_own_changes(destination: &Session, source: &Mirrors, source_commit: CommitId) -> Result<bool> {
    let mut in_source = source_commit;
    let mut in_destination = destination.head.commit;
    while in_destination != in_source {
        if in_destination.number > in_source.number {
            in_destination = destination.mirrors.commit(in_destination)?.parent;
        } else {
            in_source = source.commit(in_source)?.parent;
        }
    }
    let common = destination.mirrors.commit(in_destination)?;
    let latest = destination.mirrors.commit(destination.head.commit)?;
    Ok(latest.contents != common.contents || !latest.has_settings_of(&common))
}
