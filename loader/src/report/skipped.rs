//! Files that a load passes over although they are pictures, or might be taken for imagery. Skipping is no fault.
//!
//! Sidecars and documents are not among them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// A file or hidden folder that was not meant as a scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: SkipReason,
}

impl Skipped {
    pub(crate) fn new(path: &Path, reason: SkipReason) -> Self {
        Self { path: path.to_owned(), reason }
    }
}

/// Its text describes one file, as in "a thumbnail or preview with no position".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SkipReason {
    /// Its name says so, or it lies beside a picture of the same stem.
    Preview,
    /// It may be a logo, or a small scan that has lost its world file.
    SmallWithNoPosition,
    CameraPhoto,
    Overview,
    Hidden,
    /// A PDF, KMZ or GeoPackage of text or vectors.
    NoMap,
    /// A VRT that only joins scenes of the same load.
    Mosaic,
    PointCloud,
    /// Such as NetCDF, HDF and HEIC.
    UnreadFormat,
    /// In a watched folder, where it could lead anywhere.
    Link,
    /// In a watched folder: its content was loaded once, and is no longer.
    Withdrawn,
}

impl SkipReason {
    /// Whether it may be a picture that would be loaded if a person said where it is.
    pub(crate) fn lacks_position(self) -> bool {
        matches!(self, Self::Preview | Self::SmallWithNoPosition | Self::CameraPhoto)
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Preview => "a thumbnail or preview with no position",
            Self::SmallWithNoPosition => "a small picture with no position",
            Self::CameraPhoto => "a camera's own photo, which is not orthorectified",
            Self::Overview => "an overview of another picture",
            Self::Hidden => "hidden, as its name begins with a dot",
            Self::NoMap => "a PDF, KMZ or GeoPackage with no positioned picture",
            Self::Mosaic => "a mosaic of files that this load takes one by one",
            Self::PointCloud => "a point cloud or list of points",
            Self::UnreadFormat => "a raster in a format that Terra does not read",
            Self::Link => "a link, and none is followed in a watched folder",
            Self::Withdrawn => {
                "a picture that was withdrawn, undone or replaced, which only a load by hand brings back"
            }
        })
    }
}

/// As in "; skipped a.las and 2 more, as a point cloud or list of points". Empty if there are none.
pub(super) fn tally(skipped: &[Skipped]) -> String {
    let mut by_reason: BTreeMap<SkipReason, Vec<&Path>> = BTreeMap::new();
    for file in skipped {
        by_reason.entry(file.reason).or_default().push(&file.path);
    }
    let describe = |(reason, paths): (&SkipReason, &Vec<&Path>)| {
        let first = paths[0].file_name().unwrap_or_default().display();
        match paths.len() - 1 {
            0 => format!("; skipped {first}, as {reason}"),
            more => format!("; skipped {first} and {more} more, each as {reason}"),
        }
    };
    by_reason.iter().map(describe).collect()
}
