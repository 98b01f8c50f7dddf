//! The folders of source files, on disk and as the model knows them.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use super::source::{Source, with_sidecars};
use crate::harness::Terra;

/// It holds all the folders.
pub const PARENT: &str = "in";
/// When the first file was modified. Each later one is a second newer.
const FIRST_MODIFIED: Duration = Duration::from_secs(1_700_000_000);

#[derive(Clone, Copy, Debug)]
pub struct SourceFile {
    pub source: Source,
    /// In seconds after [`FIRST_MODIFIED`].
    pub modified: u64,
}

#[derive(Default)]
pub struct Inbox {
    pub files: BTreeMap<String, SourceFile>,
    /// What was deleted or overwritten, with the path that it had.
    pub trash: Vec<(String, SourceFile)>,
}

impl Inbox {
    /// The files that a load of this file or folder finds, in order of path.
    pub fn under<'a>(&'a self, target: &'a str) -> impl Iterator<Item = (&'a str, SourceFile)> {
        self.files.iter().filter(move |(path, _)| is_under(path, target)).map(|(path, file)| (path.as_str(), *file))
    }

    /// If only the sidecars change, the picture is not touched.
    pub fn write(&mut self, terra: &Terra, path: &str, file: SourceFile) {
        let before = self.files.insert(path.to_owned(), file);
        if before.is_none_or(|before| before.source.content != file.source.content || before.modified != file.modified)
        {
            let modified = SystemTime::UNIX_EPOCH + FIRST_MODIFIED + Duration::from_secs(file.modified);
            file.source.write_picture(&terra.path(path), "").set_modified(modified).unwrap();
        }
        file.source.write_sidecars(&terra.path(path));
        self.trash.extend(before.map(|before| (path.to_owned(), before)));
    }

    pub fn rename(&mut self, terra: &Terra, from: &str, to: &str) {
        let file = self.files.remove(from).unwrap();
        self.files.insert(to.to_owned(), file);
        for (from, to) in with_sidecars(&terra.path(from)).into_iter().zip(with_sidecars(&terra.path(to))) {
            if from.exists() {
                fs::rename(from, to).unwrap();
            }
        }
    }

    pub fn delete(&mut self, terra: &Terra, path: &str) {
        self.trash.extend(self.files.remove_entry(path));
        for path in with_sidecars(&terra.path(path)).into_iter().filter(|path| path.exists()) {
            fs::remove_file(path).unwrap();
        }
    }
}

pub fn is_under(path: &str, target: &str) -> bool {
    std::path::Path::new(path).starts_with(target)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').unwrap().1
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').unwrap().0
}

/// The year that one of the path's folders is named for.
pub fn year_of(path: &str) -> Option<u16> {
    path.split('/').find_map(|part| part.parse().ok())
}
