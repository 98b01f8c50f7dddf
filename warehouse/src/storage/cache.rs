//! A bounded folder of files from buckets, which several processes may share.
//!
//! Files are checked on the way in and on every read, so nothing here is synced, and any of it may be deleted.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, DirEntry, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bytesize::ByteSize;
use parking_lot::Mutex;

use super::directory::temporary_name;
use super::disk::{Disk, RealDisk};
use super::{Content, if_found};
use crate::format::file::FileRole;
use crate::{Error, Result};

const DEFAULT_LIMIT: ByteSize = ByteSize::gb(10);
/// Other processes add files too, so the folder is measured again this many times for each limit's worth that we add.
const MEASUREMENTS_PER_FILL: u64 = 10;
/// Private themes pass through the cache, so only its owner may look inside.
const FOLDER_MODE: u32 = 0o700;

/// The variables that can place the cache, in order of preference, and the path below each.
/// That path is never empty, because everything in the cache's folder may be deleted.
const FOLDER_SETTINGS: [(&str, &str); 3] =
    [("TERRA_S3_CACHE", "terra-s3"), ("XDG_CACHE_HOME", "terra/s3"), ("HOME", ".cache/terra/s3")];

pub struct BucketCache {
    folder: PathBuf,
    limit_bytes: u64,
    /// What this process may add before it looks again at how full the folder is.
    allowance_bytes: Mutex<u64>,
}

/// These sort in the order in which they are evicted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CachedFile {
    /// An attachment is opened by its path for as long as a server runs, so it goes last.
    is_attachment: bool,
    last_used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl CachedFile {
    fn of(entry: &DirEntry) -> io::Result<Self> {
        let metadata = entry.metadata()?;
        Ok(Self {
            is_attachment: entry.file_name().to_string_lossy().starts_with(FileRole::Attachment.folder()),
            last_used: metadata.modified()?,
            size: metadata.len(),
            path: entry.path(),
        })
    }
}

impl BucketCache {
    pub fn open(settings: &BTreeMap<String, String>) -> Result<Self> {
        let folder = FOLDER_SETTINGS.iter().find_map(|&(name, below)| Some(Path::new(settings.get(name)?).join(below)));
        let folder = folder.ok_or_else(|| Error::invalid("", "a cache folder; name one in TERRA_S3_CACHE"))?;
        let limit = match settings.get("TERRA_S3_CACHE_SIZE") {
            Some(text) => {
                text.parse().map_err(|_| Error::invalid(text, "a size for TERRA_S3_CACHE_SIZE, as in 50GB"))?
            }
            None => DEFAULT_LIMIT,
        };
        let cache = Self { folder, limit_bytes: limit.as_u64(), allowance_bytes: Mutex::new(0) };
        cache.create_folder().map_err(Error::io(&cache.folder))?;
        Ok(cache)
    }

    fn create_folder(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(&self.folder)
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
        let temporary = self.folder.join(temporary_name());
        let write_and_open = || {
            self.make_room(bytes.len() as u64)?;
            fs::write(&temporary, bytes)?;
            fs::rename(&temporary, self.path(name))?;
            RealDisk.open(&self.path(name))
        };
        match write_and_open() {
            Ok(file) => Some(file),
            Err(error) => {
                tracing::warn!("cannot keep {name} in {}: {error}", self.folder.display());
                let _ = fs::remove_file(&temporary);
                None
            }
        }
    }

    /// Once the allowance is used up, evicts files until there is room for this one and for a new allowance.
    fn make_room(&self, wanted_bytes: u64) -> io::Result<()> {
        let mut allowance = self.allowance_bytes.lock();
        if wanted_bytes <= *allowance {
            *allowance -= wanted_bytes;
            return Ok(());
        }
        self.create_folder()?;
        // Another process may delete any of them meanwhile.
        let entries = fs::read_dir(&self.folder)?.flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| CachedFile::of(&entry).ok()).collect();
        files.sort_unstable();
        let mut used: u64 = files.iter().map(|file| file.size).sum();
        *allowance = self.limit_bytes / MEASUREMENTS_PER_FILL;
        for file in files {
            if used + wanted_bytes + *allowance <= self.limit_bytes {
                break;
            }
            if_found(fs::remove_file(file.path))?;
            used -= file.size;
        }
        Ok(())
    }
}
