//! Lends a delivery to a job, and frees what the job has taken into the warehouse.

use std::io;
use std::path::PathBuf;

use super::delivery::{Delivery, Upload};
use super::freeing::{Fates, holder_of};
use super::{Deliveries, FilePath, erase, find, require_unused};
use crate::intake::{Caller, Id};
use crate::reply::{ApiError, Result};

/// A delivery whose files have all arrived.
pub struct DeliveredFiles {
    /// Its first folder or file.
    pub name: String,
    pub folder: PathBuf,
    /// Within that folder, in order.
    pub paths: Vec<FilePath>,
    /// Where a dry run may put thumbnails.
    pub thumbnails: PathBuf,
}

impl Deliveries {
    pub fn files(&self, caller: &Caller, id: Id) -> Result<DeliveredFiles> {
        let mut by_id = self.by_id.lock();
        let delivery = find(&mut by_id, caller, id)?;
        require_whole(delivery)?;
        Ok(DeliveredFiles {
            name: delivery.name(),
            folder: delivery.files_folder(),
            paths: delivery.uploads().map(|(_, upload)| upload.path.clone()).collect(),
            thumbnails: delivery.thumbnails_folder(),
        })
    }

    /// A dry run leaves the delivery free to change.
    pub fn note_dry_run(&self, caller: &Caller, id: Id, job: Id) -> Result<()> {
        let mut by_id = self.by_id.lock();
        let delivery = find(&mut by_id, caller, id)?;
        delivery.record.latest_job = Some(job);
        Ok(delivery.save()?)
    }

    /// Until [`Self::take_back`], nothing can change or clear it.
    pub fn lend(&self, caller: &Caller, id: Id, job: Id) -> Result<()> {
        let mut by_id = self.by_id.lock();
        let delivery = find(&mut by_id, caller, id)?;
        require_unused(delivery)?;
        require_whole(delivery)?;
        delivery.record.latest_job = Some(job);
        delivery.save()?;
        delivery.used_by = Some(job);
        Ok(())
    }

    /// `fates` is `None` if the job changed nothing. With no file rejected, the whole delivery is freed.
    pub fn take_back(&self, id: Id, job: Id, fates: Option<&Fates>) {
        let mut by_id = self.by_id.lock();
        let Some(delivery) = by_id.get_mut(&id).filter(|delivery| delivery.used_by == Some(job)) else { return };
        delivery.used_by = None;
        if fates.is_none_or(|fates| !fates.rejected.is_empty()) {
            let freed = fates.map_or(Ok(()), |fates| keep_only_rejected(delivery, fates));
            if let Err(cause) = delivery.save().and(freed) {
                tracing::warn!(%cause, %id, "cannot update a delivery");
            }
            if delivery.file_count() > 0 {
                return;
            }
        }
        let removed = by_id.remove(&id);
        drop(by_id);
        removed.into_iter().for_each(erase);
    }
}

fn require_whole(delivery: &Delivery) -> Result<()> {
    if delivery.file_count() == 0 {
        return Err(ApiError::Conflict("this delivery has no files".into()));
    }
    match delivery.uploads().find(|(_, upload)| !upload.is_whole()) {
        Some((_, Upload { path, .. })) => {
            Err(ApiError::Conflict(format!("{path} has not all arrived; finish uploading it, or discard it")))
        }
        None => Ok(()),
    }
}

fn keep_only_rejected(delivery: &mut Delivery, fates: &Fates) -> io::Result<()> {
    let id_at = |path: &str| delivery.upload_at(path).map(|(id, _)| id);
    let rejected =
        fates.rejected.iter().filter_map(|path| id_at(holder_of(path, |zip| id_at(zip).is_some()))).collect();
    let files: Vec<&str> = delivery.uploads().map(|(_, upload)| upload.path.as_str()).collect();
    let freed: Vec<Id> = fates.freed(&files).into_iter().filter_map(id_at).collect();

    delivery.record.rejected = rejected;
    freed.into_iter().try_for_each(|id| delivery.remove(id))
}
