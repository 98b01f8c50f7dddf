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
    /// Such as NetCDF and HDF, which hold many arrays.
    ScientificData,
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
            Self::PointCloud => "a point cloud, which is no raster",
            Self::ScientificData => "a NetCDF or HDF file, which is loaded only if it is named",
        })
    }
}

/// As in "; 3 skipped as a point cloud, which is no raster". Empty if there are none.
pub(super) fn tally(skipped: &[Skipped]) -> String {
    let mut counts: BTreeMap<SkipReason, usize> = BTreeMap::new();
    for file in skipped {
        *counts.entry(file.reason).or_default() += 1;
    }
    counts.iter().map(|(reason, count)| format!("; {count} skipped as {reason}")).collect()
}
