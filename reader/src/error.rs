//! Why a file cannot be read. No message holds a path: the caller adds that where it reports the error.

use std::io;

use crate::format::Format;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes could not be fetched. It says nothing about their content.
    #[error("cannot be read: {cause}")]
    Io { kind: io::ErrorKind, cause: String },
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated; copy or download it again")]
    Truncated,
    #[error("the file is corrupt: {0}")]
    Corrupt(String),
    #[error("not a {} picture", Format::NAMES)]
    NotAPicture,
    /// A valid file, which would be readable as a plain GeoTIFF.
    #[error("Terra cannot read {0}")]
    Unsupported(String),
    /// As [`Error::Unsupported`], but the conversion must also choose red, green and blue bands.
    #[error("Terra cannot read this colour space")]
    UnsupportedColourSpace,
    #[error("past a limit: {0}")]
    PastLimit(String),
    /// PROJ cannot use the coordinate system that the file names.
    #[error(transparent)]
    Crs(#[from] terra_grid::Error),
    /// A GeoTIFF's keys do not amount to a coordinate system.
    #[error("{0}")]
    UnusableGeoKeys(String),
    #[error("{0}")]
    MalformedSidecar(String),
    /// The machine's trouble, not the file's.
    #[error("cannot write temporary files: {0}")]
    Scratch(String),
}

impl Error {
    pub fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string())
    }

    pub fn scratch(cause: impl ToString) -> Self {
        Self::Scratch(cause.to_string())
    }

    pub(crate) fn unsupported(what: impl ToString) -> Self {
        Self::Unsupported(what.to_string())
    }

    /// An error from a decompressor: either the source's own, passed through, or a complaint about the data.
    pub(crate) fn from_codec(error: io::Error) -> Self {
        match error.downcast() {
            Ok(from_source) => from_source,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::Truncated,
            Err(error) => Self::corrupt(error),
        }
    }

    /// Whether the file would be usable if its coordinate system were named some other way.
    pub fn is_about_crs(&self) -> bool {
        matches!(self, Self::Crs(_) | Self::UnusableGeoKeys(_))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let error = match error.downcast() {
            Ok(wrapped) => return wrapped,
            Err(error) => error,
        };
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::corrupt(error),
            kind => Self::Io { kind, cause: error.to_string() },
        }
    }
}
