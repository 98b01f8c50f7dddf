//! A mirror in a directory. A blank directory may be an unmounted disk, so only `prepare` writes to one.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::disk::{Disk, Draft, Lock};
use super::{Content, Files, Guard, HeadSlot, Medium, Record, Space, Store, Turn, if_found};
use crate::format::file::{Role, folders};

pub const TEMPORARY_PREFIX: &str = ".tmp-";
const HEAD: &str = "head";
const LOCK: &str = "lock";
/// A file that is given up when the disk is too full for a new head, so that gc can still run.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 64 << 10;

pub struct Directory {
    pub disk: Arc<dyn Disk>,
    pub root: PathBuf,
    /// Readers ask another mirror first, so its copies would only push useful files out of the page cache.
    pub is_spare: bool,
}

/// Replaces `path` in one step. The new name is durable only once its folder has been synced.
pub fn write_whole(disk: &dyn Disk, path: &Path, bytes: &[u8]) -> io::Result<Box<dyn Draft>> {
    let temporary = path.with_file_name(format!("{TEMPORARY_PREFIX}{:016x}", fastrand::u64(..)));
    let mut draft = disk.create(&temporary)?;
    // The sync guards against a power cut that keeps the new name but not the bytes.
    let written = draft.write_all(bytes).and_then(|()| draft.sync()).and_then(|()| disk.rename(&temporary, path));
    if written.is_err() {
        // Whatever is left is gc's to remove.
        let _ = disk.remove(&temporary);
    }
    written.map(|()| draft)
}

/// Makes a folder, and those above it, so that a power cut cannot take them back.
pub fn create_folders(disk: &dyn Disk, path: &Path) -> io::Result<()> {
    let Some(parent) = path.parent() else { return Ok(()) };
    if if_found(disk.size(parent))?.is_none() {
        create_folders(disk, parent)?;
    }
    disk.create_folder(path)?;
    match disk.sync_folder(parent) {
        // A folder that we may not read is not one that we made.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        synced => synced,
    }
}

impl Directory {
    fn require_mirror(&self) -> io::Result<()> {
        let found = |name| self.disk.size(&self.root.join(name));
        found(HEAD).or_else(|_| found(Role::Commit.folder())).map(drop)
    }
}

impl Files for Directory {
    fn put(&self, name: &str, bytes: &Bytes) -> io::Result<()> {
        let write = || {
            let written = write_whole(&*self.disk, &self.root.join(name), bytes)?;
            if self.is_spare {
                written.uncache();
            }
            Ok(())
        };
        if !name.contains('/') {
            self.require_mirror()?;
        }
        if if_found(write())?.is_none() {
            // Some ways of copying a warehouse drop its empty folders.
            self.require_mirror()?;
            self.prepare()?;
            write()?;
        }
        Ok(())
    }

    fn sync(&self, folder: &str) -> io::Result<()> {
        self.disk.sync_folder(&self.root.join(folder))
    }

    fn open(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        self.disk.open(&self.root.join(name))
    }

    fn size(&self, name: &str) -> io::Result<u64> {
        self.disk.size(&self.root.join(name))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let Some(names) = if_found(self.disk.list(&self.root.join(folder)))? else {
            return self.require_mirror().map(|()| Vec::new());
        };
        Ok(names.into_iter().map(|name| Path::new(folder).join(name).to_string_lossy().into_owned()).collect())
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        self.disk.remove(&self.root.join(name))
    }
}

impl HeadSlot for Directory {
    fn read_head(&self) -> io::Result<Option<Record>> {
        match if_found(self.open(HEAD))? {
            Some(file) => Ok(Some(Record { bytes: file.read_all()?.into(), tag: String::new() })),
            None => self.require_mirror().map(|()| None),
        }
    }

    fn swap_head(&self, expected: Option<&Record>, bytes: Vec<u8>) -> io::Result<Option<Record>> {
        if self.read_head()?.as_ref() != expected {
            return Ok(None);
        }
        let write = || write_whole(&*self.disk, &self.root.join(HEAD), &bytes);
        write().or_else(|error| match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded if self.delete(RESERVE).is_ok() => write(),
            _ => Err(error),
        })?;
        // Guards against a power cut that brings the old head back after the change was acknowledged.
        self.disk.sync_folder(&self.root)?;
        Ok(Some(Record { bytes, tag: String::new() }))
    }

    fn try_lock(&self, _turn: Turn) -> io::Result<Option<Guard>> {
        self.require_mirror()?;
        self.disk.try_lock(&self.root.join(LOCK), Lock::Writer)
    }
}

impl Store for Directory {
    fn prepare(&self) -> io::Result<()> {
        create_folders(&*self.disk, &self.root)?;
        // This folder marks a mirror. It is synced first, so that a power cut cannot leave a part without the mark.
        self.disk.create_folder(&self.root.join(Role::Commit.folder()))?;
        self.sync("")?;
        for folder in std::iter::once(Role::Segment.folder().to_owned()).chain(folders()) {
            self.disk.create_folder(&self.root.join(folder))?;
        }
        // Guards against a power cut that loses a folder, and with it files that were themselves synced.
        self.sync(Role::Segment.folder())?;
        self.sync("")?;
        if let Ok(mut reserve) = self.disk.create(&self.root.join(RESERVE)) {
            // A mirror works without its reserve, and a short one is better than none.
            let _ = reserve.write_all(&[0xff; RESERVE_BYTES]);
        }
        Ok(())
    }

    fn pin(&self, name: &str) -> io::Result<Option<Guard>> {
        loop {
            // Only `is_pinned` can be in the way, and it lets go at once.
            if let Some(guard) = self.disk.try_lock(&self.root.join(name), Lock::Shared)? {
                return Ok(Some(guard));
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    fn is_pinned(&self, name: &str) -> io::Result<bool> {
        Ok(self.disk.try_lock(&self.root.join(name), Lock::Exclusive)?.is_none())
    }

    fn space(&self) -> io::Result<Option<Space>> {
        self.disk.space(&self.root).map(Some)
    }

    fn medium(&self) -> Medium {
        self.disk.medium()
    }
}
