//! The temporary folder that holds all that one change gives to GDAL and gets from it.
//!
//! GDAL needs files with names, and those outlive a process that is killed. So the folder is locked while it is in use,
//! and the next change that makes one removes any that are not.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use crate::{Error, Result};

const PREFIX: &str = "terra-gdal-";
/// It is made once the folder is locked, so that a folder which is about to be locked is not taken for abandoned.
const MARKER: &str = "was-locked";
const OWNER_ONLY: u32 = 0o700;

pub struct Workspace {
    folder: TempDir,
    _lock: File,
}

impl Workspace {
    pub fn new(scratch_folder: &Path) -> Result<Self> {
        remove_abandoned(scratch_folder);
        Self::make(scratch_folder).map_err(Error::scratch)
    }

    fn make(scratch_folder: &Path) -> io::Result<Self> {
        let permissions = fs::Permissions::from_mode(OWNER_ONLY);
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(permissions).tempdir_in(scratch_folder)?;
        let lock = File::open(folder.path())?;
        // Where folders cannot be locked, as on NFS, none is ever taken for abandoned.
        if lock.lock().is_ok() {
            File::create(folder.path().join(MARKER))?;
        }
        Ok(Self { folder, _lock: lock })
    }

    /// It is removed when it is dropped.
    pub fn new_folder(&self) -> Result<TempDir> {
        tempfile::tempdir_in(self.folder.path()).map_err(Error::scratch)
    }

    /// `None` if there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        let disk = rustix::fs::statvfs(self.folder.path()).ok()?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }
}

/// Whatever cannot be removed, such as another user's, is left.
fn remove_abandoned(scratch_folder: &Path) {
    for entry in scratch_folder.read_dir().into_iter().flatten().flatten() {
        let folder = entry.path();
        let is_workspace = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|file_type| file_type.is_dir())
            && folder.join(MARKER).exists();
        if is_workspace && File::open(&folder).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(&folder);
        }
    }
}
