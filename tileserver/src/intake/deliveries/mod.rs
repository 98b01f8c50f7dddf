//! Uploaded files, from their first byte until they are loaded, discarded or abandoned.
//!
//! A delivery belongs to the token that made it. To anyone else but an operator, it and its uploads do not exist.

mod delivery;
mod file_path;
mod freeing;
mod lending;
mod limits;
mod listing;
mod turns;
mod uploads;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use self::delivery::{Delivery, RECORD_FILE};
pub use self::delivery::{FILES_FOLDER, Upload};
pub use self::file_path::FilePath;
pub use self::freeing::Fates;
pub use self::lending::DeliveredFiles;
use self::limits::Usage;
pub use self::limits::{MAX_FILES, UploadLimits};
pub use self::listing::{DeliveryListing, DeliverySummary};
pub use self::turns::Turn;
pub use self::uploads::{Part, UploadState};
use super::{Caller, Id, records};
use crate::reply::{ApiError, Result};

/// Each holds a buffer, so this bounds the memory of all uploads.
const MAX_TRANSFERS: usize = 64;
const NO_DELIVERY: ApiError = ApiError::NotFound("delivery");

pub struct Deliveries {
    pub folder: PathBuf,
    pub limits: UploadLimits,
    /// A permit for each request that is sending bytes.
    pub transfers: Arc<Semaphore>,
    by_id: Mutex<ById>,
}

type ById = HashMap<Id, Delivery>;

impl Deliveries {
    pub(super) fn open(folder: PathBuf, limits: UploadLimits) -> Result<Self> {
        records::create_folder(&folder)?;
        let mut by_id = ById::new();
        for (id, folder, record) in records::read_each(&folder, RECORD_FILE)? {
            match Delivery::open(id, folder, record) {
                Ok(delivery) => _ = by_id.insert(id, delivery),
                Err(cause) => tracing::warn!(%cause, %id, "cannot read a delivery"),
            }
        }
        Ok(Self { folder, limits, transfers: Arc::new(Semaphore::new(MAX_TRANSFERS)), by_id: Mutex::new(by_id) })
    }

    pub fn create(&self, caller: &Caller) -> Result<DeliveryListing> {
        Ok(self.add_delivery(&mut self.by_id.lock(), caller)?.listing(self.limits.keep))
    }

    fn add_delivery<'a>(&self, by_id: &'a mut ById, caller: &Caller) -> Result<&'a mut Delivery> {
        usage_of(by_id, caller).require_room_for_delivery()?;
        let id = Id::random()?;
        let delivery = Delivery::create(id, self.folder.join(id.to_string()), caller.clone())?;
        Ok(by_id.entry(id).or_insert(delivery))
    }

    /// The newest first.
    pub fn list(&self, caller: &Caller) -> Vec<DeliverySummary> {
        let by_id = self.by_id.lock();
        let visible = by_id.values().filter(|delivery| may_see(caller, delivery));
        let mut summaries: Vec<_> = visible.map(|delivery| delivery.summary(self.limits.keep)).collect();
        summaries.sort_by_key(|summary| Reverse(summary.created));
        summaries
    }

    pub fn listing(&self, caller: &Caller, id: Id) -> Result<DeliveryListing> {
        Ok(find(&mut self.by_id.lock(), caller, id)?.listing(self.limits.keep))
    }

    pub fn thumbnails_folder(&self, caller: &Caller, id: Id) -> Result<PathBuf> {
        Ok(find(&mut self.by_id.lock(), caller, id)?.thumbnails_folder())
    }

    pub fn discard(&self, caller: &Caller, id: Id) -> Result<()> {
        let mut by_id = self.by_id.lock();
        require_unused(find(&mut by_id, caller, id)?)?;
        let removed = by_id.remove(&id);
        drop(by_id);
        removed.into_iter().for_each(erase);
        Ok(())
    }

    pub(super) fn clear_abandoned(&self, now: Timestamp) {
        let has_expired = |delivery: &Delivery| delivery.expiry(self.limits.keep).is_some_and(|expiry| expiry <= now);
        let abandoned: Vec<_> = self.by_id.lock().extract_if(|_, delivery| has_expired(delivery)).collect();
        for (id, delivery) in abandoned {
            tracing::info!(%id, files = delivery.file_count(), "clearing an abandoned delivery");
            erase(delivery);
        }
    }

    pub(super) fn interrupt_transfers(&self) {
        for (_, upload) in self.by_id.lock().values().flat_map(Delivery::uploads) {
            upload.turns.interrupt();
        }
    }
}

fn may_see(caller: &Caller, delivery: &Delivery) -> bool {
    caller.is_operator() || caller.id == delivery.record.owner.id
}

fn find<'a>(by_id: &'a mut ById, caller: &Caller, id: Id) -> Result<&'a mut Delivery> {
    by_id.get_mut(&id).filter(|delivery| may_see(caller, delivery)).ok_or(NO_DELIVERY)
}

fn usage_of(by_id: &ById, owner: &Caller) -> Usage {
    Usage::of(by_id.values().filter(|delivery| delivery.record.owner.id == owner.id))
}

fn require_unused(delivery: &Delivery) -> Result<()> {
    match delivery.used_by {
        Some(_) => Err(ApiError::Conflict("a job is using this delivery; wait for it, or cancel it".into())),
        None => Ok(()),
    }
}

fn erase(delivery: Delivery) {
    records::remove_folder(&delivery.folder, RECORD_FILE);
}
