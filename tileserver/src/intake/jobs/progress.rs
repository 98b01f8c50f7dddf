//! How a running job is followed, and stopped.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Before this, a step's pace says little.
const MIN_TIMED: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStep {
    /// For another command that is changing the warehouse.
    Waiting,
    Reading,
    Previewing,
    Matching,
    Balancing,
    Copying,
    Carrying,
    Cutting,
    Committing,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct JobProgress {
    step: JobStep,
    done: u64,
    total: u64,
    /// Of this step, at its pace so far.
    #[schema(required)]
    seconds_left: Option<u64>,
}

#[derive(Default)]
pub struct JobMonitor {
    is_cancelled: AtomicBool,
    step: Mutex<Option<TimedStep>>,
}

struct TimedStep {
    latest: JobProgress,
    began: Instant,
    /// A resumed step begins part of the way through.
    done_at_first: u64,
}

impl JobMonitor {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn report(&self, step: JobStep, done: u64, total: u64) {
        self.report_at(Instant::now(), JobProgress { step, done, total, seconds_left: None });
    }

    fn report_at(&self, now: Instant, latest: JobProgress) {
        let mut current = self.step.lock();
        match &mut *current {
            Some(timed) if timed.latest.step == latest.step && timed.done_at_first <= latest.done => {
                timed.latest = latest;
            }
            _ => *current = Some(TimedStep { latest, began: now, done_at_first: latest.done }),
        }
    }

    pub(super) fn progress(&self, now: Instant) -> Option<JobProgress> {
        let current = self.step.lock();
        let TimedStep { latest, began, done_at_first } = current.as_ref()?;
        let elapsed = now.saturating_duration_since(*began);
        let timed_units = latest.done - done_at_first;
        if timed_units == 0 || elapsed < MIN_TIMED {
            return Some(*latest);
        }
        let seconds_left = elapsed.as_secs_f64() * latest.total.saturating_sub(latest.done) as f64 / timed_units as f64;
        Some(JobProgress { seconds_left: Some(seconds_left.ceil() as u64), ..*latest })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_goes_by_the_pace_of_this_step_since_it_was_resumed() {
        let monitor = JobMonitor::default();
        let start = Instant::now();
        for (second, step, done, seconds_left) in [
            (0, JobStep::Reading, 0, None),
            (50, JobStep::Reading, 100, Some(0)),
            (60, JobStep::Cutting, 40, None),
            (70, JobStep::Cutting, 60, Some(20)),
        ] {
            let now = start + Duration::from_secs(second);
            monitor.report_at(now, JobProgress { step, done, total: 100, seconds_left: None });
            assert_eq!(monitor.progress(now).unwrap().seconds_left, seconds_left, "at {second} s");
        }
    }
}
