//! The queue of jobs. Changes run one at a time, in the order in which they were asked for. Dry runs have workers of
//! their own, so a review never waits for a load.

mod ending;
mod job;
mod progress;
mod redaction;
mod request;
mod retention;
mod rights;
mod runner;
mod worker;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use terra_warehouse::Warehouse;
use tokio::sync::watch;

use self::job::{INPUTS_FOLDER, Job, JobRecord, JobState, RECORD_FILE, REQUEST_FILE};
pub use self::job::{JobDetails, JobSummary};
pub use self::progress::{JobMonitor, JobStep};
pub use self::request::*;
pub use self::runner::{BadValue, JobEnding, JobOrder, JobOutcome, JobRunner};
use self::worker::Lane;
pub use super::deliveries::DeliveredFiles;
use super::deliveries::Deliveries;
use super::{Caller, Id, records};
use crate::reply::{ApiError, Result};

/// Of one token.
const MAX_UNFINISHED: usize = 100;
const WORKERS: [Lane; 3] = [Lane::Changes, Lane::DryRuns, Lane::DryRuns];
const NO_JOB: ApiError = ApiError::NotFound("job");

pub(crate) struct Jobs {
    folder: PathBuf,
    warehouse: Warehouse,
    deliveries: Arc<Deliveries>,
    runner: Arc<dyn JobRunner>,
    queue: Mutex<Queue>,
    /// Wakes the workers.
    arrivals: Condvar,
    /// Wakes the requests that wait for a job to end.
    endings: watch::Sender<()>,
}

#[derive(Default)]
struct Queue {
    jobs: HashMap<Id, Job>,
    is_stopping: bool,
}

impl Jobs {
    /// The jobs that an earlier server did not finish are queued again.
    pub(super) fn start(
        folder: PathBuf,
        warehouse: Warehouse,
        deliveries: Arc<Deliveries>,
        runner: Arc<dyn JobRunner>,
    ) -> Result<Arc<Self>> {
        records::create_folder(&folder)?;
        let mut queue = Queue::default();
        for (id, folder, record) in records::read_each::<JobRecord>(&folder, RECORD_FILE)? {
            let mut job = Job::new(folder, record);
            if !job.state().has_ended() {
                job.record.summary.state = JobState::Queued;
                if let Some(delivery) = job.record.summary.delivery.filter(|_| !job.is_dry_run()) {
                    // If the delivery has gone, the job says so when it starts.
                    let _ = deliveries.lend(&job.record.caller, delivery, id);
                }
            }
            queue.jobs.insert(id, job);
        }

        let queue = Mutex::new(queue);
        let endings = watch::Sender::default();
        let jobs = Arc::new(Self { folder, warehouse, deliveries, runner, queue, arrivals: Condvar::new(), endings });
        for lane in WORKERS {
            let jobs = Arc::clone(&jobs);
            std::thread::Builder::new().name("jobs".into()).spawn(move || jobs.work(lane))?;
        }
        Ok(jobs)
    }

    /// The command that a request would run.
    pub fn command(&self, caller: &Caller, request: JobRequest) -> Result<String> {
        self.command_for(&self.order(Id::random()?, caller, request)?)
    }

    pub fn submit(&self, caller: &Caller, request: JobRequest) -> Result<JobDetails> {
        let id = Id::random()?;
        let order = self.order(id, caller, request.clone())?;
        let delivery = delivery_of(&request)?;
        let delivery_name = order.delivery.as_ref().map(|delivery| delivery.name.clone());
        let summary = JobSummary {
            id,
            kind: request.kind().to_owned(),
            dry_run: request.is_dry_run(),
            subject: request.subject().or(delivery_name).unwrap_or_default(),
            by: caller.name.clone(),
            delivery,
            created: Timestamp::now(),
            started: None,
            ended: None,
            state: JobState::Queued,
            command: self.command_for(&order)?,
            progress: None,
            error: None,
            warnings: Vec::new(),
            has_faults: false,
        };
        let projects = order.projects;
        let record =
            JobRecord { summary, caller: caller.clone(), projects, started_after: None, is_cancel_asked: false };
        let job = Job::new(self.folder.join(id.to_string()), record);

        if let Err(error) = self.enqueue(&job, &request) {
            if let Some(delivery) = delivery {
                self.deliveries.take_back(delivery, id, None);
            }
            return Err(error);
        }
        job.details()?.ok_or(NO_JOB)
    }

    fn enqueue(&self, job: &Job, request: &JobRequest) -> Result<()> {
        let caller = &job.record.caller;
        let mut queue = self.queue.lock();
        let own = queue.jobs.values().filter(|other| other.record.caller.id == caller.id);
        if own.filter(|other| !other.state().has_ended()).count() >= MAX_UNFINISHED {
            return Err(ApiError::Conflict(format!("past a limit: one token may have {MAX_UNFINISHED} jobs waiting")));
        }
        match job.record.summary.delivery {
            Some(delivery) if job.is_dry_run() => self.deliveries.note_dry_run(caller, delivery, job.id())?,
            Some(delivery) => self.deliveries.lend(caller, delivery, job.id())?,
            None => {}
        }
        records::create_folder(&job.folder)?;
        records::write(&job.folder.join(REQUEST_FILE), request)?;
        job.save()?;
        queue.jobs.insert(job.id(), job.clone());
        self.arrivals.notify_all();
        Ok(())
    }

    fn order(&self, id: Id, caller: &Caller, request: JobRequest) -> Result<JobOrder> {
        let allowed = rights::allow(request, caller, &self.warehouse.snapshot())?;
        let delivery = delivery_of(&allowed.request)?.map(|id| self.deliveries.files(caller, id)).transpose()?;
        Ok(JobOrder {
            id,
            request: allowed.request,
            by: caller.name.clone(),
            projects: allowed.projects,
            delivery,
            inputs_folder: self.folder.join(id.to_string()).join(INPUTS_FOLDER),
        })
    }

    fn command_for(&self, order: &JobOrder) -> Result<String> {
        self.runner.command(order).map_err(|BadValue { field, cause }| ApiError::invalid(field, cause))
    }

    /// The newest first.
    pub fn list(&self, caller: &Caller) -> Vec<JobSummary> {
        let queue = self.queue.lock();
        let mut jobs: Vec<_> = queue.jobs.values().filter(|job| job.is_visible_to(caller)).map(Job::summary).collect();
        jobs.sort_by_key(|job| Reverse(job.created));
        jobs
    }

    pub fn details(&self, caller: &Caller, id: Id) -> Result<JobDetails> {
        let job = self.queue.lock().find(caller, id)?.clone();
        job.details()?.ok_or(NO_JOB)
    }

    pub fn has_ended(&self, caller: &Caller, id: Id) -> Result<bool> {
        Ok(self.queue.lock().find(caller, id)?.state().has_ended())
    }

    /// It changes whenever any job ends.
    pub fn endings(&self) -> watch::Receiver<()> {
        self.endings.subscribe()
    }

    /// A job that has started is only told to stop. It may make its change all the same.
    pub fn cancel(&self, caller: &Caller, id: Id) -> Result<()> {
        let mut queue = self.queue.lock();
        let job = queue.find(caller, id)?;
        if job.state().has_ended() || job.record.is_cancel_asked {
            return Ok(());
        }
        job.record.is_cancel_asked = true;
        job.monitor.cancel();
        if job.record.started_after.is_some() {
            return Ok(job.save()?);
        }
        // No worker takes a job that is not queued.
        job.record.summary.state = JobState::Running;
        let job = job.clone();
        drop(queue);
        self.end(job, JobOutcome::Cancelled.into(), None);
        Ok(())
    }

    /// The records of running jobs are left as they are, for the next server.
    pub(super) fn stop(&self) {
        let mut queue = self.queue.lock();
        queue.is_stopping = true;
        queue.jobs.values().for_each(|job| job.monitor.cancel());
        self.arrivals.notify_all();
    }
}

impl Queue {
    fn find(&mut self, caller: &Caller, id: Id) -> Result<&mut Job> {
        self.jobs.get_mut(&id).filter(|job| job.is_visible_to(caller)).ok_or(NO_JOB)
    }
}

fn delivery_of(request: &JobRequest) -> Result<Option<Id>> {
    request.delivery().map(|id| id.parse().map_err(|_| ApiError::NotFound("delivery"))).transpose()
}
