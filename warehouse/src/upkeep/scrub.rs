//! A scrub on request: catching up every mirror, and then one whole pass at full speed.

use std::time::{Duration, Instant};

pub use super::scrub_pass::Scrubbed;
use super::scrub_pass::{BATCH_FILES, Backup, ScrubPass};
use crate::mirrors::head_reading::HeadReading;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::session::Session;
use crate::storage::Access;
use crate::{MirrorCondition, MirrorProblem, Result, ScrubProgress, Warehouse};

impl Warehouse {
    /// A full pass. What no mirror has a good copy of is taken from `backup`, whole or tile by tile.
    pub fn scrub(&self, backup: Option<&Warehouse>, on_progress: impl Fn(ScrubProgress) + Sync) -> Result<Scrubbed> {
        let started = Instant::now();
        // Even if this fails, the mirrors that are current can be checked.
        let caught_up = self.catch_up_mirrors();
        let head = self.read_heads(HUNG_AFTER)?.head;
        let backup_head = backup.map(|backup| backup.read_heads(HUNG_AFTER)).transpose()?.map(|heads| heads.head);
        let backup = backup.zip(backup_head.as_ref()).map(|(backup, head)| Backup { mirrors: backup.mirrors(), head });
        let pass = ScrubPass::new(self.mirrors(), &head, backup, 0);
        let batches: Vec<_> = pass.files.chunks(BATCH_FILES).collect();
        self.mirrors().in_parallel(&batches, |batch| {
            on_progress(pass.check(batch, Duration::ZERO));
            Ok(())
        })?;

        let heads = self.read_heads(HUNG_AFTER)?;
        let covered = pass.covered();
        let mut scrubbed = pass.finish(&heads.head);
        for reading in &heads.readings {
            if !covered.iter().any(|mirror| mirror.number == reading.mirror.number) {
                scrubbed.mirror_problems.push(reading.mirror.problem(why_not_checked(reading, &caught_up)));
            } else if heads.refusal_if_behind().is_some() {
                scrubbed.mirror_problems.push(reading.mirror.problem(MirrorCondition::Stale));
            }
        }
        scrubbed.seconds = started.elapsed().as_secs_f64();
        Ok(scrubbed)
    }

    /// Catches up the mirrors that lag, and writes lost heads and a lost manifest again. It does nothing while another
    /// writer is at work, since that has caught them up itself. Returns what it could not bring up to date.
    pub(crate) fn catch_up_mirrors(&self) -> Result<Vec<MirrorProblem>> {
        let Some(locked) = self.try_lock(Access::Shared)? else { return Ok(Vec::new()) };
        let session = Session::open(self.mirrors().clone(), locked)?;
        if let Some(local) = self.local()
            && session.problems().is_empty()
            && local.folder.stored_manifest()?.is_none()
        {
            local.folder.store_manifest(&local.manifest.lock())?;
        }
        Ok(session.problems())
    }
}

/// The most exact reason that is known: what catching up ran into, else what the mirror's head shows now.
fn why_not_checked(reading: &HeadReading, caught_up: &Result<Vec<MirrorProblem>>) -> MirrorCondition {
    for problem in caught_up.iter().flatten() {
        if let MirrorProblem::Mirror { number, condition, .. } = problem
            && *number == reading.mirror.number
        {
            return condition.clone();
        }
    }
    if let Some(obstacle) = reading.obstacle() {
        return obstacle;
    }
    match caught_up {
        Ok(_) => MirrorCondition::DroppedOut,
        Err(error) => MirrorCondition::CatchUpFailed { cause: error.to_string() },
    }
}
