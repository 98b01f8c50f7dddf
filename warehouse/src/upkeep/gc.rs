//! Freeing the files that no retained commit, running reader or interrupted load needs.
//!
//! It holds the writer's locks, so no loader is at work. It moves the undo floor in the head before it deletes
//! anything, and deletes only from mirrors that took that head.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use super::inventory::Inventory;
use crate::change::checkpoint::Checkpoint;
use crate::format::file::{FileId, Role, folders};
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::calls::LAST_RESORT;
use crate::mirrors::session::Session;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::{Medium, Store, Turn, if_found};
use crate::{Result, Warehouse};

/// A server lets go of a commit well within this time of the next being made.
const READERS_MOVE_ON: Duration = Duration::from_secs(1);
/// An export from a bucket is given this long to finish.
const BUCKET_READERS_LAST: Duration = Duration::from_secs(6 * 3600);

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    /// Deleted from all mirrors together.
    pub files: u64,
    pub bytes: u64,
    /// How many changes undo can still take back.
    pub undoable: usize,
    /// Earlier commits that were spared because something may still be reading them.
    pub commits_in_use: usize,
    /// A line for each mirror that is down.
    pub degraded: Vec<String>,
}

impl Warehouse {
    /// Changes made within `keep` stay undoable, and loads interrupted within it stay resumable.
    pub fn gc(&self, keep: Duration, on_wait: impl FnOnce()) -> Result<Collected> {
        let mut session = self.session(Turn::Alone, on_wait)?;
        let (mirrors, head) = (&self.0.mirrors, session.head.clone());
        self.show_head_of(&session)?;
        let cutoff = Timestamp::now().checked_sub(keep).unwrap_or(Timestamp::MIN);
        let (mut undo_floor, mut undo_to, mut undoable) = (head.commit.number + 1, Some(head.commit), 0);
        for commit in mirrors.history(head.commit) {
            let (id, commit) = commit?;
            if undo_to == Some(id) {
                undo_to = commit.undo_to;
            }
            if id.number < head.undo_floor || commit.log.time < cutoff {
                break;
            }
            undo_floor = id.number;
            undoable += usize::from(undo_to == Some(commit.parent));
        }
        let head = Head { undo_floor, collections: head.collections + 1, ..head };
        let mut inventory = Inventory::of(mirrors, &head);
        if let Some(gap) = inventory.gap.take() {
            return Err(gap);
        }
        session.swap(head)?;

        let catalog = mirrors.commit(session.head.commit)?.contents.catalog;
        for (file, checkpoint) in Checkpoint::all(&session)? {
            if checkpoint.base == catalog && checkpoint.time >= cutoff {
                inventory.files.extend(checkpoint.files(mirrors).into_iter().flatten().chain([file]));
            }
        }
        let in_use = match mirrors.medium() {
            Medium::Bucket => commits_lately_in_use(&session, keep)?,
            _ => commits_in_use(&session)?,
        };
        for &file in &in_use {
            inventory.files.insert(file);
            inventory.add_contents(mirrors, &from_json(file.name(), mirrors.read(file)?)?, true);
        }
        let (files, bytes) = sweep(&session, inventory.files)?;
        Ok(Collected { files, bytes, undoable, commits_in_use: in_use.len(), degraded: session.faults() })
    }
}

/// The commits other than the head that a reader has pinned.
fn commits_in_use(session: &Session) -> Result<BTreeSet<FileId>> {
    let (head, started) = (session.head.commit.file(), Instant::now());
    loop {
        let pinned = session.call(&session.sound(), LAST_RESORT, move |store| {
            let files = store.list(Role::Commit.folder())?.into_iter().filter_map(|name| FileId::from_name(&name));
            Ok(files
                .filter(|&file| Some(file) != head && store.is_pinned(&file.name()).unwrap_or(false))
                .collect::<Vec<_>>())
        })?;
        let pinned: BTreeSet<_> = pinned.into_iter().flat_map(|(_, files)| files).collect();
        if pinned.is_empty() || !session.mirrors.medium().is_real() || started.elapsed() > READERS_MOVE_ON {
            return Ok(pinned);
        }
        std::thread::sleep(READERS_MOVE_ON / 20);
    }
}

/// Readers of a bucket leave no trace, so any commit that was the head a short while ago may have some.
fn commits_lately_in_use(session: &Session, keep: Duration) -> Result<BTreeSet<FileId>> {
    let (cutoff, mut files) = (Timestamp::now() - keep.min(BUCKET_READERS_LAST), BTreeSet::new());
    for commit in session.mirrors.history(session.head.commit) {
        let commit = commit?.1;
        if commit.log.time < cutoff {
            let age = Duration::try_from(Timestamp::now().duration_since(commit.log.time)).unwrap_or_default();
            std::thread::sleep((2 * READERS_MOVE_ON).saturating_sub(age));
            break;
        }
        files.extend(commit.parent.file());
    }
    Ok(files)
}

/// Deletes our own files that are not `needed`, and returns how many and their size. Anybody else's are left alone.
fn sweep(session: &Session, needed: BTreeSet<FileId>) -> Result<(u64, u64)> {
    const BATCH: usize = 64;
    let (needed, freed) = (Arc::new(needed), Mutex::new((0, 0)));
    // Abandoned commits go first, durably, so that a commit file never outlives what it names.
    let mut order: Vec<_> = [String::new()].into_iter().chain(folders()).collect();
    order.reverse();
    for folder in order {
        let (needed, listed) = (needed.clone(), folder.clone());
        let is_garbage = move |name: &String| match FileId::from_name(name) {
            Some(file) => !needed.contains(&file),
            None => name.rsplit('/').next().is_some_and(|last| last.starts_with(TEMPORARY_PREFIX)),
        };
        let list =
            move |store: &dyn Store| Ok(store.list(&listed)?.into_iter().filter(&is_garbage).collect::<Vec<_>>());
        let garbage: BTreeSet<_> =
            session.call(&session.sound(), LAST_RESORT, list)?.into_iter().flat_map(|(_, names)| names).collect();
        let garbage = Vec::from_iter(garbage);
        session.mirrors.in_parallel(&Vec::from_iter(garbage.chunks(BATCH)), |batch| {
            let batch = batch.to_vec();
            let delete = move |store: &dyn Store| {
                let delete =
                    |name: &String| if_found(store.size(name).and_then(|size| store.delete(name).map(|()| size)));
                batch.iter().map(delete).filter_map(Result::transpose).collect::<std::io::Result<Vec<_>>>()
            };
            for (_, sizes) in session.call(&session.sound(), LAST_RESORT, delete)? {
                let (files, bytes) = &mut *freed.lock();
                (*files, *bytes) = (*files + sizes.len() as u64, *bytes + sizes.iter().sum::<u64>());
            }
            Ok(())
        })?;
        if !garbage.is_empty() {
            session.call(&session.sound(), LAST_RESORT, move |store| if_found(store.sync(&folder)))?;
        }
    }
    // Takes back a reserve that was given up to a full disk.
    session.call(&session.sound(), LAST_RESORT, |store| store.prepare())?;
    Ok(freed.into_inner())
}
