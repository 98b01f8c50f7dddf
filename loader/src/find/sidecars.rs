//! Finds the files that go with a picture.
//!
//! A sidecar's name is a **base**, which is the picture's stem or its whole name, and then a suffix such as `.tfw`. The
//! suffix may be in any letter case. So may the base, if no sidecar has the exact one and no other picture could be
//! meant. Names are compared as bytes, because they need not be UTF-8.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use terra_reader::{Format, Source};

use super::file_types::lower_case;
use crate::report::Rejection;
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

#[derive(Clone, Copy)]
enum SidecarKind {
    WorldFile,
    Prj,
    AuxXml,
    Mask,
}

/// A name that a picture's sidecar may have.
struct SidecarName<'a> {
    base: &'a [u8],
    /// In lower case, with its dot.
    suffix: String,
}

impl SidecarKind {
    /// The most usual first.
    fn names(self, picture: &Path) -> Vec<SidecarName<'_>> {
        let after_stem = |suffix: &str| SidecarName { base: bytes(picture.file_stem()), suffix: format!(".{suffix}") };
        let after_name = |suffix: &str| SidecarName { base: bytes(picture.file_name()), suffix: format!(".{suffix}") };
        match self {
            Self::WorldFile => {
                let extension = lower_case(picture.extension());
                let first_and_last: String = extension.chars().take(1).chain(extension.chars().last()).collect();
                let short = after_stem(&format!("{first_and_last}w"));
                vec![short, after_stem(&format!("{extension}w")), after_stem("wld"), after_name("wld")]
            }
            Self::Prj => vec![after_stem("prj"), after_name("prj")],
            Self::AuxXml => vec![after_name("aux.xml")],
            Self::Mask => vec![after_name("msk")],
        }
    }
}

impl SidecarName<'_> {
    fn folded(&self) -> Vec<u8> {
        [&fold_case(self.base), self.suffix.as_bytes()].concat()
    }

    /// For a file that has this name in some letter case.
    fn has_exact_base_in(&self, file: &Source) -> bool {
        bytes(file.path().file_name()).starts_with(self.base)
    }
}

/// The files of a folder, by their names in lower case.
type Folder = HashMap<Vec<u8>, Vec<Source>>;

/// Each folder is listed once, however many pictures it holds.
#[derive(Default)]
pub struct Folders(HashMap<PathBuf, Folder>);

impl Folders {
    pub fn add(&mut self, file: Source) {
        let folder = self.0.entry(parent(file.path()).to_owned()).or_default();
        folder.entry(fold_case(bytes(file.path().file_name()))).or_default().push(file);
    }

    pub fn siblings<'a>(&'a mut self, picture: &'a Path) -> Siblings<'a> {
        let folder = parent(picture);
        if !self.0.contains_key(folder) {
            // A folder that cannot be listed has no sidecars to offer.
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                self.add(Source::File(entry.path()));
            }
        }
        Siblings { folder: self.0.entry(folder.to_owned()).or_default(), picture }
    }
}

/// The files beside one picture.
pub struct Siblings<'a> {
    folder: &'a Folder,
    picture: &'a Path,
}

impl Siblings<'_> {
    /// Whether a picture of another format has the same stem.
    pub fn has_twin(&self) -> bool {
        let extension = lower_case(self.picture.extension());
        self.namesakes().any(|other| lower_case(other.extension()) != extension)
    }

    pub fn sidecars(&self) -> Result<Sidecars, Rejection> {
        Ok(Sidecars {
            world_file: self.find(SidecarKind::WorldFile)?,
            prj: self.find(SidecarKind::Prj)?,
            aux_xml: self.find(SidecarKind::AuxXml)?,
            mask: self.find(SidecarKind::Mask)?,
        })
    }

    fn find(&self, kind: SidecarKind) -> Result<Option<Source>, Rejection> {
        match self.with_exact_base(self.picture, kind) {
            Some(sidecar) => Ok(Some(sidecar.clone())),
            None => self.with_base_in_other_case(kind),
        }
    }

    /// Between `a.tfw` and `a.TFW`, a picture takes the one that is in the case of its own extension.
    fn with_exact_base(&self, picture: &Path, kind: SidecarKind) -> Option<&Source> {
        let ends_in_capital = |path: &Path| bytes(path.file_name()).last().is_some_and(u8::is_ascii_uppercase);
        kind.names(picture).iter().find_map(|name| {
            let files = self.in_any_case(&name.folded()).iter().filter(|file| name.has_exact_base_in(file));
            files.min_by_key(|file| (ends_in_capital(file.path()) != ends_in_capital(picture), *file))
        })
    }

    fn with_base_in_other_case(&self, kind: SidecarKind) -> Result<Option<Source>, Rejection> {
        for name in kind.names(self.picture) {
            let folded = name.folded();
            let mut files: Vec<&Source> = self.in_any_case(&folded).iter().collect();
            if files.is_empty() {
                continue;
            }

            let mut is_contested = false;
            for other in self.namesakes() {
                let Some(theirs) = kind.names(other).into_iter().find(|theirs| theirs.folded() == folded) else {
                    continue;
                };
                files.retain(|file| !theirs.has_exact_base_in(file));
                // Pictures with the very same base share a sidecar, as `a.tif` and `a.jpg` share `a.prj`.
                is_contested |= theirs.base != name.base && self.with_exact_base(other, kind).is_none();
            }
            files.sort();
            match files[..] {
                [] => {}
                [only] if !is_contested => return Ok(Some(only.clone())),
                [first, ..] => return Err(Rejection::AmbiguousSidecar { name: first.name() }),
            }
        }
        Ok(None)
    }

    /// The other pictures that have the same stem, in any letter case.
    fn namesakes(&self) -> impl Iterator<Item = &Path> {
        let stem = fold_case(bytes(self.picture.file_stem()));
        let names = Format::EXTENSIONS.iter().map(move |extension| [&stem[..], b".", extension.as_bytes()].concat());
        names.flat_map(|name| self.in_any_case(&name)).map(Source::path).filter(|other| *other != self.picture)
    }

    fn in_any_case(&self, folded_name: &[u8]) -> &[Source] {
        self.folder.get(folded_name).map_or(&[], Vec::as_slice)
    }
}

/// Letter by letter in lower case. Bytes that are not UTF-8 stay as they are.
fn fold_case(name: &[u8]) -> Vec<u8> {
    let mut folded = Vec::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        let lower: String = chunk.valid().chars().flat_map(char::to_lowercase).collect();
        folded.extend(lower.as_bytes());
        folded.extend(chunk.invalid());
    }
    folded
}

fn bytes(name: Option<&OsStr>) -> &[u8] {
    name.unwrap_or_default().as_encoded_bytes()
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of the first file's sidecars, or the message that rejects it.
    fn sidecars_of_first(names: &str) -> String {
        let paths: Vec<PathBuf> = names.split(' ').map(|name| Path::new("/delivery").join(name)).collect();
        let mut folders = Folders::default();
        for path in &paths {
            folders.add(Source::File(path.clone()));
        }
        match folders.siblings(&paths[0]).sidecars() {
            Ok(sidecars) => sidecars.all().into_iter().flatten().map(Source::name).collect::<Vec<_>>().join(" "),
            Err(cause) => cause.to_string(),
        }
    }

    #[test]
    fn each_picture_has_its_own_sidecars() {
        for (files, expected) in [
            ("tileA.jpg tilea.jpg tileA.jgw tilea.jgw tilea.prj tileA.PRJ", "tileA.jgw tileA.PRJ"),
            ("tileA.jpg tilea.jpg tilea.jgw tileA.wld", "tileA.wld"),
            ("tileA.jpg tilea.jpg tilea.jgw tilea.jpg.msk", ""),
            ("tileA.jpg tilea.png tilea.wld", ""),
            ("a.JPG a.jpg a.jgw a.JGW a.jpg.aux.xml", "a.JGW"),
            ("a.jpg a.JPG a.JGW a.jgw a.jpg.aux.xml", "a.jgw a.jpg.aux.xml"),
            ("a.tif a.jpg a.prj", "a.prj"),
        ] {
            assert_eq!(sidecars_of_first(files), expected, "{files}");
        }
    }

    #[test]
    fn a_sidecar_in_another_case_serves_unless_it_could_be_another_pictures() {
        for (files, expected) in [
            ("TILE.TIF tile.tfw Tile.Prj tile.tif.msk", "tile.tfw Tile.Prj tile.tif.msk"),
            ("ЛИСТ.jpg лист.jgw", "лист.jgw"),
            ("TILE.TIF tile.jpg tile.tfw", "tile.tfw"),
            ("TILE.TIF TILE.JPG tile.prj", "tile.prj"),
            ("tileA.jpg tilea.jpg tilea.jgw TILEA.JGW", "TILEA.JGW"),
        ] {
            assert_eq!(sidecars_of_first(files), expected, "{files}");
        }
        for files in ["tileA.jpg tilea.jpg TILEA.JGW", "tileA.jpg TILEA.JGW tilea.jgw"] {
            assert!(sidecars_of_first(files).starts_with("it is not clear whether TILEA.JGW"), "{files}");
        }
    }
}
