//! A bounded folder of files from buckets, which several processes may share.
//!
//! Files are checked on the way in and on every read, so nothing here is synced, and any of it may be deleted.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::Content;
use super::directory::TEMPORARY_PREFIX;
use super::disk::{Disk, RealDisk};
use crate::format::file::Role;
use crate::{Error, Result};

const DEFAULT_LIMIT: ByteSize = ByteSize::gb(10);

pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// What this process may add before it looks again at how full the folder is.
    allowance: Mutex<u64>,
}

impl Cache {
    pub fn open(settings: &BTreeMap<String, String>) -> Result<Self> {
        let under = |name: &str, path: &str| settings.get(name).map(|base| Path::new(base).join(path));
        // The last step is always ours, because everything in it may be deleted.
        let folder = under("TERRA_S3_CACHE", "terra-s3")
            .or_else(|| under("XDG_CACHE_HOME", "terra/s3"))
            .or_else(|| under("HOME", ".cache/terra/s3"))
            .ok_or(Error::Invalid { text: String::new(), expected: "a cache folder; name one in TERRA_S3_CACHE" })?;
        let limit = settings.get("TERRA_S3_CACHE_SIZE").map_or(Ok(DEFAULT_LIMIT), |text| {
            text.parse().map_err(|_| Error::Invalid {
                text: text.clone(),
                expected: "a size for TERRA_S3_CACHE_SIZE, as in 50GB",
            })
        })?;
        // Private themes pass through here.
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(Error::io(&folder))?;
        Ok(Self { folder, limit: limit.as_u64(), allowance: Mutex::new(0) })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name.replace('/', "-"))
    }

    pub fn get(&self, name: &str) -> Option<Arc<dyn Content>> {
        let path = self.path(name);
        // The time of last use decides what goes first.
        let _ = File::open(&path).ok()?.set_modified(SystemTime::now());
        RealDisk.open(&path).ok()
    }

    pub fn remove(&self, name: &str) -> bool {
        fs::remove_file(self.path(name)).is_ok()
    }

    /// `None` if the file cannot be kept, as on a full disk.
    pub fn insert(&self, name: &str, bytes: &[u8]) -> Option<Arc<dyn Content>> {
        let temporary = self.folder.join(format!("{TEMPORARY_PREFIX}{:016x}", fastrand::u64(..)));
        let kept = self.make_room(bytes.len() as u64).and_then(|()| fs::write(&temporary, bytes)).and_then(|()| {
            fs::rename(&temporary, self.path(name))?;
            RealDisk.open(&self.path(name))
        });
        kept.inspect_err(|error| {
            tracing::warn!("cannot keep {name} in {}: {error}", self.folder.display());
            let _ = fs::remove_file(&temporary);
        })
        .ok()
    }

    /// Other processes add files too, so the folder is measured again after each tenth of its limit.
    fn make_room(&self, wanted: u64) -> io::Result<()> {
        let mut allowance = self.allowance.lock();
        if let Some(rest) = allowance.checked_sub(wanted) {
            *allowance = rest;
            return Ok(());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            // An attachment is opened by its path for as long as a server runs, so it goes last.
            let is_attachment = entry.file_name().to_string_lossy().starts_with(Role::Attachment.folder());
            files.extend(
                entry.metadata().and_then(|facts| Ok((is_attachment, facts.modified()?, facts.len(), entry.path()))),
            );
        }
        files.sort_unstable();
        let mut used: u64 = files.iter().map(|file| file.2).sum();
        *allowance = self.limit / 10;
        for (_, _, size, path) in files {
            if used + wanted + *allowance <= self.limit {
                break;
            }
            super::if_found(fs::remove_file(path))?;
            used -= size;
        }
        Ok(())
    }
}
