//! What the console has been given and asked to do: deliveries of uploaded files, and the jobs that change the warehouse.
//!
//! Both are kept in the console's folder, and survive a restart. One server at a time holds them. Every call may block.
//!
//! | Module | Holds |
//! |---|---|
//! | `deliveries` | Uploaded files, from their first byte until they are loaded, discarded or abandoned |
//! | `jobs` | Requests, who may make them, and the queue |
//! | `records` | The small files in which both keep their state |

pub mod deliveries;
mod id;
pub mod jobs;
mod records;

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use terra_warehouse::{ProjectName, Warehouse};

use self::deliveries::{Deliveries, UploadLimits};
pub use self::id::Id;
use self::jobs::{JobRunner, Jobs};
use crate::reply::{ApiError, Result};

const LOCK_FILE: &str = "intake.lock";
/// It is hidden, so that a load of some folder above it passes over everyone's uploads.
const DELIVERIES_FOLDER: &str = ".deliveries";
const JOBS_FOLDER: &str = "jobs";
const MIN_SWEEP_INTERVAL: Duration = Duration::from_millis(100);
const MAX_SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// Who uploads, or asks for a job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    /// That of the token, which no later token has.
    pub id: String,
    pub name: String,
    /// `None` for an operator.
    pub projects: Option<Vec<ProjectName>>,
}

impl Caller {
    fn is_operator(&self) -> bool {
        self.projects.is_none()
    }

    fn may_use(&self, project: &ProjectName) -> bool {
        self.projects.as_ref().is_none_or(|own| own.contains(project))
    }
}

pub struct Intake {
    folder: PathBuf,
    pub(crate) limits: UploadLimits,
    warehouse: Warehouse,
    runner: Arc<dyn JobRunner>,
    /// `None` until they are first needed, and while another server holds them.
    stores: Mutex<Option<Arc<Stores>>>,
}

pub(crate) struct Stores {
    pub deliveries: Arc<Deliveries>,
    pub jobs: Arc<Jobs>,
    _lock: File,
}

impl Intake {
    /// `folder` is a real path, as those in the loader's reports are.
    pub fn new(folder: PathBuf, limits: UploadLimits, warehouse: Warehouse, runner: Arc<dyn JobRunner>) -> Self {
        Self { folder, limits, warehouse, runner, stores: Mutex::default() }
    }

    /// Takes up the jobs and uploads that an earlier server left. It writes nothing where there has been none.
    pub(crate) fn resume(self: &Arc<Self>) {
        let intake = Arc::clone(self);
        std::thread::spawn(move || {
            if intake.folder.join(LOCK_FILE).exists()
                && let Err(cause) = intake.stores()
            {
                tracing::warn!(%cause, "cannot resume the console's jobs");
            }
        });
    }

    pub(crate) fn stores(&self) -> Result<Arc<Stores>> {
        let mut opened = self.stores.lock();
        if let Some(stores) = &*opened {
            return Ok(Arc::clone(stores));
        }
        let stores = self.open()?;
        *opened = Some(Arc::clone(&stores));
        Ok(stores)
    }

    /// Breaks off the uploads and jobs under way, which the next server resumes.
    pub(crate) fn stop(self: &Arc<Self>) {
        let intake = Arc::clone(self);
        // A frozen disk may be holding their locks.
        std::thread::spawn(move || {
            if let Some(stores) = &*intake.stores.lock() {
                stores.jobs.stop();
                stores.deliveries.interrupt_transfers();
            }
        });
    }

    fn open(&self) -> Result<Arc<Stores>> {
        let folder = &self.folder;
        let lock = File::create(folder.join(LOCK_FILE))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                ApiError::Conflict("another server of this warehouse takes its uploads and jobs; use that one".into())
            }
            TryLockError::Error(cause) => cause.into(),
        })?;

        let deliveries = Arc::new(Deliveries::open(folder.join(DELIVERIES_FOLDER), self.limits)?);
        let runner = Arc::clone(&self.runner);
        let jobs = Jobs::start(folder.join(JOBS_FOLDER), self.warehouse.clone(), Arc::clone(&deliveries), runner)?;
        let stores = Arc::new(Stores { deliveries, jobs, _lock: lock });

        let swept = Arc::downgrade(&stores);
        let interval = self.limits.keep.clamp(MIN_SWEEP_INTERVAL, MAX_SWEEP_INTERVAL);
        std::thread::Builder::new().name("intake-sweeper".into()).spawn(move || keep_sweeping(&swept, interval))?;
        Ok(stores)
    }
}

fn keep_sweeping(stores: &Weak<Stores>, interval: Duration) {
    while let Some(stores) = stores.upgrade() {
        stores.deliveries.clear_abandoned(Timestamp::now());
        stores.jobs.forget_old(Timestamp::now());
        drop(stores);
        std::thread::sleep(interval);
    }
}
