//! Repair is a file copy. It needs no lock, because a name only ever stands for one content.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;

use super::Mirrors;
use super::calls::{Calls, FILE_TIMEOUT};
use super::damage_log::CopyState;
use super::inventory::Inventory;
use super::mirror::Mirror;
use crate::Digest;
use crate::error::damaged;
use crate::format::file::{FileId, FileRole};
use crate::format::head::Head;
use crate::format::segment;
use crate::storage::{Medium, if_found};

/// Any more are left for the scrub to find.
const MAX_QUEUED_REPAIRS: usize = 10_000;

/// What became of a file's bad copies.
pub enum Repair {
    /// No good copy could be found or made.
    Lost,
    /// One entry for each bad copy, so none if all were good.
    Attempted(Vec<Rewrite>),
}

pub struct Rewrite {
    pub mirror: Arc<Mirror>,
    pub result: io::Result<()>,
}

impl Repair {
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Lost)
    }

    pub fn rewrites(&self) -> &[Rewrite] {
        match self {
            Self::Lost => &[],
            Self::Attempted(rewrites) => rewrites,
        }
    }
}

/// The original of a file, from copies that may all be damaged.
///
/// If no copy is intact, three copies vote on each bit. If that fails too, a segment is written anew from the tiles
/// that are intact in any of them. A result counts only if it has the hash that the file is named by.
pub fn recover(file: FileId, copies: &[Bytes]) -> Option<Bytes> {
    let is_original = |bytes: &Bytes| Digest::of(bytes) == file.digest;
    if let Some(good) = copies.iter().find(|copy| is_original(copy)) {
        return Some(good.clone());
    }
    let mut damaged_copies = copies.to_vec();
    if let [a, b, c] = copies {
        let majority: Bytes = a.iter().zip(b).zip(c).map(|((a, b), c)| (a & b) | (a & c) | (b & c)).collect();
        if is_original(&majority) {
            return Some(majority);
        }
        damaged_copies.push(majority);
    }
    if file.role != FileRole::Segment {
        return None;
    }
    segment::reassemble(&damaged_copies).find(is_original)
}

/// Whether a failed read says something about the file, and not just about the way to it.
pub fn is_damage(mirror: &Mirror, cause: &io::Error) -> bool {
    match cause.kind() {
        ErrorKind::NotFound | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => true,
        ErrorKind::TimedOut => false,
        _ => mirror.store.medium() != Medium::Bucket,
    }
}

fn read_each(mirrors: &[Arc<Mirror>], file: FileId) -> Vec<io::Result<Bytes>> {
    Calls::on_each(mirrors, move |store| store.open(&file.name())?.read_all()).gather(FILE_TIMEOUT)
}

fn rewrite(targets: Vec<Arc<Mirror>>, file: FileId, original: Bytes) -> Vec<Rewrite> {
    let calls = Calls::on_each(&targets, move |store| {
        store.put(&file.name(), &original)?;
        // Guards against a power cut that brings the bad copy back after we reported it repaired.
        store.sync(&file.folder())
    });
    let mut rewrites = Vec::new();
    for (mirror, result) in targets.into_iter().zip(calls.gather(FILE_TIMEOUT)) {
        if result.is_ok() {
            mirror.count_repair();
            tracing::warn!(mirror = mirror.number, file = file.name(), "repaired a damaged or missing copy");
        }
        rewrites.push(Rewrite { mirror, result });
    }
    rewrites
}

impl Mirrors {
    /// Every copy that can be read, unchecked.
    pub fn copies(&self, file: FileId) -> Vec<Bytes> {
        read_each(&self.responsive(), file).into_iter().flatten().collect()
    }

    /// The longest copy of a file that has no good one. `None` if every current mirror surely lacks it, and an error if
    /// one of them may have a copy that cannot be read just now.
    pub fn longest_copy(&self, file: FileId) -> io::Result<Option<Bytes>> {
        if let Some(longest) = self.copies(file).into_iter().max_by_key(Bytes::len) {
            return Ok(Some(longest));
        }
        let confirmations = Calls::on_each(&self.current(), move |store| {
            if if_found(store.size(&file.name()))?.is_some() {
                return Err(damaged());
            }
            // This fails on a disk that has been unmounted, where every file only seems absent.
            store.read_head()
        });
        for confirmation in confirmations.gather(FILE_TIMEOUT) {
            confirmation?;
        }
        Ok(None)
    }

    /// Rewrites the bad copies on the current mirrors: with `replacement` if there is one, else from the other copies.
    /// What it finds goes in the damage log.
    pub fn repair(&self, file: FileId, replacement: Option<Bytes>) -> Repair {
        let mirrors = self.responsive();
        let copies = read_each(&mirrors, file);
        let readable: Vec<_> = copies.iter().flatten().cloned().collect();
        let original = replacement.or_else(|| recover(file, &readable));

        let mut findings = Vec::new();
        let mut bad = Vec::new();
        for (mirror, copy) in mirrors.into_iter().zip(copies) {
            match copy {
                Ok(copy) if original.as_ref() == Some(&copy) => findings.push((mirror, CopyState::Good)),
                Err(cause) if !is_damage(&mirror, &cause) => {}
                _ if mirror.is_current() && !mirror.is_slow() => bad.push(mirror),
                _ => {}
            }
        }
        let Some(original) = original else {
            // A mirror that is behind has not lost a file which it never had.
            if !readable.is_empty() || !self.may_be_behind.load(Ordering::Relaxed) {
                self.record(file, bad.into_iter().map(|mirror| (mirror, CopyState::Lost)).collect());
            }
            return Repair::Lost;
        };
        let rewrites = rewrite(bad, file, original);
        for Rewrite { mirror, result } in &rewrites {
            findings.push((mirror.clone(), if result.is_ok() { CopyState::Repaired } else { CopyState::Unrepaired }));
        }
        self.record(file, findings);
        Repair::Attempted(rewrites)
    }

    fn record(&self, file: FileId, mut findings: Vec<(Arc<Mirror>, CopyState)>) {
        // On a disk that has just been unmounted, every file only seems absent.
        findings.retain(|(mirror, state)| {
            matches!(state, CopyState::Good | CopyState::Repaired)
                || mirror.call(FILE_TIMEOUT, |store| store.read_head()).is_ok()
        });
        self.damage.update(|record| {
            for (mirror, state) in findings {
                record.note(file, mirror.number, state);
            }
        });
    }

    /// Tries again to repair the files in the damage log, and forgets those that `head` does not need.
    pub fn recheck_damage(&self, head: &Head) {
        if self.damage.read().bad_files().is_empty() {
            return;
        }
        if let Ok(needed) = Inventory::of(self, head).complete() {
            self.damage.update(|record| record.keep_only(&needed.files));
        }
        for file in self.damage.read().bad_files() {
            self.repair(file, None);
        }
    }

    /// How many copies this process has rewritten.
    pub fn repairs(&self) -> u64 {
        self.all().iter().map(|mirror| mirror.repairs()).sum()
    }

    /// Repairs a file that failed a read: through the queue if there is one, else now.
    pub(super) fn repair_soon(&self, file: FileId) {
        if let Some(queue) = &mut *self.repair_queue.lock() {
            if queue.len() < MAX_QUEUED_REPAIRS {
                queue.insert(file);
            }
            return;
        }
        self.repair(file, None);
    }

    /// Repairs a file that no mirror could give, or records its loss before the reader hears of it.
    pub(super) fn repair_unless_lost(&self, file: FileId) {
        let known = self.damage.read();
        if known.is_full() {
            self.repair_soon(file);
        } else if !known.lost_files().contains(&file) && self.repair(file, None).is_lost() {
            tracing::error!(file = file.name(), "no mirror has a good copy; scrub the warehouse");
        }
    }

    /// From now on, files that fail a read are left for whoever calls [`Self::next_queued_repair`].
    pub fn start_queueing_repairs(&self) {
        *self.repair_queue.lock() = Some(BTreeSet::new());
    }

    pub fn stop_queueing_repairs(&self) {
        *self.repair_queue.lock() = None;
    }

    pub fn next_queued_repair(&self) -> Option<FileId> {
        self.repair_queue.lock().as_mut()?.pop_first()
    }
}
