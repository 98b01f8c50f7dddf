//! One job, in memory and on disk.
//!
//! | In its folder | Is |
//! |---|---|
//! | `job.json` | Its state |
//! | `request.json` | What was asked for |
//! | `report.json` | What the console is told that it did |
//! | `output.json`, `inputs/` | While it runs: what its command prints, and the files that were written for that |

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use terra_warehouse::ProjectName;
use utoipa::ToSchema;

use super::progress::{JobMonitor, JobProgress};
use super::request::JobRequest;
use crate::intake::{Caller, Id, records};

pub const RECORD_FILE: &str = "job.json";
pub const REQUEST_FILE: &str = "request.json";
pub const REPORT_FILE: &str = "report.json";
pub const OUTPUT_FILE: &str = "output.json";
pub const INPUTS_FOLDER: &str = "inputs";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Done,
    Failed,
    Cancelled,
}

impl JobState {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// A change to the warehouse, or a dry run of one.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct JobSummary {
    #[schema(value_type = String)]
    pub id: Id,
    /// That of its request.
    pub kind: String,
    pub dry_run: bool,
    /// What it acts on, in a few words.
    pub subject: String,
    pub by: String,
    #[schema(value_type = Option<String>, required)]
    pub delivery: Option<Id>,
    #[schema(value_type = String)]
    pub created: Timestamp,
    #[schema(value_type = Option<String>, required)]
    pub started: Option<Timestamp>,
    #[schema(value_type = Option<String>, required)]
    pub ended: Option<Timestamp>,
    pub state: JobState,
    /// The command that would do the same.
    pub command: String,
    #[serde(default)]
    #[schema(required)]
    pub progress: Option<JobProgress>,
    /// Why it failed.
    #[schema(required)]
    pub error: Option<String>,
    pub warnings: Vec<String>,
    /// Whether it was done with rejected inputs or a mirror down.
    pub has_faults: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobDetails {
    #[serde(flatten)]
    pub summary: JobSummary,
    #[schema(value_type = JobRequest)]
    request: Box<RawValue>,
    /// What its command prints under `--json`, with paths that are relative to the delivery. Null until it is done.
    #[schema(value_type = Value, required)]
    report: Option<Box<RawValue>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JobRecord {
    pub summary: JobSummary,
    pub caller: Caller,
    /// Those that an uploader's job is kept to. `None` for an operator's.
    pub projects: Option<BTreeSet<ProjectName>>,
    /// The latest commit when it first started. Its own, if it has made one, is later.
    pub started_after: Option<u64>,
    pub is_cancel_asked: bool,
}

#[derive(Clone)]
pub struct Job {
    pub folder: PathBuf,
    pub record: JobRecord,
    pub monitor: Arc<JobMonitor>,
}

impl Job {
    pub fn new(folder: PathBuf, record: JobRecord) -> Self {
        Self { folder, record, monitor: Arc::default() }
    }

    pub fn id(&self) -> Id {
        self.record.summary.id
    }

    pub fn state(&self) -> JobState {
        self.record.summary.state
    }

    pub fn is_dry_run(&self) -> bool {
        self.record.summary.dry_run
    }

    /// An operator's job may tell of any project, so no uploader sees it.
    pub fn is_visible_to(&self, caller: &Caller) -> bool {
        let are_own = |projects: &BTreeSet<ProjectName>| projects.iter().all(|project| caller.may_use(project));
        caller.is_operator() || self.record.projects.as_ref().is_some_and(are_own)
    }

    pub fn save(&self) -> io::Result<()> {
        records::write(&self.folder.join(RECORD_FILE), &self.record)
    }

    pub fn request(&self) -> io::Result<JobRequest> {
        records::read(&self.folder.join(REQUEST_FILE))?.ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn summary(&self) -> JobSummary {
        let progress = self.monitor.progress(Instant::now()).filter(|_| self.state() == JobState::Running);
        JobSummary { progress, ..self.record.summary.clone() }
    }

    /// `None` if it has just been forgotten.
    pub fn details(&self) -> io::Result<Option<JobDetails>> {
        let Some(request) = records::read(&self.folder.join(REQUEST_FILE))? else { return Ok(None) };
        let is_done = self.state() == JobState::Done;
        let report = if is_done { records::read(&self.folder.join(REPORT_FILE))? } else { None };
        Ok(Some(JobDetails { summary: self.summary(), request, report }))
    }
}
