//! Freeing the files that no retained commit, running reader or interrupted load needs.
//!
//! It holds the writer's locks, so no loader is at work. It moves the undo floor in the head before it deletes
//! anything, and deletes only from mirrors that took that head.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use crate::change::checkpoint::Checkpoint;
use crate::format::file::{FileId, FileRole, folders};
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::LONG_TIMEOUT;
use crate::mirrors::inventory::Inventory;
use crate::session::Session;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::{Access, Medium, Store, TOP_FOLDER, if_found};
use crate::{MirrorProblem, Result, Warehouse};

/// A server lets go of a commit well within this time of the next being made.
const MAX_SERVER_LAG: Duration = Duration::from_secs(1);
/// A server looks at a bucket less often, and reads the commit over the network.
const MAX_BUCKET_SERVER_LAG: Duration = Duration::from_secs(2);
/// How often to look whether the servers have let go.
const PIN_POLL: Duration = Duration::from_millis(50);
/// An export from a bucket is given this long to finish.
const MAX_BUCKET_READ_TIME: Duration = Duration::from_secs(6 * 3600);
/// How many files a mirror deletes in one call.
const BATCH_FILES: usize = 64;

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    /// Deleted from all mirrors together.
    pub files: u64,
    pub bytes: u64,
    /// How many changes undo can still take back.
    pub undoable: usize,
    /// Earlier commits that were kept because something may still be reading them.
    pub commits_in_use: usize,
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

impl Warehouse {
    /// Changes made within `keep` stay undoable, and loads interrupted within it stay resumable.
    pub fn gc(&self, keep: Duration, on_wait: impl FnOnce()) -> Result<Collected> {
        let mut session = self.session(Access::Exclusive, on_wait)?;
        let mirrors = self.mirrors();
        self.follow_session(&session)?;
        let cutoff = Timestamp::now().checked_sub(keep).unwrap_or(Timestamp::MIN);
        let undo = UndoWindow::since(cutoff, mirrors, &session.head)?;
        let head = Head { undo_floor: undo.floor, collections: session.head.collections + 1, ..session.head.clone() };
        let mut needed = Inventory::of(mirrors, &head).complete()?;
        session.swap(head)?;

        // A load can resume only on the catalog that it began from.
        let catalog = mirrors.commit(session.head.commit)?.contents.catalog;
        for checkpoint in Checkpoint::all(&session, catalog)? {
            if checkpoint.time() >= cutoff {
                needed.files.extend(checkpoint.needed_files(mirrors));
            }
        }
        let in_use = match mirrors.medium() {
            Medium::Bucket => recently_current_commits(&session, keep)?,
            _ => pinned_commits(&session)?,
        };
        for &file in &in_use {
            needed.files.insert(file);
            needed.add_commit(mirrors, &from_json(file.name(), mirrors.read(file)?)?);
        }
        let freed = sweep(&session, needed.files)?;
        Ok(Collected {
            files: freed.files,
            bytes: freed.bytes,
            undoable: undo.changes,
            commits_in_use: in_use.len(),
            mirror_problems: session.problems(),
        })
    }
}

/// How far back undo can go after this gc.
struct UndoWindow {
    /// The number of the oldest commit within it.
    floor: u64,
    /// How many of its commits a run of undos would take back.
    changes: usize,
}

impl UndoWindow {
    /// Walks the log back to `cutoff`, or to the floor that an earlier gc left.
    fn since(cutoff: Timestamp, mirrors: &Mirrors, head: &Head) -> Result<Self> {
        let mut window = Self { floor: head.commit.number + 1, changes: 0 };
        // The next commit, going back, that a run of undos would stop at.
        let mut undo_target = Some(head.commit);
        for step in mirrors.history(head.commit) {
            let (id, commit) = step?;
            if id.number < head.undo_floor || commit.log.time < cutoff {
                break;
            }
            window.floor = id.number;
            if undo_target == Some(id) {
                undo_target = commit.undo_to;
            }
            if undo_target == Some(commit.parent) {
                window.changes += 1;
            }
        }
        Ok(window)
    }
}

/// The commits other than the head that a reader has pinned, once servers have had time to move on.
fn pinned_commits(session: &Session) -> Result<BTreeSet<FileId>> {
    let head_file = session.head.commit.file();
    let list_pinned = move |store: &dyn Store| {
        let names = store.list(FileRole::Commit.folder())?;
        let mut files: Vec<_> = names.iter().filter_map(|name| FileId::from_name(name)).collect();
        files.retain(|&file| Some(file) != head_file && store.is_pinned(&file.name()).unwrap_or(false));
        Ok(files)
    };
    let started = Instant::now();
    loop {
        let pinned: BTreeSet<_> = session.call_all(LONG_TIMEOUT, list_pinned)?.into_iter().flatten().collect();
        if pinned.is_empty() || !session.mirrors.medium().is_real() || started.elapsed() > MAX_SERVER_LAG {
            return Ok(pinned);
        }
        std::thread::sleep(PIN_POLL);
    }
}

/// Readers of a bucket leave no trace, so any commit that was the head a short while ago may have some.
fn recently_current_commits(session: &Session, keep: Duration) -> Result<BTreeSet<FileId>> {
    let cutoff = Timestamp::now() - keep.min(MAX_BUCKET_READ_TIME);
    let mut files = BTreeSet::new();
    for step in session.mirrors.history(session.head.commit) {
        let (_, commit) = step?;
        if commit.log.time < cutoff {
            // This commit's parent is not kept, so servers must be given time to move on from that.
            let age = Duration::try_from(Timestamp::now().duration_since(commit.log.time)).unwrap_or_default();
            std::thread::sleep(MAX_BUCKET_SERVER_LAG.saturating_sub(age));
            break;
        }
        // Its parent was the head until it was made.
        files.extend(commit.parent.file());
    }
    Ok(files)
}

#[derive(Default)]
struct Freed {
    files: u64,
    bytes: u64,
}

/// Deletes Terra's own files that are not `needed`. Anybody else's are left alone.
fn sweep(session: &Session, needed: BTreeSet<FileId>) -> Result<Freed> {
    let needed = Arc::new(needed);
    let freed = Mutex::new(Freed::default());
    // Abandoned commits go first, durably, so that a commit file never outlives what it names.
    for folder in folders().rev().chain([TOP_FOLDER.to_owned()]) {
        let garbage = list_garbage(session, folder.clone(), needed.clone())?;
        if garbage.is_empty() {
            continue;
        }
        let batches: Vec<_> = garbage.chunks(BATCH_FILES).collect();
        session.mirrors.in_parallel(&batches, |batch| {
            let batch = batch.to_vec();
            for from_one_mirror in session.call_all(LONG_TIMEOUT, move |store| delete_all(store, &batch))? {
                let mut freed = freed.lock();
                freed.files += from_one_mirror.files;
                freed.bytes += from_one_mirror.bytes;
            }
            Ok(())
        })?;
        session.call_all(LONG_TIMEOUT, move |store| if_found(store.sync(&folder)))?;
    }
    // Takes back a reserve that was given up to a full disk.
    session.call_all(LONG_TIMEOUT, |store| store.prepare())?;
    Ok(freed.into_inner())
}

/// The names in one folder, on any mirror, of files that are not needed and of unfinished temporary files.
fn list_garbage(session: &Session, folder: String, needed: Arc<BTreeSet<FileId>>) -> Result<Vec<String>> {
    let listings = session.call_all(LONG_TIMEOUT, move |store| {
        let mut names = store.list(&folder)?;
        names.retain(|name| match FileId::from_name(name) {
            Some(file) => !needed.contains(&file),
            None => name.rsplit('/').next().is_some_and(|file_name| file_name.starts_with(TEMPORARY_PREFIX)),
        });
        Ok(names)
    })?;
    let distinct: BTreeSet<_> = listings.into_iter().flatten().collect();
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
