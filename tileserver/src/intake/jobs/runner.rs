//! What the queue asks of the program that runs the server, which alone knows its commands and flags.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use terra_warehouse::ProjectName;

use super::progress::JobMonitor;
use super::request::JobRequest;
use crate::intake::Id;
use crate::intake::deliveries::DeliveredFiles;

pub trait JobRunner: Send + Sync {
    /// Checks the request's values, and gives the command that would do the same in a shell. It names no path on the server.
    fn command(&self, order: &JobOrder) -> Result<String, BadValue>;

    /// Makes the change, with the job's id in its log entry. `report` gets the command's JSON. Whatever makes the change
    /// must keep that file open until it ends: its lock tells a later server when that is.
    fn run(&self, order: &JobOrder, report: &File, monitor: &JobMonitor) -> JobEnding;
}

/// A request that has been allowed, with all that it needs.
pub struct JobOrder {
    pub id: Id,
    pub request: JobRequest,
    /// The name for the log.
    pub by: String,
    /// All that an uploader's job may know of. `None` for an operator's.
    pub projects: Option<BTreeSet<ProjectName>>,
    pub delivery: Option<DeliveredFiles>,
    /// The job's own, for any files that its command needs. It is made only for a job that runs.
    pub inputs_folder: PathBuf,
}

/// A value of a request that its command would not take.
#[derive(Debug)]
pub struct BadValue {
    pub field: &'static str,
    pub cause: String,
}

pub struct JobEnding {
    pub outcome: JobOutcome,
    /// What the command said besides, a line each.
    pub warnings: Vec<String>,
}

pub enum JobOutcome {
    Done,
    /// Done, but with rejected inputs or a mirror down.
    DoneWithFaults,
    Failed {
        cause: String,
    },
    Cancelled,
}

impl From<JobOutcome> for JobEnding {
    fn from(outcome: JobOutcome) -> Self {
        Self { outcome, warnings: Vec::new() }
    }
}
