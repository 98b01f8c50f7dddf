//! Takes jobs from the queue and runs them, each change at most once.
//!
//! A change carries its job's id into the warehouse's log. So the log alone says whether a job that was cut short has
//! made its change.

use std::fs::File;
use std::io::Seek;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use jiff::Timestamp;
use terra_warehouse::{LogEntry, Snapshot};

use super::Jobs;
use super::job::{Job, JobState, OUTPUT_FILE};
use super::runner::{JobEnding, JobOrder, JobOutcome};
use crate::intake::Caller;
use crate::reply::{ApiError, Result};
use crate::tokens::{Revocation, STARTER_ID, Tokens};

const TOKEN_CHECK_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Changes,
    DryRuns,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    First,
    /// An earlier server had started it.
    Resumed,
}

impl Jobs {
    pub(super) fn work(&self, lane: Lane) {
        while let Some((mut job, attempt)) = self.take_next(lane) {
            let (ending, change) = match self.run(&mut job, attempt) {
                Ok(ended) => ended,
                Err(error) => (JobOutcome::Failed { cause: error.to_string() }.into(), None),
            };
            if self.queue.lock().is_stopping {
                return;
            }
            self.end(job, ending, change.as_ref());
        }
    }

    /// `None` once the server is stopping.
    fn take_next(&self, lane: Lane) -> Option<(Job, Attempt)> {
        let is_due = |job: &&mut Job| job.state() == JobState::Queued && job.is_dry_run() == (lane == Lane::DryRuns);
        let mut queue = self.queue.lock();
        while !queue.is_stopping {
            let Some(job) = queue.jobs.values_mut().filter(is_due).min_by_key(|job| job.record.summary.created) else {
                self.arrivals.wait(&mut queue);
                continue;
            };
            let attempt = if job.record.started_after.is_some() { Attempt::Resumed } else { Attempt::First };
            job.record.started_after.get_or_insert(self.warehouse.snapshot().number());
            job.record.summary.started.get_or_insert(Timestamp::now());
            job.record.summary.state = JobState::Running;
            return Some((job.clone(), attempt));
        }
        None
    }

    /// Also gives the change that it made, if any.
    fn run(&self, job: &mut Job, attempt: Attempt) -> Result<(JobEnding, Option<LogEntry>)> {
        let mut output = File::options().write(true).create(true).truncate(false).open(job.folder.join(OUTPUT_FILE))?;
        // The command that an earlier server started has this lock until it ends, and until then it may commit.
        output.lock()?;
        if attempt == Attempt::Resumed && !job.is_dry_run() {
            // Beginning a change settles a commit that reached only some of the mirrors.
            let settled = self.warehouse.begin(|| {})?;
            if let Some(change) = change_by(job, settled.base())? {
                return Ok((JobOutcome::Done.into(), Some(change)));
            }
        }
        if job.record.is_cancel_asked {
            return Ok((JobOutcome::Cancelled.into(), None));
        }

        self.warehouse.refresh()?;
        if !self.is_still_admitted(&job.record.caller)? {
            return Ok((not_admitted().into(), None));
        }
        let order = self.order(job.id(), &job.record.caller, job.request()?)?;
        job.record.summary.command = self.command_for(&order)?;
        job.record.projects.clone_from(&order.projects);
        self.note_start(job)?;

        output.set_len(0)?;
        output.rewind()?;
        let mut ending = self.run_while_admitted(job, &order, &output);
        if job.is_dry_run() {
            return Ok((ending, None));
        }
        // So whoever is told that the job is done is also served its change.
        let refreshed = self.warehouse.refresh();
        if matches!(ending.outcome, JobOutcome::Done | JobOutcome::DoneWithFaults) {
            return Ok((ending, None));
        }
        refreshed?;
        let change = change_by(job, &self.warehouse.snapshot())?;
        if change.is_some() {
            ending.outcome = JobOutcome::Done;
        }
        Ok((ending, change))
    }

    /// A job may wait for hours for another writer, and its token be revoked meanwhile.
    fn run_while_admitted(&self, job: &Job, order: &JobOrder, output: &File) -> JobEnding {
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let was_revoked = scope.spawn(move || {
                while ended.recv_timeout(TOKEN_CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if matches!(self.is_still_admitted(&job.record.caller), Ok(false)) {
                        job.monitor.cancel();
                        return true;
                    }
                }
                false
            });
            let mut ending = self.runner.run(order, output, &job.monitor);
            drop(running);
            if matches!((was_revoked.join(), &ending.outcome), (Ok(true), JobOutcome::Cancelled)) {
                ending.outcome = not_admitted();
            }
            ending
        })
    }

    fn is_still_admitted(&self, caller: &Caller) -> Result<bool> {
        let revocations = Revocation::waiting(&self.warehouse);
        let tokens = Tokens::read(&self.warehouse.snapshot()).map_err(ApiError::storage)?;
        let Some(token) = tokens.with_id(&caller.id) else { return Ok(caller.id == STARTER_ID) };
        Ok(!token.has_expired(Timestamp::now()) && !revocations.iter().any(|revocation| revocation.is_of(token)))
    }

    /// It is on disk before the command starts, so that a later server knows to look for its change.
    fn note_start(&self, job: &Job) -> Result<()> {
        let mut queue = self.queue.lock();
        let Some(queued) = queue.jobs.get_mut(&job.id()) else { return Ok(()) };
        queued.record.summary.command.clone_from(&job.record.summary.command);
        queued.record.projects.clone_from(&job.record.projects);
        Ok(queued.save()?)
    }
}

fn not_admitted() -> JobOutcome {
    JobOutcome::Failed { cause: "the token that asked for this has since been revoked, or has expired".to_owned() }
}

fn change_by(job: &Job, snapshot: &Snapshot) -> Result<Option<LogEntry>> {
    let id = job.id().to_string();
    for step in snapshot.history() {
        let (_, entry) = step?;
        if Some(entry.number) <= job.record.started_after {
            break;
        }
        if entry.job.as_ref() == Some(&id) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}
