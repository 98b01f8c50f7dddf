//! Bringing an independent warehouse up to date with this one. Both then share one log.

mod damaged_source;
mod own_changes;

use std::time::Instant;

use jiff::Timestamp;
use serde::Serialize;

use self::own_changes::Fork;
use crate::format::head::Head;
use crate::mirrors::inventory::Inventory;
use crate::session::Session;
use crate::storage::Access;
use crate::witness::staleness::Doubt;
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
    /// Makes `destination` if need be. It is refused if that holds changes of its own, or would be the worse for it.
    pub fn sync(&self, destination: &Location, on_wait: impl FnOnce()) -> Result<Synced> {
        // A refusal leaves no new warehouse behind.
        self.head_to_sync()?;
        self.sync_to(&Warehouse::open_or_create(destination)?, &destination.to_string(), on_wait)
    }

    /// `name` is what messages call the destination.
    pub(crate) fn sync_to(&self, destination: &Warehouse, name: &str, on_wait: impl FnOnce()) -> Result<Synced> {
        let mut session = self.session_on(destination, on_wait)?;
        let started = Instant::now();
        let source = self.mirrors();
        let head = self.head_to_sync()?;
        if head.warehouse == session.head.warehouse && source.numbered(1).path == session.mirrors.numbered(1).path {
            return Err(Error::invalid(name, "another warehouse"));
        }
        let synced = source.commit(head.commit)?;
        let fork = Fork::find(&session, source, head.commit)?;
        if let Some(change) = fork.own_change(&session, source, &synced)? {
            return Err(Error::Diverged { location: name.to_owned(), change });
        }

        let inventory = Inventory::of(source, &head).complete()?;
        let mut copied = session.copy_missing(source, &inventory.files)?;
        // The source is not locked, so files that seem lost may only have been collected meanwhile.
        let gc_has_run = self.follow_head()?.head.collections != head.collections;
        if gc_has_run && !copied.damaged.is_empty() {
            return Err(Error::Conflict);
        }
        // What an earlier sync could copy only in part, the source may have whole by now.
        for &file in session.mirrors.damage.read().lost_files().intersection(&inventory.files) {
            if !copied.damaged.contains(&file) && session.mirrors.repair(file, source.read(file).ok()).is_lost() {
                copied.damaged.push(file);
            }
        }
        let lost = damaged_source::mend(&session, source, &head, &copied.damaged)?;
        damaged_source::require_no_worse(&session, source, &synced, &lost)?;
        damaged_source::copy_remains(&session, source, &lost)?;
        if head.commit != session.head.commit {
            session.publish_head(synced_head(&session.head, &head, fork.base), fork.base, &fork.own)?;
            destination.follow_session(&session)?;
        }

        let mut mirror_problems = session.problems();
        for &file in &copied.damaged {
            // This tells the destination's damage log how the file has ended up.
            session.mirrors.repair(file, None);
            mirror_problems.push(MirrorProblem::DamagedAtSource { file: file.name() });
        }
        Ok(Synced {
            commit: head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            mirror_problems,
        })
    }

    /// Mirrors that are behind their witness would hand on revoked tokens and withdrawn ground, with no sign of it.
    fn head_to_sync(&self) -> Result<Head> {
        let heads = self.follow_head()?;
        match heads.refusal_if_behind() {
            Some(refusal) => Err(refusal),
            None => Ok(heads.head),
        }
    }

    /// A destination that is behind its witness may be written if this warehouse has the commits that it lacks.
    fn session_on(&self, destination: &Warehouse, on_wait: impl FnOnce()) -> Result<Session> {
        let mut locked = destination.lock(Access::Shared, on_wait)?;
        locked.heads.leave_lost_heads_for_scrub();
        let mirrors = destination.mirrors().clone();
        if let Some(Doubt::Behind(witness)) = &locked.heads.doubt
            && self.mirrors().leads_to(witness.commit, self.head_to_sync()?.commit)?
        {
            return Session::open_to_restore(mirrors, locked);
        }
        Session::open(mirrors, locked)
    }
}

/// The destination's head once it has the source's commit. Their logs were the same as far as `base`.
fn synced_head(destination: &Head, source: &Head, base: CommitId) -> Head {
    let first_new = base.number + 1;
    let mut head = Head { commit: source.commit, undo_floor: source.undo_floor, ..destination.clone() };
    head.arrivals.add(first_new, Timestamp::now());
    // If the source still had the contents of every new commit, they join up with those that the destination has kept.
    let oldest_kept_by_source = source.undo_floor.saturating_sub(1);
    if oldest_kept_by_source <= first_new {
        head.undo_floor = head.undo_floor.min(destination.undo_floor);
    }
    head
}
