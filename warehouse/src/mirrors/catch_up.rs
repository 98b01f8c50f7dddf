//! Copying to each mirror only the files that it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Mirrors;
use super::calls::{Calls, LAST_RESORT};
use super::mirror::Mirror;
use super::repair::FILE_PATIENCE;
use super::session::Session;
use crate::format::file::{FileId, Role, folders};
use crate::storage::Store;
use crate::{Error, Result};

/// The mirrors that need each file.
pub type Wanted = BTreeMap<FileId, Vec<Arc<Mirror>>>;

/// What to do with a file of which the source has no good copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Damaged {
    /// Most tiles of a damaged segment can still be read, and a scrub may yet mend it from another mirror.
    Copy,
    /// The next copy then tries again, and says so again.
    Skip,
}

#[derive(Default)]
pub struct Copied {
    pub files: u64,
    pub bytes: u64,
    /// Files of which the source has no good copy.
    pub damaged: Vec<FileId>,
}

fn list_files(store: &dyn Store) -> io::Result<BTreeSet<FileId>> {
    let mut files = Vec::new();
    for folder in folders() {
        files.extend(store.list(&folder)?.iter().filter_map(|name| FileId::from_name(name)));
    }
    Ok(files.into_iter().collect())
}

impl Session {
    /// Gives the `lagging` mirrors every file that the `holders` have, and replaces their copies of `distrusted` files.
    pub fn catch_up(
        &self,
        holders: &[Arc<Mirror>],
        lagging: &[Arc<Mirror>],
        distrusted: &BTreeSet<FileId>,
    ) -> Result<Copied> {
        if self.call(lagging, FILE_PATIENCE, |store| store.prepare())?.is_empty() {
            return Ok(Copied::default());
        }
        let (listings, failures): (Vec<_>, Vec<_>) =
            Calls::on_each(holders, list_files).gather(LAST_RESORT).into_iter().partition(Result::is_ok);
        if listings.is_empty() {
            let causes: Vec<_> = failures.into_iter().filter_map(|failure| Some(failure.err()?.to_string())).collect();
            return Err(Error::Unreadable { file: "its own list of files".into(), causes: causes.join("; ") });
        }
        let files = listings.into_iter().flatten().flatten().collect();
        let mut wanted = self.lacking(lagging, &files)?;
        wanted.extend(distrusted.intersection(&files).map(|&file| (file, lagging.to_vec())));
        let copied = self.copy(&self.mirrors, wanted, lagging, Damaged::Copy)?;
        if let Some(file) = copied.damaged.first() {
            let (name, count) = (file.name(), copied.damaged.len());
            let warning = format!("{count} file(s), such as {name}, have no good copy within reach; run `terra scrub`");
            self.warnings.lock().push(warning);
        }
        Ok(copied)
    }

    pub fn holdings(&self, targets: &[Arc<Mirror>]) -> Result<Vec<(Arc<Mirror>, BTreeSet<FileId>)>> {
        self.call(targets, LAST_RESORT, list_files)
    }

    pub fn lacking(&self, targets: &[Arc<Mirror>], files: &BTreeSet<FileId>) -> Result<Wanted> {
        let mut wanted = Wanted::new();
        for (mirror, held) in self.holdings(targets)? {
            files.difference(&held).for_each(|&file| wanted.entry(file).or_default().push(mirror.clone()));
        }
        Ok(wanted)
    }

    /// Copies files from `source`, and makes all that `targets` hold durable.
    pub fn copy(&self, source: &Mirrors, wanted: Wanted, targets: &[Arc<Mirror>], damaged: Damaged) -> Result<Copied> {
        let copied = Mutex::new(Copied::default());
        // A mirror holds a commit file only when it holds all that the commit names.
        let (commits, others): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|(file, _)| file.role == Role::Commit);
        for batch in [others, commits] {
            self.mirrors.in_parallel(&batch, |(file, lacking)| {
                if lacking.iter().all(|mirror| self.fault_of(mirror.number).is_some()) {
                    return Ok(());
                }
                let bytes = match source.read(*file) {
                    Ok(bytes) => bytes,
                    Err(error) => {
                        let remains = source.remains(*file).map_err(|_| error)?;
                        copied.lock().damaged.push(*file);
                        let Some(bytes) = remains.filter(|_| damaged == Damaged::Copy) else { return Ok(()) };
                        bytes
                    }
                };
                let mut totals = copied.lock();
                (totals.files, totals.bytes) = (totals.files + 1, totals.bytes + bytes.len() as u64);
                drop(totals);
                self.put_on(lacking, *file, bytes)
            })?;
            self.flush()?;
            // Guards against a power cut that loses a file which a killed writer had left unsynced, and we saw listed.
            self.call(targets, FILE_PATIENCE, |store| folders().try_for_each(|folder| store.sync(&folder)))?;
        }
        Ok(copied.into_inner())
    }
}
