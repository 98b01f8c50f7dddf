//! Sorts the files under some paths into scenes, their sidecars, rejects and the rest. It goes by names alone, apart
//! from listing zips and telling a GeoPackage of tiles from one of vectors.

mod file_types;
mod sidecars;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use terra_reader::{Scratch, Source};

use self::file_types::FileType;
pub use self::file_types::Found;
use self::sidecars::Folders;
pub use self::sidecars::Sidecars;
use self::walk::{Walk, is_hidden};
use crate::report::{Error, Rejected, Skipped};

/// What was found under the paths that a person gave.
#[derive(Debug)]
pub struct Delivery {
    pub(crate) paths: Vec<PathBuf>,
    /// In order of path, each once.
    pub(crate) files: Vec<SceneFile>,
    pub(crate) rejects: Vec<Rejected>,
    pub(crate) skipped: Vec<Skipped>,
}

impl Delivery {
    /// The files, zips and folders that were named, as they stand at the start of its files' paths.
    pub(crate) fn real_paths(&self) -> BTreeSet<PathBuf> {
        let real_path = |path: &PathBuf| if path.is_dir() { path.canonicalize().ok() } else { in_real_folder(path) };
        self.paths.iter().filter_map(real_path).collect()
    }
}

/// A file that looks like a scene.
#[derive(Clone, Debug)]
pub struct SceneFile {
    pub source: Source,
    pub found: Found,
    /// Another picture beside it has the same stem.
    pub has_twin: bool,
    pub sidecars: Sidecars,
}

/// Fails if there is nothing to load or to reject, so that no warehouse need be made for it.
pub fn find(paths: &[PathBuf], scratch: &Scratch) -> Result<Delivery, Error> {
    let mut listing = Listing::of(paths);
    let mut folders = Folders::default();
    listing.open_zips(&mut folders);

    let Listing { files: listed, mut rejects } = listing;
    let mut files = Vec::new();
    let mut skipped = Vec::new();
    for (source, found) in listed {
        match FileType::of(&source, found, scratch) {
            FileType::Picture => {
                let siblings = folders.siblings(source.path());
                let has_twin = siblings.has_twin();
                match siblings.sidecars() {
                    Ok(sidecars) => files.push(SceneFile { source, found, has_twin, sidecars }),
                    Err(cause) => rejects.push(Rejected::new(source.path(), cause)),
                }
            }
            FileType::Unreadable(cause) => rejects.push(Rejected::new(source.path(), cause)),
            FileType::Skipped(reason) => skipped.push(Skipped::new(source.path(), reason)),
            FileType::Other => {}
        }
    }

    let is_mistyped = |reject: &Rejected| paths.contains(&reject.path) && !reject.path.exists();
    if files.is_empty() && rejects.iter().all(is_mistyped) {
        return Err(match rejects.pop() {
            Some(Rejected { path, cause }) => Error::File { path, cause },
            None => Error::NoImagery { paths: paths.to_vec(), skipped },
        });
    }
    Ok(Delivery { paths: paths.to_vec(), files, rejects, skipped })
}

/// Every file under the given paths.
#[derive(Default)]
struct Listing {
    files: BTreeMap<Source, Found>,
    rejects: Vec<Rejected>,
}

impl Listing {
    fn of(paths: &[PathBuf]) -> Self {
        let mut listing = Self::default();
        let mut folders = Vec::new();
        for path in paths {
            match path.canonicalize() {
                Ok(folder) if folder.is_dir() => folders.push(folder),
                Ok(target) => {
                    let path = in_real_folder(path).unwrap_or(target);
                    listing.files.insert(Source::File(path), Found::ByName);
                }
                Err(cause) => listing.rejects.push(Rejected::new(path, terra_reader::Error::from(cause))),
            }
        }

        let walk = Walk::of(folders);
        listing.rejects.extend(walk.rejects);
        for path in walk.files {
            listing.files.entry(Source::File(path)).or_insert(Found::InFolder);
        }
        listing
    }

    /// Puts each zip's members in its place, and tells `folders` of them.
    fn open_zips(&mut self, folders: &mut Folders) {
        let zips: Vec<Source> = self.files.keys().filter(|file| terra_reader::is_zip(file.path())).cloned().collect();
        for zip in zips {
            self.files.remove(&zip);
            let members = match terra_reader::zip_members(zip.path()) {
                Ok(members) => members,
                Err(cause) => {
                    self.rejects.push(Rejected::new(zip.path(), cause));
                    continue;
                }
            };
            for member in members {
                folders.add(member.clone());
                if !is_hidden(member.path()) {
                    self.files.insert(member, Found::InFolder);
                }
            }
        }
    }
}

/// The path with its folder resolved but not its name: a link to a file keeps the folder that has its sidecars.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}
