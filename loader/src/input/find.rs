//! Sorts the files under the given paths into scenes, their sidecars, rejects and the rest.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{ReadAt, SourceFile, archive};
use crate::Fault;
use crate::fault::quoted;

const PICTURES: [&str; 10] = ["tif", "tiff", "gtif", "btf", "jpg", "jpeg", "png", "jp2", "j2k", "jpx"];
const ARCHIVES: [&str; 6] = ["zip", "tar", "tgz", "gz", "7z", "rar"];
const OTHER_IMAGERY: [(&[&str], &str); 9] = [
    (&["sid"], "MrSID"),
    (&["ecw"], "ECW"),
    (&["img"], "ERDAS Imagine"),
    (&["ntf", "nitf"], "NITF"),
    (&["bil", "bip", "bsq", "flt"], "raw band files"),
    (&["hgt", "dem", "dt0", "dt1", "dt2"], "this elevation format"),
    (&["asc"], "ASCII grids"),
    (&["doq", "coq"], "the USGS DOQ format"),
    (&["kap"], "BSB charts"),
];

/// A file that looks like a scene.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    /// The user named this very file, so it is never passed over.
    pub named: bool,
    /// Another picture beside it has the same stem.
    pub has_twin: bool,
    pub world: Option<PathBuf>,
    pub prj: Option<PathBuf>,
    pub aux_xml: Option<PathBuf>,
    pub mask: Option<PathBuf>,
}

#[derive(Default)]
pub struct Found {
    /// In order of path, each once.
    pub inputs: Vec<Input>,
    pub rejects: Vec<(PathBuf, Fault)>,
}

pub fn find(paths: &[PathBuf]) -> Found {
    let mut found = Found::default();
    // Whether each file was named, by path.
    let mut files = BTreeMap::new();
    for path in paths {
        match path.canonicalize() {
            Ok(folder) if folder.is_dir() => walk(&folder, &mut files, &mut found.rejects),
            // A link to a file keeps its own name and folder, where its sidecars are.
            Ok(target) => {
                let folder = std::path::absolute(path).ok().and_then(|path| path.parent()?.canonicalize().ok());
                files.insert(folder.zip(path.file_name()).map_or(target, |(folder, name)| folder.join(name)), true);
            }
            Err(error) => found.rejects.push((path.clone(), error.into())),
        }
    }

    let mut neighbours = Neighbours::default();
    for zip in files.keys().filter(|path| archive::is_zip(path)).cloned().collect::<Vec<_>>() {
        files.remove(&zip);
        match archive::members(&zip) {
            Ok(members) => {
                members.iter().for_each(|member| neighbours.add(member));
                files.extend(members.into_iter().filter(|member| !is_hidden(member)).map(|member| (member, false)));
            }
            Err(fault) => found.rejects.push((zip, fault)),
        }
    }
    for (path, named) in files {
        let extension = lower_case(path.extension());
        if let Some(fault) = unreadable_kind(&path, &extension, named) {
            found.rejects.push((path, fault));
        } else if PICTURES.contains(&extension.as_str()) || named && !is_sidecar(&extension) {
            found.inputs.push(neighbours.input(path, &extension, named));
        }
    }
    found
}

fn walk(folder: &Path, files: &mut BTreeMap<PathBuf, bool>, rejects: &mut Vec<(PathBuf, Fault)>) {
    let entries = WalkDir::new(folder).follow_links(true).into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => _ = files.entry(entry.into_path()).or_insert(false),
            Ok(_) => {}
            Err(error) => {
                // A link back to a parent folder has no I/O error, and its files are found anyway.
                if let (Some(path), Some(cause)) = (error.path(), error.io_error()) {
                    rejects.push((path.to_owned(), Fault::Unreadable(cause.to_string())));
                }
            }
        }
    }
}

/// Dot files, which include the `._name.tif` that macOS leaves beside each file.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A shell's `*` names these along with the scenes.
fn is_sidecar(extension: &str) -> bool {
    let is_world = extension.strip_suffix('w').is_some_and(|start| start.len() == 2 || PICTURES.contains(&start));
    is_world
        || ["wld", "prj", "xml", "msk", "ovr", "aux", "rrd", "txt", "md", "html", "htm", "met"].contains(&extension)
}

fn unreadable_kind(path: &Path, extension: &str, named: bool) -> Option<Fault> {
    let name = lower_case(path.file_name());
    if ARCHIVES.contains(&extension) && (extension != "gz" || name.ends_with(".tar.gz") || name.contains(".tif")) {
        let tool = if extension == "zip" { "unzip" } else { "bsdtar -xf" };
        let outermost = archive::holder(path).unwrap_or(path);
        return Some(Fault::Unsupported {
            what: "this archive".to_owned(),
            command: format!("{tool} {}", quoted(outermost)),
        });
    }
    let format = match extension {
        "adf" if name == "hdr.adf" => "ArcInfo grids",
        "pdf" if named || name.ends_with("_geo.pdf") => "GeoPDF",
        "gpkg" | "mbtiles" if named || holds_tiles(path) => "tile databases",
        "vrt" | "nc" | "hdf" if named => "this format",
        _ => OTHER_IMAGERY.iter().find(|(extensions, _)| extensions.contains(&extension))?.1,
    };
    Some(Fault::unsupported(format, path))
}

/// A GeoPackage is as often the delivery's index of sheets. A table of tiles is declared near the start of the file.
fn holds_tiles(path: &Path) -> bool {
    let start = SourceFile::open(path).and_then(|file| file.read_at(0, file.size().min(1 << 20)));
    start.is_ok_and(|bytes| bytes.array_windows().any(|word| word == b"tile_data"))
}

fn lower_case(name: Option<&std::ffi::OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The files of each folder by their names in lower case.
#[derive(Default)]
struct Neighbours(HashMap<PathBuf, HashMap<String, PathBuf>>);

impl Neighbours {
    fn add(&mut self, path: &Path) {
        let folder = self.0.entry(path.parent().unwrap_or(path).to_owned()).or_default();
        folder.insert(lower_case(path.file_name()), path.to_owned());
    }

    fn input(&mut self, path: PathBuf, extension: &str, named: bool) -> Input {
        let folder = path.parent().unwrap_or(&path);
        if !self.0.contains_key(folder) {
            folder.read_dir().into_iter().flatten().flatten().for_each(|entry| self.add(&entry.path()));
        }
        let (files, stem) = (self.0.get(folder), lower_case(path.file_stem()));
        let beside = |suffix: &str| files?.get(&format!("{stem}.{suffix}")).cloned();
        let first = |suffixes: &[String]| suffixes.iter().find_map(|suffix| beside(suffix));
        let short: String = extension.chars().take(1).chain(extension.chars().last()).collect();
        Input {
            named,
            has_twin: PICTURES.iter().any(|other| *other != extension && beside(other).is_some()),
            world: first(&[format!("{short}w"), format!("{extension}w"), "wld".to_owned(), format!("{extension}.wld")]),
            prj: first(&["prj".to_owned(), format!("{extension}.prj")]),
            aux_xml: beside(&format!("{extension}.aux.xml")),
            mask: beside(&format!("{extension}.msk")),
            path,
        }
    }
}
