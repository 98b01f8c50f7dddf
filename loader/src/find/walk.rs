//! Lists the files under some folders, entering each folder once however many links lead to it.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::report::Rejected;

#[derive(Default)]
pub struct Walk {
    pub files: Vec<PathBuf>,
    /// Files and folders. They are not among the others, and not entered.
    pub hidden: Vec<PathBuf>,
    pub rejects: Vec<Rejected>,
    /// Links join at the back. So a folder that can be reached without one is listed under its real path.
    waiting: VecDeque<PathBuf>,
    /// By device and inode.
    entered: HashSet<(u64, u64)>,
}

impl Walk {
    pub fn of(folders: Vec<PathBuf>) -> Self {
        let mut walk = Self { waiting: folders.into(), ..Self::default() };
        while let Some(folder) = walk.waiting.pop_front() {
            walk.add_tree(&folder);
        }
        walk
    }

    fn add_tree(&mut self, root: &Path) {
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {
                    if !self.enter(&entry) {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) if is_hidden(entry.path()) => self.hidden.push(entry.into_path()),
                Ok(entry) if entry.file_type().is_symlink() => self.add_link(entry.into_path()),
                Ok(entry) if entry.file_type().is_file() => self.files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if let Some(cause) = error.into_io_error() {
                        self.reject(&path, cause);
                    }
                }
            }
        }
    }

    /// Whether the folder is to be listed.
    fn enter(&mut self, folder: &DirEntry) -> bool {
        if folder.depth() > 0 && is_hidden(folder.path()) {
            self.hidden.push(folder.path().to_owned());
            return false;
        }
        match folder.path().metadata() {
            Ok(metadata) => self.entered.insert((metadata.dev(), metadata.ino())),
            Err(cause) => {
                self.reject(folder.path(), cause);
                false
            }
        }
    }

    fn add_link(&mut self, link: PathBuf) {
        match link.metadata() {
            Ok(target) if target.is_dir() => self.waiting.push_back(link),
            Ok(target) if target.is_file() => self.files.push(link),
            Ok(_) => {}
            Err(cause) => self.reject(&link, cause),
        }
    }

    fn reject(&mut self, path: &Path, cause: io::Error) {
        self.rejects.push(Rejected::new(path, terra_reader::Error::from(cause)));
    }
}

/// Dot files, which include the `._name.tif` that macOS leaves beside each file.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn folders_that_link_to_each_other_are_listed_once_under_their_real_paths() {
        let root = tempfile::tempdir().unwrap();
        let folder = |number: usize| root.path().join(format!("delivery/{number}"));
        let mut expected = Vec::new();
        for number in 0..8 {
            fs::create_dir_all(folder(number)).unwrap();
            fs::write(folder(number).join("scene.tif"), "").unwrap();
            expected.push(folder(number).join("scene.tif"));
            for other in 0..8 {
                symlink(folder(other), folder(number).join(format!("link-{other}"))).unwrap();
            }
        }
        fs::create_dir(root.path().join("elsewhere")).unwrap();
        fs::write(root.path().join("elsewhere/far.tif"), "").unwrap();
        for number in [2, 5] {
            symlink(root.path().join("elsewhere"), folder(number).join("more")).unwrap();
        }
        expected.push(folder(2).join("more/far.tif"));
        symlink("nowhere", folder(0).join("broken.tif")).unwrap();

        let walk = Walk::of(vec![root.path().join("delivery"), folder(3)]);
        assert_eq!(walk.files, expected);
        assert!(matches!(&walk.rejects[..], [only] if only.path == folder(0).join("broken.tif")));
    }
}
