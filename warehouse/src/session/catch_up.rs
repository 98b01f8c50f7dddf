//! Copying to each mirror only the files that it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use super::Session;
use crate::format::file::{FileId, FileRole, folders};
use crate::mirrors::Mirrors;
use crate::mirrors::calls::{Calls, FILE_TIMEOUT, LONG_TIMEOUT};
use crate::mirrors::mirror::Mirror;
use crate::storage::Store;
use crate::{Error, MirrorProblem, Result};

/// The mirrors that need each file.
type Wanted = BTreeMap<FileId, Vec<Arc<Mirror>>>;

/// What to do with a file of which the source has no good copy.
#[derive(Clone, Copy)]
enum IfDamaged {
    /// Most tiles of a damaged segment can still be read, and a scrub may yet repair it from another mirror.
    CopyAnyway,
    /// The file stays missing, so the next copy tries again and warns again.
    Skip,
}

#[derive(Default)]
pub struct Copied {
    pub files: u64,
    pub bytes: u64,
    /// Files of which the source has no good copy.
    pub damaged: Vec<FileId>,
}

impl Session {
    /// Gives the `lagging` mirrors every file that the `holders` have, and replaces their copies of `distrusted` files.
    pub fn catch_up(
        &self,
        holders: &[Arc<Mirror>],
        lagging: &[Arc<Mirror>],
        distrusted: &BTreeSet<FileId>,
    ) -> Result<Copied> {
        let prepared = self.call(lagging, FILE_TIMEOUT, |store| store.prepare())?;
        if prepared.is_empty() {
            return Ok(Copied::default());
        }
        let files = files_on_any(holders)?;
        let mut wanted = self.missing_from(lagging, &files)?;
        for &file in distrusted.intersection(&files) {
            wanted.insert(file, lagging.to_vec());
        }
        let copied = self.copy(&self.mirrors, wanted, lagging, IfDamaged::CopyAnyway)?;
        if let Some(first) = copied.damaged.first() {
            self.warnings.lock().push(MirrorProblem::NoGoodCopy { files: copied.damaged.len(), example: first.name() });
        }
        Ok(copied)
    }

    /// Gives each healthy mirror those of `files` that it lacks and that `source` has a good copy of.
    pub fn copy_missing(&self, source: &Mirrors, files: &BTreeSet<FileId>) -> Result<Copied> {
        let targets = self.healthy();
        let wanted = self.missing_from(&targets, files)?;
        self.copy(source, wanted, &targets, IfDamaged::Skip)
    }

    /// The files that each healthy one of `targets` holds.
    pub fn list_files(&self, targets: &[Arc<Mirror>]) -> Result<Vec<(Arc<Mirror>, BTreeSet<FileId>)>> {
        self.call(targets, LONG_TIMEOUT, files_in)
    }

    fn missing_from(&self, targets: &[Arc<Mirror>], files: &BTreeSet<FileId>) -> Result<Wanted> {
        let mut wanted = Wanted::new();
        for (mirror, held) in self.list_files(targets)? {
            for &file in files.difference(&held) {
                wanted.entry(file).or_default().push(mirror.clone());
            }
        }
        Ok(wanted)
    }

    /// Copies files from `source`, and makes all that `targets` hold durable.
    fn copy(&self, source: &Mirrors, wanted: Wanted, targets: &[Arc<Mirror>], if_damaged: IfDamaged) -> Result<Copied> {
        let copied = Mutex::new(Copied::default());
        // Commits go last, because a mirror must hold a commit file only when it holds all that the commit names.
        let (commits, others): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(file, _)| file.role == FileRole::Commit);
        for batch in [others, commits] {
            self.mirrors.in_parallel(&batch, |(file, lacking)| {
                if lacking.iter().all(|mirror| self.failure_of(mirror.number).is_some()) {
                    return Ok(());
                }
                match fetch(source, *file, if_damaged, &copied)? {
                    Some(bytes) => self.put_on(lacking, *file, bytes),
                    None => Ok(()),
                }
            })?;
            self.flush()?;
            // Guards against a power cut that loses a file which a killed writer had left unsynced, and we saw listed.
            self.call(targets, FILE_TIMEOUT, |store| store.sync_all())?;
        }
        Ok(copied.into_inner())
    }
}

/// The bytes to copy for a file, if any. They, and any damage, are counted in `copied`.
fn fetch(source: &Mirrors, file: FileId, if_damaged: IfDamaged, copied: &Mutex<Copied>) -> Result<Option<Bytes>> {
    let bytes = match source.read(file) {
        Ok(bytes) => bytes,
        Err(error) => {
            // A source that is out of reach stops the copy. One whose file is surely damaged or gone does not.
            let Ok(longest) = source.longest_copy(file) else { return Err(error) };
            copied.lock().damaged.push(file);
            match (if_damaged, longest) {
                (IfDamaged::CopyAnyway, Some(bytes)) => bytes,
                _ => return Ok(None),
            }
        }
    };
    let mut copied = copied.lock();
    copied.files += 1;
    copied.bytes += bytes.len() as u64;
    Ok(Some(bytes))
}

/// It fails only if none of `mirrors` can be listed.
fn files_on_any(mirrors: &[Arc<Mirror>]) -> Result<BTreeSet<FileId>> {
    let mut files = BTreeSet::new();
    let mut causes = Vec::new();
    for listing in Calls::on_each(mirrors, files_in).gather(LONG_TIMEOUT) {
        match listing {
            Ok(mut listed) => files.append(&mut listed),
            Err(cause) => causes.push(cause),
        }
    }
    if causes.len() == mirrors.len() {
        return Err(Error::unreadable("its own list of files", &causes));
    }
    Ok(files)
}

fn files_in(store: &dyn Store) -> io::Result<BTreeSet<FileId>> {
    let mut files = Vec::new();
    for folder in folders() {
        files.extend(store.list(&folder)?.iter().filter_map(|name| FileId::from_name(name)));
    }
    Ok(files.into_iter().collect())
}
