//! The life of one uploaded file: announced, received a piece at a time, and perhaps discarded.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};

use jiff::Timestamp;
use rustix::fs::{Advice, fadvise};

use super::delivery::{Delivery, Upload};
use super::{ById, Deliveries, find, limits, may_see, require_unused, usage_of};
use crate::intake::{Caller, Id};
use crate::reply::{ApiError, Result};

const NO_UPLOAD: ApiError = ApiError::NotFound("upload");

/// An upload, as it was at one moment.
pub struct UploadState {
    pub id: Id,
    pub delivery: Id,
    pub upload: Upload,
    pub expires: Option<Timestamp>,
}

/// The file of an unfinished upload, open at its end. Whoever writes to it holds the upload's turn.
pub struct Part {
    upload: Id,
    file: File,
    length: u64,
}

impl Part {
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }
}

impl Deliveries {
    /// It takes the place of any upload with its path. With no delivery named, it gets one of its own.
    pub fn announce(&self, caller: &Caller, delivery: Option<Id>, upload: Upload) -> Result<UploadState> {
        let mut by_id = self.by_id.lock();
        let mut owner = caller.clone();
        let mut replaced = None;
        if let Some(id) = delivery {
            let delivery = find(&mut by_id, caller, id)?;
            require_unused(delivery)?;
            if delivery.has_clash_with(&upload.path) {
                return Err(ApiError::invalid("filename", "one name cannot be both a file and a folder"));
            }
            owner = delivery.record.owner.clone();
            replaced = delivery.upload_at(upload.path.as_str()).map(|(id, earlier)| (id, earlier.bytes));
        }

        let mut usage = usage_of(&by_id, &owner);
        if let Some((_, bytes)) = replaced {
            usage.files -= 1;
            usage.bytes -= bytes;
        }
        usage.require_room_for_file(upload.bytes, self.limits)?;
        let awaited_bytes: u64 = by_id.values().map(|delivery| delivery.bytes() - delivery.received_bytes()).sum();
        limits::require_disk(&self.folder, awaited_bytes.saturating_add(upload.bytes))?;

        let delivery = match delivery {
            Some(id) => find(&mut by_id, caller, id)?,
            None => self.add_delivery(&mut by_id, caller)?,
        };
        if let Some((earlier, _)) = replaced {
            delivery.remove(earlier)?;
        }
        let id = Id::random()?;
        delivery.add(id, upload)?;
        self.state_of(delivery, id)
    }

    pub fn upload(&self, caller: &Caller, id: Id) -> Result<UploadState> {
        self.state_of(holder(&mut self.by_id.lock(), caller, id)?, id)
    }

    pub fn discard_upload(&self, caller: &Caller, id: Id) -> Result<()> {
        let mut by_id = self.by_id.lock();
        let delivery = holder(&mut by_id, caller, id)?;
        require_unused(delivery)?;
        Ok(delivery.remove(id)?)
    }

    /// Drops any bytes beyond those that were acknowledged.
    pub fn open_part(&self, caller: &Caller, id: Id) -> Result<Part> {
        let mut by_id = self.by_id.lock();
        let delivery = holder(&mut by_id, caller, id)?;
        let length = delivery.upload(id).ok_or(NO_UPLOAD)?.received_bytes;
        let mut file = File::options().write(true).open(delivery.part_path(id))?;
        drop(by_id);
        file.set_len(length)?;
        file.seek(SeekFrom::Start(length))?;
        Ok(Part { upload: id, file, length })
    }

    /// Makes all that has been appended durable, and then counts it as received.
    pub fn keep(&self, caller: &Caller, part: &Part) -> Result<UploadState> {
        // A client never sends acknowledged bytes again, so a power cut must not lose them.
        part.file.sync_data()?;
        // This is only advice. It keeps a large upload from pushing tiles out of the page cache.
        let _ = fadvise(&part.file, 0, None, Advice::DontNeed);

        let mut by_id = self.by_id.lock();
        let delivery = holder(&mut by_id, caller, part.upload)?;
        delivery.advance(part.upload, part.length)?;
        self.state_of(delivery, part.upload)
    }

    fn state_of(&self, delivery: &Delivery, id: Id) -> Result<UploadState> {
        let upload = delivery.upload(id).ok_or(NO_UPLOAD)?.clone();
        Ok(UploadState { id, delivery: delivery.id, upload, expires: delivery.expiry(self.limits.keep) })
    }
}

/// The delivery that has this upload.
fn holder<'a>(by_id: &'a mut ById, caller: &Caller, upload: Id) -> Result<&'a mut Delivery> {
    let has_it = |delivery: &&mut Delivery| delivery.upload(upload).is_some() && may_see(caller, delivery);
    by_id.values_mut().find(has_it).ok_or(NO_UPLOAD)
}
