//! Undo writes one small commit that points at the contents from before the last change.

use std::time::Instant;

use serde::Serialize;

use crate::mirrors::Mirrors;
use crate::storage::Access;
use crate::{Action, CommitId, Error, LogEntry, MirrorProblem, Report, Result, Warehouse};

#[derive(Debug, Serialize)]
pub struct Undone {
    pub commit: CommitId,
    /// The change that was taken back.
    pub change: LogEntry,
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

impl Warehouse {
    /// Takes back the last change that has not been taken back already. Settings and privacy stay as they are.
    pub fn undo(&self, on_wait: impl FnOnce()) -> Result<Undone> {
        let mut session = self.session(Access::Shared, on_wait)?;
        let started = Instant::now();
        let latest_id = session.head.commit;
        let latest = self.mirrors().commit(latest_id)?;
        let target_id = latest.undo_to.ok_or(Error::NothingToUndo)?;
        // The change to take back is the one that followed the commit to go back to.
        let number = target_id.number + 1;
        if number < session.head.undo_floor {
            return Err(Error::PastUndo { number });
        }
        let change = log_entry(self.mirrors(), latest_id, number)?;
        let target = self.mirrors().commit(target_id)?;

        let mut commit = latest.child(latest_id, Report::new(Action::Undo));
        commit.contents = target.contents;
        commit.undo_to = target.undo_to;
        commit.log.added = change.removed.clone();
        commit.log.updated = change.updated.clone();
        commit.log.removed = change.added.clone();
        commit.log.undoes = Some(number);
        commit.log.report.seconds = started.elapsed().as_secs_f64();
        let commit = session.publish(&commit)?.ok_or(Error::Conflict)?;
        // The change is made whether or not it can be read back now.
        let _ = self.follow_session(&session);
        Ok(Undone { commit, change, mirror_problems: session.problems() })
    }
}

/// The entry of change `number`, found by walking back from `latest`.
fn log_entry(mirrors: &Mirrors, latest: CommitId, number: u64) -> Result<LogEntry> {
    for step in mirrors.history(latest) {
        let (id, commit) = step?;
        if id.number <= number {
            return Ok(commit.log);
        }
    }
    Err(Error::NothingToUndo)
}
