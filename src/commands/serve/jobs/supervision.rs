//! Follows a job's process until it ends: passes on its progress, gathers what it says, and holds it to its limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStderr, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use rustix::process::{Pid, Signal, kill_process_group};
use terra_tileserver::jobs::{JobEnding, JobMonitor, JobOutcome, JobStep};

use crate::commands::child_process::TIME_TO_STOP;
use crate::commands::job_process::ProgressLine;
use crate::commands::text::size;

const CHECK_INTERVAL: Duration = Duration::from_millis(50);
const MAX_DRY_RUN_MINUTES: u64 = 30;
const MAX_REPORT_BYTES: u64 = 64_000_000;
/// Of what it says on standard error. A longer line counts as several.
const MAX_LINES: usize = 100;
const MAX_LINE_BYTES: u64 = 4096;
const ERROR_PREFIX: &str = "error: ";
/// A service manager sends SIGTERM to the server and its children together. In this time the server notices its own.
const TIME_FOR_SERVER_TO_STOP: Duration = Duration::from_secs(1);

pub struct Limits {
    memory: ByteSize,
    deadline: Option<Instant>,
}

impl Limits {
    pub fn new(memory: ByteSize, is_dry_run: bool) -> Self {
        Self { memory, deadline: is_dry_run.then(|| Instant::now() + Duration::from_mins(MAX_DRY_RUN_MINUTES)) }
    }

    /// The one that the process is past, in words.
    fn exceeded_by(&self, child: &Child, report: &File) -> Option<String> {
        if memory_of(child).is_some_and(|used| used > self.memory) {
            let limit = size(self.memory.as_u64());
            Some(format!("it took more than {limit} of memory; an operator can raise that with --job-memory"))
        } else if report.metadata().is_ok_and(|file| file.len() > MAX_REPORT_BYTES) {
            Some(format!("its report is over {}; take fewer files at once", size(MAX_REPORT_BYTES)))
        } else if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            Some(format!("a dry run may take {MAX_DRY_RUN_MINUTES} minutes; take fewer files at once"))
        } else {
            None
        }
    }
}

/// Its own pages. Those of mapped files can be dropped, and do not count.
fn memory_of(child: &Child) -> Option<ByteSize> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"))?;
    Some(ByteSize::kib(kibibytes.trim().parse().ok()?))
}

/// Why the server is ending the process.
enum Stop {
    Cancelled { kill_at: Instant },
    PastLimit(String),
}

pub fn follow(mut child: Child, report: &File, limits: Limits, monitor: &JobMonitor) -> io::Result<JobEnding> {
    let lines = lines_of(child.stderr.take().expect("it was started with a pipe"))?;
    let mut input = child.stdin.take();
    let mut said = Said::default();
    let mut stop = None;
    loop {
        match lines.recv_timeout(CHECK_INTERVAL) {
            Ok(line) => said.add(line, monitor),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if stop.is_none() && monitor.is_cancelled() {
            drop(input.take());
            // One that waits for a lock would not notice, and has nothing to tidy up.
            let patience = if said.step == Some(JobStep::Waiting) { Duration::ZERO } else { TIME_TO_STOP * 2 };
            stop = Some(Stop::Cancelled { kill_at: Instant::now() + patience });
        }
        stop = stop.or_else(|| limits.exceeded_by(&child, report).map(Stop::PastLimit));
        match &stop {
            Some(Stop::Cancelled { kill_at }) if Instant::now() < *kill_at => {}
            // It fails only if they have all ended.
            Some(_) => _ = kill_process_group(Pid::from_child(&child), Signal::KILL),
            None => {}
        }
    }

    let status = child.wait()?;
    if status.signal() == Some(Signal::TERM.as_raw()) {
        std::thread::sleep(TIME_FOR_SERVER_TO_STOP);
    }
    let outcome = match (status.code(), stop) {
        (_, Some(Stop::PastLimit(limit))) => JobOutcome::Failed { cause: format!("the job was stopped: {limit}") },
        (Some(0), _) => JobOutcome::Done,
        (Some(3), _) => JobOutcome::DoneWithFaults,
        (_, Some(Stop::Cancelled { .. })) => JobOutcome::Cancelled,
        (_, None) => JobOutcome::Failed { cause: said.error.unwrap_or_else(|| cause_of_death(status)) },
    };
    Ok(JobEnding { outcome, warnings: said.warnings })
}

/// It closes when the process ends.
fn lines_of(errors: ChildStderr) -> io::Result<Receiver<String>> {
    let (sender, lines) = mpsc::sync_channel(MAX_LINES);
    let mut errors = BufReader::new(errors);
    std::thread::Builder::new().name("job-output".into()).spawn(move || {
        let mut line = Vec::new();
        while errors.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let _ = sender.send(String::from_utf8_lossy(&line).trim_end().to_owned());
            line.clear();
        }
    })?;
    Ok(lines)
}

/// What the process has written to standard error.
#[derive(Default)]
struct Said {
    step: Option<JobStep>,
    warnings: Vec<String>,
    error: Option<String>,
}

impl Said {
    fn add(&mut self, line: String, monitor: &JobMonitor) {
        if let Ok(ProgressLine { step, done, total }) = serde_json::from_str(&line) {
            self.step = Some(step);
            monitor.report(step, done, total);
        } else if let Some(error) = line.strip_prefix(ERROR_PREFIX) {
            self.error = Some(error.to_owned());
        } else if !line.is_empty() && self.warnings.len() < MAX_LINES {
            self.warnings.push(line);
        }
    }
}

fn cause_of_death(status: ExitStatus) -> String {
    if status.signal() == Some(Signal::KILL.as_raw()) {
        return "the job was killed, as happens when the machine runs out of memory".to_owned();
    }
    format!("the job ended unexpectedly, with {status}")
}
