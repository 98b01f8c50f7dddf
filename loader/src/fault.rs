//! Why one scene cannot be loaded. The rest of the load goes on.

use std::path::Path;

/// The cause of a rejection, with its remedy. The scene's path is added where it is reported.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated; copy or download it again")]
    Truncated,
    #[error("the file is corrupt: {0}")]
    Corrupt(String),
    #[error("not a TIFF, JPEG, PNG or JPEG 2000 picture")]
    NotAPicture,
    #[error("Terra cannot read {what}; convert it with: {command}")]
    Unsupported { what: String, command: String },
    #[error("past a limit: {0}")]
    PastLimit(String),
    #[error("no position in the file and no world file (.tfw, .jgw, .pgw, .wld) beside it; georeference it first")]
    MissingPosition,
    #[error("no coordinate system in the file or beside it; name one, as in --crs EPSG:26910")]
    MissingCrs,
    #[error("{0}; name the coordinate system, as in --crs EPSG:26910")]
    UnusableCrs(String),
    #[error("{name}: {cause}")]
    Sidecar { name: String, cause: String },
    #[error(
        "its coordinates ({x}, {y}) are not on the Earth in {crs}; check the world file, or name the system with --crs"
    )]
    OffTheEarth { x: f64, y: f64, crs: String },
    #[error("it lies wholly beyond 84° N or 80° S, where there are no UTM zones")]
    Polar,
    #[error("it lies wholly outside the cutline")]
    OutsideCutline,
    #[error("it is measured in feet but does not give the unit of its heights; add --z-units ft or --z-units m")]
    AmbiguousHeights,
    #[error("--bands names band {wanted}, but it has {count}")]
    NoSuchBand { wanted: usize, count: usize },
    /// It would be wrong beside what the theme already holds.
    #[error("{0}")]
    Clash(String),
    /// Not the scene's fault: this one stops the load.
    #[error("cannot write temporary files: {0}; set TMPDIR to a disk with more room")]
    Scratch(String),
}

impl Fault {
    pub(crate) fn scratch(cause: impl ToString) -> Self {
        Self::Scratch(cause.to_string())
    }

    pub fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string())
    }

    /// Something that `gdal_translate` would turn into a plain GeoTIFF.
    pub fn unsupported(what: impl ToString, path: &Path) -> Self {
        Self::needs("gdal_translate -of COG", what, path)
    }

    pub fn needs(tool: &str, what: impl ToString, path: &Path) -> Self {
        Self::Unsupported { what: what.to_string(), command: format!("{tool} {} converted.tif", quoted(path)) }
    }
}

/// A path as one word for the shell.
pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        let error = match error.downcast() {
            Ok(fault) => return fault,
            Err(error) => error,
        };
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            std::io::ErrorKind::InvalidData | std::io::ErrorKind::InvalidInput => Self::corrupt(error),
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl From<terra_grid::Error> for Fault {
    fn from(error: terra_grid::Error) -> Self {
        Self::UnusableCrs(error.to_string())
    }
}

/// Runs a decoder on untrusted bytes. If a codec library panics on them, only this scene is lost.
pub fn guarded<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Fault::corrupt("its decoder gave up")))
}
