//! Freeing the files that no retained commit, running reader or interrupted load needs.
//!
//! It holds the writer's locks, so no loader is at work. It moves the undo floor in the head before it deletes
//! anything, and deletes only from mirrors that took that head.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Serialize;

use super::sweep::sweep;
use crate::change::checkpoint::Checkpoint;
use crate::format::commit::CommitContents;
use crate::format::file::{FileId, FileRole};
use crate::format::from_json;
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::LONG_TIMEOUT;
use crate::mirrors::inventory::Inventory;
use crate::session::Session;
use crate::storage::{Access, Medium, Store};
use crate::{MirrorProblem, Result, Warehouse};

/// A server lets go of a commit well within this time of the next being made.
const MAX_SERVER_LAG: Duration = Duration::from_secs(1);
/// A server looks at a bucket less often, and reads the commit over the network.
const MAX_BUCKET_SERVER_LAG: Duration = Duration::from_secs(2);
/// How often to look whether the servers have let go.
const PIN_POLL: Duration = Duration::from_millis(50);
/// An export from a bucket is given this long to finish.
const MAX_BUCKET_READ_TIME: Duration = Duration::from_secs(6 * 3600);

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
    /// Changes made within `keep` stay undoable, undos redoable, and loads interrupted within it resumable.
    /// A change that a sync brought counts as made when it arrived.
    pub fn gc(&self, keep: Duration, on_wait: impl FnOnce()) -> Result<Collected> {
        let mut session = self.session(Access::Exclusive, on_wait)?;
        let mirrors = self.mirrors();
        self.follow_session(&session)?;
        let cutoff = Timestamp::now().checked_sub(keep).unwrap_or(Timestamp::MIN);
        let mut head = Head { collections: session.head.collections + 1, ..session.head.clone() };
        head.arrivals.forget_before(cutoff);
        let undo = UndoWindow::since(cutoff, mirrors, &head)?;
        head.undo_floor = undo.floor;
        let mut needed = Inventory::of(mirrors, &head).complete()?;
        session.swap(head)?;
        // Undone work is kept for its whole period, even once a later change or a sync has put it beyond redo.
        for contents in &undo.replaced {
            needed.add_remains(mirrors, contents);
        }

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
        let needed = Arc::new(needed.files);
        let freed = sweep(&session, &session.healthy(), &needed)?;
        mirrors.damage.update(|record| record.keep_only(&needed));
        if let Some(local) = self.local() {
            local.folder.remove_temporary_files();
        }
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
    /// What each recent commit replaced, even one that is below the floor.
    replaced: Vec<CommitContents>,
}

impl UndoWindow {
    /// Walks the log back to `cutoff`. The floor that an earlier gc left can only rise.
    fn since(cutoff: Timestamp, mirrors: &Mirrors, head: &Head) -> Result<Self> {
        let mut window = Self { floor: head.commit.number + 1, changes: 0, replaced: Vec::new() };
        let first_synced = head.arrivals.first_commit().unwrap_or(u64::MAX);
        // The next commit, going back, that a run of undos would stop at.
        let mut undo_target = Some(head.commit);
        for step in mirrors.history(head.commit) {
            let (id, commit) = step?;
            let is_recent = commit.log.time >= cutoff || id.number >= first_synced;
            if !is_recent {
                break;
            }
            window.replaced.push(mirrors.commit(commit.parent)?.contents);
            if id.number < head.undo_floor {
                continue;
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
