//! Where a mirror may be put: in a folder of its own that holds nothing else.

use std::path::{Component, Path, PathBuf};

use super::WarehouseFolder;
use super::manifest::Manifest;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::{HeadSlot, if_found};
use crate::{Error, FolderUse, Result};

impl WarehouseFolder {
    /// Points the manifest's mirror `number` at a place that the user has named.
    pub fn place_mirror(&self, manifest: &mut Manifest, number: usize, path: &Path) -> Result<()> {
        let path = resolve(&std::path::absolute(path).map_err(Error::io(path))?);
        let stored = path.strip_prefix(resolve(&self.root)).unwrap_or(&path);
        manifest.mirrors[number - 1] = stored.to_owned();
        Ok(())
    }

    /// Fails if one mirror is, or holds, another or the warehouse's folder.
    pub fn require_separate_mirrors(&self, manifest: &Manifest) -> Result<()> {
        let root = resolve(&self.root);
        let paths = manifest.mirrors.each_ref().map(|path| resolve(&self.root.join(path)));
        for path in &paths {
            let mirrors_within = paths.iter().filter(|other| other.starts_with(path)).count();
            if root.starts_with(path) || mirrors_within > 1 {
                let expected = "a folder of its own: a mirror cannot be or hold another mirror, or the warehouse";
                return Err(Error::invalid(path.display(), expected));
            }
        }
        Ok(())
    }

    /// Fails unless the place of mirror `number` is blank, a mirror, or what is left of one.
    pub fn require_blank_or_mirror(&self, manifest: &Manifest, number: usize, intended: FolderUse) -> Result<()> {
        let directory = self.directory(&manifest.mirrors[number - 1]);
        if directory.read_head().is_ok() {
            return Ok(());
        }
        self.require_vacant(&directory.root, intended, |name| directory.is_own(&name.to_string_lossy()))
    }

    /// Fails if `path` holds anything but litter and the names that pass `is_allowed`.
    pub(super) fn require_vacant(
        &self,
        path: &Path,
        intended: FolderUse,
        is_allowed: impl Fn(&Path) -> bool,
    ) -> Result<()> {
        let mut names = if_found(self.disk.list(path)).map_err(Error::io(path))?.unwrap_or_default();
        names.sort();
        for name in names {
            if !is_litter(&name.to_string_lossy()) && !is_allowed(name.as_ref()) {
                return Err(Error::Occupied { path: path.to_owned(), example: name.display().to_string(), intended });
            }
        }
        Ok(())
    }
}

/// What file systems and desktops leave in a folder that is otherwise empty.
fn is_litter(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) || ["lost+found", ".DS_Store"].contains(&name)
}

/// An absolute path with its links and dots resolved, as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let Ok(canonical) = resolved.canonicalize() {
            resolved = canonical;
        }
    }
    resolved
}
