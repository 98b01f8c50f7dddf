//! Undo writes one small commit that points at the contents from before the last change.

use serde::Serialize;

use crate::storage::Turn;
use crate::{CommitId, Error, LogEntry, Report, Result, Warehouse};

#[derive(Debug, Serialize)]
pub struct Undone {
    pub commit: CommitId,
    /// The change that was taken back.
    pub change: LogEntry,
    /// A line for each mirror that is down.
    pub degraded: Vec<String>,
}

impl Warehouse {
    /// Takes back the last change that has not been taken back already. Settings and privacy stay as they are.
    pub fn undo(&self, on_wait: impl FnOnce()) -> Result<Undone> {
        let mut session = self.session(Turn::Shared, on_wait)?;
        let (started, mirrors, id) = (std::time::Instant::now(), &self.0.mirrors, session.head.commit);
        let latest = mirrors.commit(id)?;
        let before_id = latest.undo_to.ok_or(Error::NothingToUndo)?;
        let number = before_id.number + 1;
        if number < session.head.undo_floor {
            return Err(Error::PastUndo { number });
        }
        let is_the_change = |commit: &Result<(CommitId, _)>| !commit.as_ref().is_ok_and(|(id, _)| id.number > number);
        let change = mirrors.history(id).find(is_the_change).ok_or(Error::NothingToUndo)??.1.log;
        let before = mirrors.commit(before_id)?;

        let mut commit = latest.child(id, Report { action: "undo".into(), ..Report::default() });
        (commit.contents, commit.undo_to) = (before.contents, before.undo_to);
        let log = &mut commit.log;
        (log.added, log.updated, log.removed) = (change.removed.clone(), change.updated.clone(), change.added.clone());
        (log.undoes, log.report.seconds) = (Some(number), started.elapsed().as_secs_f64());
        let commit = session.publish(&commit)?.ok_or(Error::Conflict)?;
        // The change is made whether or not it can be read back now.
        let _ = self.show_head_of(&session);
        Ok(Undone { commit, change, degraded: session.faults() })
    }
}
