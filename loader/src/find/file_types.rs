//! What a file is, going by its name.

use std::ffi::OsStr;

use terra_reader::{Format, Scratch, Source};

use crate::report::{Rejection, SkipReason};

const ARCHIVES: [&str; 5] = ["zip", "tar", "tgz", "7z", "rar"];
/// World files apart, the files that a shell's `*` names along with the scenes.
const COMPANIONS: [&str; 12] = ["wld", "prj", "xml", "msk", "ovr", "aux", "rrd", "txt", "md", "html", "htm", "met"];
/// A GeoPackage declares its tables within this many bytes of its start.
const SCHEMA_BYTES: u64 = 1 << 20;

/// How a file came to be in a delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// A person named this very file, so it is never passed over.
    ByName,
    InFolder,
}

pub enum FileType {
    /// Worth opening.
    Picture,
    /// It holds imagery, or may, in a form that Terra cannot read.
    Unreadable(Rejection),
    Skipped(SkipReason),
    /// A sidecar, or nothing to do with imagery.
    Other,
}

impl FileType {
    pub fn of(source: &Source, found: Found, scratch: &Scratch) -> Self {
        let name = lower_case(source.path().file_name());
        let extension = lower_case(source.path().extension());
        if is_archive(&name, &extension) {
            let outermost = match source {
                Source::ZipMember { zip, .. } => zip.clone(),
                Source::File(path) => path.clone(),
            };
            return Self::Unreadable(Rejection::Archive { outermost });
        }

        if is_picture(&extension) {
            return Self::Picture;
        }

        let is_named = found == Found::ByName;
        let foreign_format = match extension.as_str() {
            "sid" => "MrSID",
            "ecw" => "ECW",
            "img" => "ERDAS Imagine",
            "ntf" | "nitf" => "NITF",
            "bil" | "bip" | "bsq" | "flt" => "raw band files",
            "hgt" | "dem" | "dt0" | "dt1" | "dt2" => "this elevation format",
            "asc" => "ASCII grids",
            "doq" | "coq" => "the USGS DOQ format",
            "kap" => "BSB charts",
            "adf" if name == "hdr.adf" => "ArcInfo grids",
            "pdf" if is_named || name.ends_with("_geo.pdf") => "GeoPDF",
            "gpkg" | "mbtiles" if is_named || holds_tiles(source, scratch) => "tile databases",
            "vrt" | "nc" | "hdf" if is_named => "this format",
            "las" | "laz" if !is_named => return Self::Skipped(SkipReason::PointCloud),
            // Its content may be a picture's, whatever its name.
            _ if is_named && !is_companion(&extension) => return Self::Picture,
            _ => return Self::Other,
        };
        Self::Unreadable(terra_reader::Error::Unsupported(foreign_format.to_owned()).into())
    }
}

pub fn lower_case(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_picture(extension: &str) -> bool {
    Format::EXTENSIONS.contains(&extension)
}

/// Other gzipped files are logs and metadata.
fn is_archive(name: &str, extension: &str) -> bool {
    ARCHIVES.contains(&extension) || extension == "gz" && (name.ends_with(".tar.gz") || name.contains(".tif"))
}

fn is_companion(extension: &str) -> bool {
    // As in .tfw and .tifw.
    let is_world_file = extension.strip_suffix('w').is_some_and(|start| start.len() == 2 || is_picture(start));
    is_world_file || COMPANIONS.contains(&extension)
}

/// A GeoPackage is as often the delivery's index of sheets.
fn holds_tiles(source: &Source, scratch: &Scratch) -> bool {
    let start = source.open(scratch).and_then(|file| file.read_at(0, file.size().min(SCHEMA_BYTES)));
    start.is_ok_and(|bytes| bytes.array_windows().any(|word| word == b"tile_data"))
}
