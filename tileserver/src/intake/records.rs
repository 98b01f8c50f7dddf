//! Small JSON files that a power cut leaves either as they were or as they were last written.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Id;

/// Uploads are private, also from the machine's other users.
const OWNER_ONLY: u32 = 0o700;

pub fn write(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let draft = path.with_extension("new");
    let mut file = File::create(&draft)?;
    file.write_all(&serde_json::to_vec(record)?)?;
    // Without this, a power cut could leave the name on an empty file.
    file.sync_data()?;
    fs::rename(&draft, path)?;
    sync_name(path)
}

pub fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    match fs::read(path) {
        Ok(json) => Ok(Some(serde_json::from_slice(&json)?)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// With any folders above it.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() || folder.as_os_str().is_empty() {
        return Ok(());
    }
    folder.parent().map_or(Ok(()), create_folder)?;
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(folder)?;
    sync_name(folder)
}

/// Keeps a power cut from losing a file's or folder's place in its parent.
pub fn sync_name(path: &Path) -> io::Result<()> {
    File::open(std::path::absolute(path)?.with_file_name("."))?.sync_all()
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Its record goes first. So a crash cannot bring back a part of it, and the next start removes what is left.
pub fn remove_folder(folder: &Path, record_name: &str) {
    if let Err(cause) = remove_file(&folder.join(record_name)).and_then(|()| fs::remove_dir_all(folder)) {
        tracing::warn!(%cause, folder = %folder.display(), "cannot remove a folder");
    }
}

/// The folders within `parent` that are named by an id, each with its record. One that has no record was half made or
/// half removed, and is cleared. One whose record is damaged is left alone.
pub fn read_each<T: DeserializeOwned>(parent: &Path, record_name: &str) -> io::Result<Vec<(Id, PathBuf, T)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(parent)? {
        let folder = entry?.path();
        let Some(id) = id_of(&folder) else { continue };
        match read(&folder.join(record_name)) {
            Ok(Some(record)) => found.push((id, folder, record)),
            Ok(None) => remove_folder(&folder, record_name),
            Err(cause) => tracing::warn!(%cause, folder = %folder.display(), "cannot read a record"),
        }
    }
    Ok(found)
}

/// The id that a file or folder is named by, before any extension.
pub fn id_of(path: &Path) -> Option<Id> {
    path.file_stem()?.to_str()?.parse().ok()
}
