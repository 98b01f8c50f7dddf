//! Bringing an independent warehouse up to date with this one. Both then share one log.

use std::time::Instant;

use serde::Serialize;

use super::inventory::Inventory;
use crate::format::head::Head;
use crate::mirrors::catch_up::Damaged;
use crate::storage::Turn;
use crate::{CommitId, Error, Location, Result, Warehouse};

#[derive(Debug, Serialize)]
pub struct Synced {
    pub commit: CommitId,
    /// Copied, counted once however many mirrors took them.
    pub files: u64,
    pub bytes: u64,
    pub seconds: f64,
    /// A line for each of the destination's mirrors that is down, and for files that the source has lost.
    pub degraded: Vec<String>,
}

impl Warehouse {
    /// Makes `destination` if need be. It is refused if it holds changes of its own.
    pub fn sync(&self, destination: &Location, on_wait: impl FnOnce()) -> Result<Synced> {
        self.sync_to(&Warehouse::open_or_create(destination)?, &destination.to_string(), on_wait)
    }

    pub(crate) fn sync_to(&self, destination: &Warehouse, name: &str, on_wait: impl FnOnce()) -> Result<Synced> {
        let mut session = destination.session(Turn::Shared, on_wait)?;
        let (started, source, head) = (Instant::now(), &*self.0.mirrors, self.follow_head()?.head);
        if head.warehouse == session.head.warehouse && self.0.mirrors.all()[0].path == session.mirrors.all()[0].path {
            return Err(Error::Invalid { text: name.to_owned(), expected: "another warehouse" });
        }
        if !self.includes(head.commit, destination, session.head.commit)? {
            return Err(Error::Diverged { location: name.to_owned() });
        }
        let inventory = Inventory::of(source, &head);
        if let Some(gap) = inventory.gap {
            return Err(gap);
        }
        let targets = session.sound();
        let copied = session.copy(source, session.lacking(&targets, &inventory.files)?, &targets, Damaged::Skip)?;
        if self.follow_head()?.head.collections != head.collections && !copied.damaged.is_empty() {
            return Err(Error::Conflict);
        }
        if head.commit != session.head.commit {
            session.swap(Head { commit: head.commit, undo_floor: head.undo_floor, ..session.head.clone() })?;
            destination.show_head_of(&session)?;
        }
        let mut degraded = session.faults();
        degraded.extend(
            copied
                .damaged
                .iter()
                .map(|file| format!("the source has no good copy of {}; run `terra scrub`", file.name())),
        );
        Ok(Synced {
            commit: head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            degraded,
        })
    }

    /// Whether our log holds all of the destination's, apart from changes of its own that have come to nothing.
    fn includes(&self, ours: CommitId, destination: &Warehouse, theirs: CommitId) -> Result<bool> {
        let (mut shared, mut ours) = (theirs, ours);
        while shared != ours {
            match shared.number > ours.number {
                true => shared = destination.0.mirrors.commit(shared)?.parent,
                false => ours = self.0.mirrors.commit(ours)?.parent,
            }
        }
        let (shared, latest) = (destination.0.mirrors.commit(shared)?, destination.0.mirrors.commit(theirs)?);
        Ok((shared.contents, shared.settings, shared.private_themes)
            == (latest.contents, latest.settings, latest.private_themes))
    }
}
