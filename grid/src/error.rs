//! What this crate refuses.

/// Well-known text runs to thousands of characters, so a message quotes only this many.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// A value that is not on the grid, or a coordinate system that PROJ cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{text:?} is not {expected}")]
    Invalid { text: String, expected: &'static str },
    #[error("unknown coordinate system {text:?}: {cause}")]
    UnknownCrs { text: String, cause: &'static str },
    #[error("unknown coordinate system EPSG:{code}: it is not in Terra's copy of the EPSG registry, {version}")]
    UnknownCode { code: u32, version: String },
    #[error("its coordinate system, {name:?}, is a local grid, with no tie to the Earth")]
    LocalGrid { name: String },
    #[error("no transform from {from} to {to}: PROJ knows none")]
    NoTransform { from: String, to: String },
    /// A pinned operation needs a grid file that is not among the datum grids in use.
    #[error("no transform from {datum_shift} to WGS 84: its grid file is missing")]
    MissingDatumGrid { datum_shift: String },
    #[error("{crs} cannot be a matrix set: it must be a projected system with an EPSG code and an area of use")]
    NoMatrixSet { crs: String },
}

impl Error {
    pub(crate) fn invalid(text: impl ToString, expected: &'static str) -> Self {
        Self::Invalid { text: text.to_string(), expected }
    }

    pub fn local_grid(name: &str) -> Self {
        Self::LocalGrid { name: name.chars().take(MAX_QUOTED_CHARACTERS).collect() }
    }

    pub(crate) fn unknown_crs(text: &str, cause: &'static str) -> Self {
        Self::UnknownCrs { text: text.chars().take(MAX_QUOTED_CHARACTERS).collect(), cause }
    }
}
