//! How long ended jobs are remembered. What they changed stays in the warehouse's log.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::Jobs;
use super::job::{Job, RECORD_FILE};
use crate::intake::{Id, records};

const MAX_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Of each token, so that nobody's work pushes out another's.
const MAX_CHANGES: usize = 200;
const MAX_DRY_RUNS: usize = 50;

impl Jobs {
    pub(in crate::intake) fn forget_old(&self, now: Timestamp) {
        let mut queue = self.queue.lock();
        let old = old_among(queue.jobs.values(), now);
        let forgotten: Vec<Job> = old.iter().filter_map(|id| queue.jobs.remove(id)).collect();
        drop(queue);
        for job in forgotten {
            records::remove_folder(&job.folder, RECORD_FILE);
        }
    }
}

fn old_among<'a>(jobs: impl Iterator<Item = &'a Job>, now: Timestamp) -> Vec<Id> {
    let mut ended: Vec<(Timestamp, &Job)> = jobs.filter_map(|job| Some((job.record.summary.ended?, job))).collect();
    ended.sort_by_key(|(time, _)| Reverse(*time));

    let mut counts: HashMap<(&str, bool), usize> = HashMap::new();
    let mut old = Vec::new();
    for (time, job) in ended {
        let count = counts.entry((&job.record.caller.id, job.is_dry_run())).or_default();
        *count += 1;
        let max_count = if job.is_dry_run() { MAX_DRY_RUNS } else { MAX_CHANGES };
        if *count > max_count || now.duration_since(time) > MAX_AGE {
            old.push(job.id());
        }
    }
    old
}
