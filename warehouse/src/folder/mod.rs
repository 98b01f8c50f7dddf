//! A warehouse in a folder: reading and writing its manifest, and finding its mirrors.

mod create;
mod free_space;
pub mod manifest;
mod placement;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::manifest::{MANIFEST_FILE, Manifest};
use crate::format::check_format;
use crate::format::file::FileRole;
use crate::format::head::Head;
use crate::mirrors::mirror::Mirror;
use crate::storage::directory::{MirrorDirectory, TEMPORARY_PREFIX, write_whole};
use crate::storage::disk::{Disk, Lock};
use crate::storage::{Files, Guard, HeadSlot};
use crate::{Digest, Error, Result};

/// Within the warehouse's folder, where watchers remember what they have dealt with. The warehouse does not read it.
pub const LEDGER_FOLDER: &str = "watched";
/// Within the warehouse's folder, where a server keeps the console's sign-ins, uploads and jobs.
pub const CONSOLE_FOLDER: &str = "console";
/// Within the warehouse's folder, where revocations of tokens wait for another writer to finish.
pub const REVOCATIONS_FOLDER: &str = "revoked";
/// Another process that holds the folder's lock is done within a few disk syncs.
const LOCK_RETRY: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct WarehouseFolder {
    pub disk: Arc<dyn Disk>,
    /// An absolute path.
    pub root: PathBuf,
}

impl WarehouseFolder {
    fn directory(&self, path: &Path) -> MirrorDirectory {
        MirrorDirectory { disk: self.disk.clone(), root: self.root.join(path), is_secondary: false }
    }

    fn manifest_path(&self) -> PathBuf {
        self.root.join(MANIFEST_FILE)
    }

    /// Locks the folder itself, and not its mirrors. `None` if another process holds it for longer than `timeout`.
    pub fn lock_within(&self, timeout: Duration) -> Result<Option<Guard>> {
        let started = Instant::now();
        loop {
            let lock = self.disk.try_lock(&self.root, Lock::Exclusive).map_err(Error::io(&self.root))?;
            if lock.is_some() || started.elapsed() >= timeout {
                return Ok(lock);
            }
            std::thread::sleep(LOCK_RETRY);
        }
    }

    /// Removes what killed writers have left beside the manifest. Whatever stays is removed next time.
    pub fn remove_temporary_files(&self) {
        for name in self.disk.list(&self.root).unwrap_or_default() {
            if name.to_string_lossy().starts_with(TEMPORARY_PREFIX) {
                let _ = self.disk.remove(&self.root.join(name));
            }
        }
    }

    pub fn mirrors(&self, manifest: &Manifest) -> Vec<Arc<Mirror>> {
        let mut mirrors = Vec::new();
        for (number, path) in (1..).zip(&manifest.mirrors) {
            let directory = MirrorDirectory { is_secondary: number > 1, ..self.directory(path) };
            mirrors.push(Mirror::new(number, directory.root.display().to_string(), Arc::new(directory)));
        }
        mirrors
    }

    /// The manifest as its file gives it, unless that is missing or damaged.
    pub fn stored_manifest(&self) -> Result<Option<Manifest>> {
        let path = self.manifest_path();
        let json = match self.disk.open(&path).and_then(|file| file.read_all()) {
            Ok(json) => json,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(cause) => return Err(Error::Io { path, cause }),
        };
        check_format(self.root.display(), &json)?;
        Ok(serde_json::from_slice(&json).ok())
    }

    /// The stored manifest. Without one, a warehouse is still known by the mirrors inside its folder.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        if let Some(manifest) = self.stored_manifest()? {
            return Ok(Some(manifest));
        }
        let mut manifest = Manifest::with_inner_mirrors();
        let Some(id) = self.id_in_use(&manifest.mirrors)? else { return Ok(None) };
        manifest.id = id;
        Ok(Some(manifest))
    }

    pub fn store_manifest(&self, manifest: &Manifest) -> Result<()> {
        let path = self.manifest_path();
        let mut json =
            serde_json::to_string_pretty(manifest).map_err(|cause| Error::malformed(path.display(), cause))?;
        json.push('\n');
        write_whole(&*self.disk, &path, json.as_bytes()).map_err(Error::io(&path))?;
        // Guards against a power cut that sends the next writer to a mirror's old place.
        self.disk.sync_folder(&self.root).map_err(Error::io(&self.root))
    }

    /// The id of the warehouse that these mirrors belong to, if they have ever taken a commit.
    fn id_in_use(&self, mirrors: &[PathBuf]) -> Result<Option<Digest>> {
        let mut heads = Vec::new();
        for path in mirrors {
            if let Ok(Some(stored)) = self.directory(path).read_head() {
                heads.extend(Head::decode(&path.display().to_string(), &stored.bytes)?);
            }
        }
        if let Some(head) = heads.iter().find(|head| head.commit.number > 0) {
            return Ok(Some(head.warehouse));
        }
        if mirrors.iter().any(|path| self.has_commit_files(path)) {
            // Every head is ruined, so none can contradict the id that we choose.
            return Ok(Some(Digest::default()));
        }
        Ok(None)
    }

    fn has_commit_files(&self, mirror: &Path) -> bool {
        self.directory(mirror).list(FileRole::Commit.folder()).is_ok_and(|names| !names.is_empty())
    }
}
