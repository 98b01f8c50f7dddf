//! Repair is a file copy. It needs no lock, because a name only ever stands for one content.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use bytes::Bytes;

use super::Mirrors;
use super::calls::{Calls, FILE_TIMEOUT};
use super::mirror::Mirror;
use crate::Digest;
use crate::error::damaged;
use crate::format::file::{FileId, FileRole};
use crate::format::segment;
use crate::storage::if_found;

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

fn read_each(mirrors: &[Arc<Mirror>], file: FileId) -> Vec<io::Result<Bytes>> {
    Calls::on_each(mirrors, move |store| store.open(&file.name())?.read_all()).gather(FILE_TIMEOUT)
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
    pub fn repair(&self, file: FileId, replacement: Option<Bytes>) -> Repair {
        let mirrors = self.responsive();
        let copies = read_each(&mirrors, file);
        let readable: Vec<_> = copies.iter().flatten().cloned().collect();
        let Some(good) = replacement.or_else(|| recover(file, &readable)) else { return Repair::Lost };

        let mut targets = Vec::new();
        for (mirror, copy) in mirrors.into_iter().zip(copies) {
            let is_good = copy.is_ok_and(|copy| copy == good);
            if !is_good && mirror.is_current() && !mirror.is_slow() {
                targets.push(mirror);
            }
        }
        let calls = Calls::on_each(&targets, move |store| {
            store.put(&file.name(), &good)?;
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
        Repair::Attempted(rewrites)
    }

    /// How many copies this process has rewritten.
    pub fn repairs(&self) -> u64 {
        self.all().iter().map(|mirror| mirror.repairs()).sum()
    }

    /// Repairs a file that failed a read: through the queue if there is one, else now.
    pub(super) fn repair_soon(&self, file: FileId) {
        // A crash may rightly leave these on some mirrors only.
        if matches!(file.role, FileRole::Checkpoint | FileRole::Progress) {
            return;
        }
        if let Some(queue) = &mut *self.repair_queue.lock() {
            if queue.len() < MAX_QUEUED_REPAIRS {
                queue.insert(file);
            }
            return;
        }
        self.repair(file, None);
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
