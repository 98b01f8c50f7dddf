//! Deleting the files that nothing needs.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;
use crate::format::file::{FileId, folders};
use crate::mirrors::calls::LONG_TIMEOUT;
use crate::mirrors::mirror::Mirror;
use crate::session::Session;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::{Store, TOP_FOLDER, if_found};

/// How many files a mirror deletes in one call.
const BATCH_FILES: usize = 64;

#[derive(Default)]
pub struct Freed {
    pub files: u64,
    pub bytes: u64,
}

/// Deletes from `targets` those of Terra's own files that are not `needed`. Anybody else's are left alone.
pub fn sweep(session: &Session, targets: &[Arc<Mirror>], needed: &Arc<BTreeSet<FileId>>) -> Result<Freed> {
    let freed = Mutex::new(Freed::default());
    // Abandoned commits go first, durably, so that a commit file never outlives what it names.
    for folder in folders().rev().chain([TOP_FOLDER.to_owned()]) {
        let garbage = list_garbage(session, targets, folder.clone(), needed.clone())?;
        if garbage.is_empty() {
            continue;
        }
        let batches: Vec<_> = garbage.chunks(BATCH_FILES).collect();
        session.mirrors.in_parallel(&batches, |batch| {
            let batch = batch.to_vec();
            for (_, from_one_mirror) in session.call(targets, LONG_TIMEOUT, move |store| delete_all(store, &batch))? {
                let mut freed = freed.lock();
                freed.files += from_one_mirror.files;
                freed.bytes += from_one_mirror.bytes;
            }
            Ok(())
        })?;
        session.call(targets, LONG_TIMEOUT, move |store| if_found(store.sync(&folder)))?;
    }
    // Takes back a reserve that was given up to a full disk.
    session.call(targets, LONG_TIMEOUT, |store| store.prepare())?;
    Ok(freed.into_inner())
}

/// The names in one folder, on any mirror, of files that are not needed and of unfinished temporary files.
fn list_garbage(
    session: &Session,
    targets: &[Arc<Mirror>],
    folder: String,
    needed: Arc<BTreeSet<FileId>>,
) -> Result<Vec<String>> {
    let listings = session.call(targets, LONG_TIMEOUT, move |store| {
        let mut names = store.list(&folder)?;
        names.retain(|name| match FileId::from_name(name) {
            Some(file) => !needed.contains(&file),
            None => name.rsplit('/').next().is_some_and(|file_name| file_name.starts_with(TEMPORARY_PREFIX)),
        });
        Ok(names)
    })?;
    let distinct: BTreeSet<_> = listings.into_iter().flat_map(|(_, names)| names).collect();
    Ok(distinct.into_iter().collect())
}

/// Deletes those of `names` that this mirror has.
fn delete_all(store: &dyn Store, names: &[String]) -> io::Result<Freed> {
    let mut freed = Freed::default();
    for name in names {
        if let Some(size) = if_found(store.size(name))?
            && if_found(store.delete(name))?.is_some()
        {
            freed.files += 1;
            freed.bytes += size;
        }
    }
    Ok(freed)
}
