//! What any command does differently when the server runs it for one of the console's jobs.

use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use terra_loader::{Monitor, Progress};
use terra_tileserver::jobs::JobStep;

use super::child_process;

/// It holds the job's id.
pub const VARIABLE: &str = "TERRA_JOB";
/// The server then gets about three times the processor time of a job, where both want it.
const NICENESS: i32 = 5;
/// The greatest, which makes this the first process that the kernel ends when memory runs out.
const OOM_SCORE: &str = "1000";
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

static MONITOR: OnceLock<Arc<Monitor<'static>>> = OnceLock::new();

/// A line of JSON on standard error.
#[derive(Serialize, Deserialize)]
pub struct ProgressLine {
    pub step: JobStep,
    pub done: u64,
    pub total: u64,
}

/// Gives the job's id, if this process is one. It must come before any thread is started, since each has its own priority.
pub fn begin() -> Option<String> {
    let id = std::env::var(VARIABLE).ok()?;
    // A sandbox may deny either, and the job is as right without them.
    let _ = rustix::process::nice(NICENESS);
    let _ = std::fs::write("/proc/self/oom_score_adj", OOM_SCORE);
    let monitor = MONITOR.get_or_init(|| Arc::new(Monitor::new(tell_server)));
    child_process::stop_when_input_closes(Arc::clone(monitor));
    Some(id)
}

/// `None` unless this process is a job.
pub fn monitor() -> Option<&'static Monitor<'static>> {
    MONITOR.get().map(Arc::as_ref)
}

pub fn tell_server(progress: Progress) {
    static LAST_TOLD: Mutex<Option<(JobStep, Instant)>> = Mutex::new(None);
    let line = ProgressLine::from(progress);
    let mut last_told = LAST_TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    if last_told.is_some_and(|(step, time)| step == line.step && time.elapsed() < PROGRESS_INTERVAL) {
        return;
    }
    *last_told = Some((line.step, Instant::now()));
    let json = serde_json::to_string(&line).expect("it has no maps");
    // If the server has gone, the closed input ends this process.
    let _ = writeln!(std::io::stderr(), "{json}");
}

impl From<Progress> for ProgressLine {
    fn from(progress: Progress) -> Self {
        let (step, done, total) = match progress {
            Progress::Waiting => (JobStep::Waiting, 0, 0),
            Progress::Inspecting { done, files } => (JobStep::Reading, done, files),
            Progress::Previewing { done, files } => (JobStep::Previewing, done, files),
            Progress::Matching { done, groups } => (JobStep::Matching, done, groups),
            Progress::Balancing { done, steps } => (JobStep::Balancing, done, steps),
            Progress::CopyingOriginals { done, bytes } => (JobStep::Copying, done, bytes),
            Progress::Carrying { done, segments } => (JobStep::Carrying, done, segments),
            Progress::Cutting { done, tiles } => (JobStep::Cutting, done, tiles),
            Progress::Committing => (JobStep::Committing, 0, 0),
        };
        Self { step, done, total }
    }
}
