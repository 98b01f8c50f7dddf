//! Finds the files that go with a picture, in any letter case.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use terra_reader::{Format, Source};

use super::file_types::lower_case;
use crate::scene::SidecarStamps;

#[derive(Clone, Debug, Default)]
pub struct Sidecars {
    pub world_file: Option<Source>,
    pub prj: Option<Source>,
    pub aux_xml: Option<Source>,
    pub mask: Option<Source>,
}

impl Sidecars {
    fn all(&self) -> [Option<&Source>; 4] {
        let Self { world_file, prj, aux_xml, mask } = self;
        [world_file, prj, aux_xml, mask].map(Option::as_ref)
    }

    pub fn is_empty(&self) -> bool {
        self.all().iter().all(Option::is_none)
    }

    pub fn stamps(&self) -> SidecarStamps {
        let stamp = |sidecar: Option<&Source>| Some(sidecar?.version().ok()?.stamp);
        SidecarStamps(self.all().map(|sidecar| stamp(sidecar).unwrap_or(0)))
    }
}

/// The files of a folder, by their names in lower case.
type Folder = HashMap<String, Source>;

/// Each folder is listed once, however many pictures it holds.
#[derive(Default)]
pub struct Folders(HashMap<PathBuf, Folder>);

impl Folders {
    pub fn add(&mut self, file: Source) {
        let folder = self.0.entry(parent(file.path()).to_owned()).or_default();
        folder.insert(lower_case(file.path().file_name()), file);
    }

    pub fn siblings(&mut self, picture: &Path) -> Siblings<'_> {
        let folder = parent(picture);
        if !self.0.contains_key(folder) {
            // A folder that cannot be listed has no sidecars to offer.
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                self.add(Source::File(entry.path()));
            }
        }
        Siblings {
            folder: self.0.get(folder),
            stem: lower_case(picture.file_stem()),
            extension: lower_case(picture.extension()),
        }
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The files beside one picture.
pub struct Siblings<'a> {
    folder: Option<&'a Folder>,
    stem: String,
    extension: String,
}

impl Siblings<'_> {
    /// Whether another picture has the same stem.
    pub fn has_twin(&self) -> bool {
        Format::EXTENSIONS.iter().any(|other| *other != self.extension && self.with_suffix(other).is_some())
    }

    pub fn sidecars(&self) -> Sidecars {
        let extension = &self.extension;
        let first_and_last: String = extension.chars().take(1).chain(extension.chars().last()).collect();
        let world_suffixes =
            [format!("{first_and_last}w"), format!("{extension}w"), "wld".to_owned(), format!("{extension}.wld")];
        Sidecars {
            world_file: world_suffixes.iter().find_map(|suffix| self.with_suffix(suffix)),
            prj: self.with_suffix("prj").or_else(|| self.with_suffix(&format!("{extension}.prj"))),
            aux_xml: self.with_suffix(&format!("{extension}.aux.xml")),
            mask: self.with_suffix(&format!("{extension}.msk")),
        }
    }

    fn with_suffix(&self, suffix: &str) -> Option<Source> {
        self.folder?.get(&format!("{}.{suffix}", self.stem)).cloned()
    }
}
