//! Repair is a file copy. It needs no lock, because a name only ever stands for one content.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::Mirrors;
use super::calls::Calls;
use super::mirror::Mirror;
use crate::Digest;
use crate::error::damaged;
use crate::format::file::{FileId, Role};
use crate::format::segment;
use crate::storage::{Store, if_found};

/// How much slower than the others a mirror may be at reading or writing a file.
pub const FILE_PATIENCE: Duration = Duration::from_secs(10);
/// More than this are left for the scrub to find.
const MAX_SUSPECTS: usize = 10_000;

/// What became of a file's bad copies.
#[derive(Default)]
pub struct Repair {
    /// No good copy could be found or made.
    pub lost: bool,
    pub rewritten: Vec<(Arc<Mirror>, io::Result<()>)>,
}

/// The original of a file, from copies that may all be damaged.
pub fn recover(file: FileId, copies: &[Bytes]) -> Option<Bytes> {
    let is_original = |bytes: &Bytes| Digest::of(bytes) == file.digest;
    if let Some(good) = copies.iter().find(|copy| is_original(copy)) {
        return Some(good.clone());
    }
    let mut sources = copies.to_vec();
    if let [a, b, c] = copies {
        let majority: Bytes = a.iter().zip(b).zip(c).map(|((a, b), c)| (a & b) | (a & c) | (b & c)).collect();
        if is_original(&majority) {
            return Some(majority);
        }
        sources.push(majority);
    }
    if file.role == Role::Segment { segment::reassemble(&sources).find(is_original) } else { None }
}

fn read_each(mirrors: &[Arc<Mirror>], file: FileId) -> Vec<io::Result<Bytes>> {
    Calls::on_each(mirrors, move |store| store.open(&file.name())?.read_all()).gather(FILE_PATIENCE)
}

impl Mirrors {
    /// Every copy that can be read, unchecked.
    pub fn copies(&self, file: FileId) -> Vec<Bytes> {
        read_each(&self.responsive(), file).into_iter().flatten().collect()
    }

    /// The longest copy of a file that has no good one, or `None` if the current mirrors are there but lack it.
    pub fn remains(&self, file: FileId) -> io::Result<Option<Bytes>> {
        if let Some(longest) = self.copies(file).into_iter().max_by_key(Bytes::len) {
            return Ok(Some(longest));
        }
        let current: Vec<_> = self.all().into_iter().filter(|mirror| mirror.is_current()).collect();
        let lacks = move |store: &dyn Store| match if_found(store.size(&file.name()))? {
            Some(_) => Err(damaged()),
            None => store.read_head().map(|_| None),
        };
        Calls::on_each(&current, lacks).gather(FILE_PATIENCE).into_iter().reduce(Result::and).unwrap_or(Ok(None))
    }

    /// Rewrites the bad copies on the current mirrors, from the others or else from `spare`.
    pub fn repair(&self, file: FileId, spare: Option<Bytes>) -> Repair {
        let mirrors = self.responsive();
        let copies = read_each(&mirrors, file);
        let readable: Vec<_> = copies.iter().flatten().cloned().collect();
        let Some(good) = spare.or_else(|| recover(file, &readable)) else {
            return Repair { lost: true, ..Repair::default() };
        };
        let bad: Vec<_> = mirrors
            .into_iter()
            .zip(copies)
            .filter(|(mirror, copy)| mirror.is_current() && !mirror.is_slow() && copy.as_ref().ok() != Some(&good))
            .map(|(mirror, _)| mirror)
            .collect();
        // The sync guards against a power cut that brings the bad copy back after we reported it repaired.
        let rewrite =
            Calls::on_each(&bad, move |store| store.put(&file.name(), &good).and_then(|()| store.sync(&file.folder())));
        let rewritten: Vec<_> = bad.into_iter().zip(rewrite.gather(FILE_PATIENCE)).collect();
        for (mirror, _) in rewritten.iter().filter(|(_, result)| result.is_ok()) {
            mirror.note_repair();
            tracing::warn!(mirror = mirror.number, file = file.name(), "repaired a damaged or missing copy");
        }
        Repair { lost: false, rewritten }
    }

    /// How many copies this process has rewritten.
    pub fn repairs(&self) -> u64 {
        self.all().iter().map(|mirror| mirror.repairs()).sum()
    }

    /// Repairs a file that failed a read: in the background if there is one, else now.
    pub(super) fn suspect(&self, file: FileId) {
        // A crash may rightly leave these on some mirrors only.
        if matches!(file.role, Role::Checkpoint | Role::Progress) {
            return;
        }
        if let Some(suspects) = &mut *self.suspects.lock() {
            if suspects.len() < MAX_SUSPECTS {
                suspects.insert(file);
            }
            return;
        }
        self.repair(file, None);
    }

    /// From now on, read repairs are (or are no longer) left for whoever calls [`Self::take_suspect`].
    pub fn defer_repairs(&self, defer: bool) {
        *self.suspects.lock() = defer.then(BTreeSet::new);
    }

    pub fn take_suspect(&self) -> Option<FileId> {
        self.suspects.lock().as_mut()?.pop_first()
    }
}
