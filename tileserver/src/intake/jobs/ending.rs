//! Records how a job ended, and frees what it no longer needs.

use std::fs;
use std::io;

use jiff::Timestamp;
use serde_json::Value;
use terra_warehouse::LogEntry;

use super::Jobs;
use super::job::{INPUTS_FOLDER, Job, JobState, OUTPUT_FILE, REPORT_FILE};
use super::redaction::{self, Redaction};
use super::runner::{JobEnding, JobOutcome};
use crate::intake::deliveries::Fates;
use crate::intake::records;

const REPORT_LOST: &str =
    "The change was made, but its command was stopped before it could report. The history has it.";

impl Jobs {
    /// `change` is the one that the job made, if its command was cut short after that.
    pub(super) fn end(&self, mut job: Job, ending: JobEnding, change: Option<&LogEntry>) {
        let redaction = Redaction::new(&self.deliveries.folder);
        let is_done = matches!(ending.outcome, JobOutcome::Done | JobOutcome::DoneWithFaults);
        let report = if is_done { read_output(&job, &redaction) } else { None };
        let fates = match (&report, change) {
            (Some(report), _) => Some(fates_in_report(report)),
            (None, Some(change)) => Some(fates_in_log(change, &redaction)),
            (None, None) => None,
        };

        let summary = &mut job.record.summary;
        summary.ended = Some(Timestamp::now());
        summary.warnings = ending.warnings.iter().map(|line| redaction.message(line)).collect();
        if is_done && report.is_none() {
            summary.warnings.push(REPORT_LOST.to_owned());
        }
        let has_rejects = fates.as_ref().is_some_and(|fates| !fates.rejected.is_empty());
        summary.has_faults = has_rejects || matches!(ending.outcome, JobOutcome::DoneWithFaults);
        summary.state = match &ending.outcome {
            JobOutcome::Done | JobOutcome::DoneWithFaults => JobState::Done,
            JobOutcome::Cancelled => JobState::Cancelled,
            JobOutcome::Failed { cause } => {
                tracing::warn!(id = %summary.id, ?cause, "a job failed");
                summary.error = Some(redaction.message(cause));
                JobState::Failed
            }
        };

        let mut queue = self.queue.lock();
        if let Err(cause) = store(&job, report.as_ref()) {
            tracing::error!(%cause, id = %job.id(), "cannot record the end of a job");
        }
        // Under the lock, so that whoever is told of the end finds the delivery as the job left it.
        if let Some(delivery) = job.record.summary.delivery {
            self.deliveries.take_back(delivery, job.id(), fates.as_ref());
        }
        queue.jobs.insert(job.id(), job);
        self.endings.send_replace(());
    }
}

/// `None` unless the command printed all of its report.
fn read_output(job: &Job, redaction: &Redaction) -> Option<Value> {
    let mut report: Value = records::read(&job.folder.join(OUTPUT_FILE)).ok()??;
    redaction.report(&mut report);
    if job.record.projects.is_some() {
        redaction::hide_from_uploader(&mut report);
    }
    Some(report)
}

fn store(job: &Job, report: Option<&Value>) -> io::Result<()> {
    if let Some(report) = report {
        records::write(&job.folder.join(REPORT_FILE), report)?;
    }
    job.save()?;
    records::remove_file(&job.folder.join(OUTPUT_FILE))?;
    let inputs = job.folder.join(INPUTS_FOLDER);
    if inputs.exists() { fs::remove_dir_all(inputs) } else { Ok(()) }
}

fn fates_in_report(report: &Value) -> Fates {
    let paths_under = |key: &str| {
        let files = report[key].as_array().into_iter().flatten();
        files.filter_map(|file| Some(file["path"].as_str()?.to_owned())).collect()
    };
    Fates { loaded: paths_under("scenes"), rejected: paths_under("rejects") }
}

/// The log names the loaded files without their folders, so none of those is freed beside a reject.
fn fates_in_log(change: &LogEntry, redaction: &Redaction) -> Fates {
    let rejected = change.report.rejects.iter().map(|reject| redaction.message(&reject.path));
    Fates { loaded: Vec::new(), rejected: rejected.collect() }
}
