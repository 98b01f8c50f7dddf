//! Making one mirror a whole copy of the others, whatever it holds now.

use std::collections::BTreeSet;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::scrub_pass::{BATCH_FILES, verify};
use super::sweep::sweep;
use crate::format::file::FileId;
use crate::mirrors::calls::LONG_TIMEOUT;
use crate::mirrors::damage_log::CopyState;
use crate::mirrors::inventory::Inventory;
use crate::mirrors::mirror::Mirror;
use crate::mirrors::scrub_record::ScrubRecord;
use crate::session::Session;
use crate::session::catch_up::Copied;
use crate::storage::Access;
use crate::{Error, RebuildRefusal, Result};

/// Gives the target every file that it lacks or holds damaged, and then the head.
pub fn refill(session: &mut Session, target: &Arc<Mirror>) -> Result<Copied> {
    let prepared = target.call(LONG_TIMEOUT, |store| {
        store.prepare()?;
        let stored_head = store.read_head()?;
        let lock = store.try_lock(Access::Exclusive)?;
        Ok((stored_head, lock))
    });
    let (stored_head, lock) = prepared.map_err(|cause| failed(target, cause))?;
    let holders = session.mirrors.current();
    session.admit(target.clone(), stored_head, lock);

    free_own_garbage(session, target, &holders)?;
    let distrusted = bad_copies(session, target)?;
    let copied = session.catch_up(&holders, slice::from_ref(target), &distrusted)?;
    require_healthy(session, target)?;
    session.swap(session.head.clone())?;
    require_healthy(session, target)?;
    record_damage(session, target, &copied.damaged);
    Ok(copied)
}

/// Every copy that the target now holds was checked or made just now, so only the `lost` files are bad.
fn record_damage(session: &Session, target: &Arc<Mirror>, lost: &[FileId]) {
    let damage = &session.mirrors.damage;
    damage.update(|record| {
        for &file in record.bad_files_on(target.number).difference(&record.lost_files()) {
            record.note(file, target.number, CopyState::Good);
        }
        for &file in lost {
            record.note(file, target.number, CopyState::Lost);
        }
    });
    let listed = damage.read_stored().lost_files();
    let unlisted = lost.iter().filter(|file| !listed.contains(file)).count();
    ScrubRecord::update(target, move |record| record.unrepaired = unlisted);
}

/// Deletes what gc freed on the `holders` while the target was behind, which may be what keeps it from catching up.
fn free_own_garbage(session: &Session, target: &Arc<Mirror>, holders: &[Arc<Mirror>]) -> Result<()> {
    let listings = session.list_files(holders)?;
    // It may have the only good copy of a file, so nothing goes unless all that is needed is known.
    let Ok(Inventory { files: mut needed, .. }) = Inventory::of(&session.mirrors, &session.head).complete() else {
        return Ok(());
    };
    if !listings.is_empty() {
        needed.extend(listings.into_iter().flat_map(|(_, files)| files));
        sweep(session, slice::from_ref(target), &Arc::new(needed))?;
    }
    Ok(())
}

/// The files that the target already holds but that fail their check.
fn bad_copies(session: &Session, target: &Arc<Mirror>) -> Result<BTreeSet<FileId>> {
    let target = slice::from_ref(target);
    let held: Vec<_> = session.list_files(target)?.into_iter().flat_map(|(_, files)| files).collect();
    let batches: Vec<_> = held.chunks(BATCH_FILES).collect();
    let bad = Mutex::new(BTreeSet::new());
    session.mirrors.in_parallel(&batches, |batch| {
        let batch = batch.to_vec();
        for (_, verified) in
            session.call(target, LONG_TIMEOUT, move |store| Ok(verify(store, &batch, Duration::ZERO)))?
        {
            bad.lock().extend(verified.bad);
        }
        Ok(())
    })?;
    Ok(bad.into_inner())
}

fn require_healthy(session: &Session, target: &Mirror) -> Result<()> {
    match session.failure_of(target.number) {
        Some(failure) => Err(failed(target, failure)),
        None => Ok(()),
    }
}

pub fn refused(target: &Mirror, cause: RebuildRefusal) -> Error {
    Error::CannotRebuild { number: target.number, path: target.path.clone(), cause }
}

pub fn failed(target: &Mirror, cause: impl ToString) -> Error {
    refused(target, RebuildRefusal::Failed(cause.to_string()))
}
