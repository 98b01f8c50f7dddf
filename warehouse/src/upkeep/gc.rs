//! Freeing the files that no retained commit, running reader or interrupted load needs.
//!
//! It holds the writer's locks, so no loader is at work. It moves the undo floor in the head before it deletes
//! anything, and deletes only from mirrors that took that head.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Serialize;

use super::inventory::Inventory;
use crate::checkpoint::Checkpoint;
use crate::format::file::{FileId, Role, folders};
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::calls::LAST_RESORT;
use crate::mirrors::session::Session;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::{Store, if_found};
use crate::{Result, Warehouse};

/// A server lets go of a commit well within this time of the next being made.
const READERS_MOVE_ON: Duration = Duration::from_secs(1);

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    /// Deleted from all mirrors together.
    pub files: u64,
    pub bytes: u64,
    /// How many changes undo can still take back.
    pub undoable: usize,
    /// Earlier commits that were spared because something is still reading them.
    pub commits_in_use: usize,
    /// A line for each mirror that is down.
    pub degraded: Vec<String>,
}

impl Warehouse {
    /// Changes made within `keep` stay undoable, and loads interrupted within it stay resumable.
    pub fn gc(&self, keep: Duration, on_wait: impl FnOnce()) -> Result<Collected> {
        let mut session = self.session(on_wait)?;
        let (mirrors, head) = (&self.0.mirrors, session.head.clone());
        self.show_own_change(head.commit);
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
        let in_use = commits_in_use(&session)?;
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
        let can_move_on = pinned.iter().any(|(mirror, _)| mirror.store.can_hang());
        let pinned: BTreeSet<_> = pinned.into_iter().flat_map(|(_, files)| files).collect();
        if pinned.is_empty() || !can_move_on || started.elapsed() > READERS_MOVE_ON {
            return Ok(pinned);
        }
        std::thread::sleep(READERS_MOVE_ON / 20);
    }
}

/// Deletes our own files that are not `needed`, and returns how many and their size. Anybody else's are left alone.
fn sweep(session: &Session, needed: BTreeSet<FileId>) -> Result<(u64, u64)> {
    const BATCH: usize = 500;
    let (needed, mut files, mut bytes) = (Arc::new(needed), 0, 0);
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
        for batch in Vec::from_iter(garbage).chunks(BATCH).map(<[_]>::to_vec) {
            let folder = folder.clone();
            let delete = move |store: &dyn Store| {
                let mut sizes = Vec::new();
                for name in &batch {
                    sizes.extend(if_found(store.size(name).and_then(|size| store.delete(name).map(|()| size)))?);
                }
                if_found(store.sync(&folder)).map(|_| sizes)
            };
            for (_, sizes) in session.call(&session.sound(), LAST_RESORT, delete)? {
                (files, bytes) = (files + sizes.len() as u64, bytes + sizes.iter().sum::<u64>());
            }
        }
    }
    // Takes back a reserve that was given up to a full disk.
    session.call(&session.sound(), LAST_RESORT, |store| store.prepare())?;
    Ok((files, bytes))
}
