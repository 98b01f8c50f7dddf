//! Why a file cannot be read. No message holds a path: the caller adds that where it reports the error.

use std::io;

use crate::format::Format;
use crate::vectors::BadShape;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes could not be fetched. It says nothing about their content.
    #[error("cannot be read: {cause}")]
    Io { kind: io::ErrorKind, cause: String },
    #[error("the server sends a web page and not a file; the link may have expired, and a web folder cannot be listed")]
    WebPage,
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
    /// What the file or its sidecar says does not amount to one coordinate system.
    #[error("{0}")]
    UnusableCrs(String),
    #[error("{0}")]
    MalformedSidecar(String),
    #[error("{0} is not a number")]
    NotANumber(String),
    /// It can be read in two ways. The message says how to write it so that it cannot.
    #[error("{0}")]
    Ambiguous(String),
    #[error("an HGT file is placed by its name, which must hold its south-west corner, as in N45W122.hgt")]
    UnnamedHgt,
    #[error("it is a grid saved as UTF-16; save it as UTF-8")]
    Utf16Grid,
    #[error("Terra cannot read this spreadsheet; save it as CSV, or as .xlsx with no password")]
    UnreadSpreadsheet,
    #[error("Terra reads shapes from .geojson, .gpkg, .shp, .kml, .kmz and .csv files, and from zips of them")]
    UnreadVectors,
    #[error("it holds no vector layer: no shapefile, GeoJSON, GeoPackage features, KML or table of points")]
    NoVectorLayer,
    #[error("it has no columns that place its points; head them longitude and latitude, or x and y")]
    NoPointColumns,
    #[error("feature {row}: {cause}")]
    BadFeature { row: u64, cause: BadShape },
    #[error("it is not GeoJSON: {0}")]
    NotGeoJson(String),

    #[error("Terra reads {format} through GDAL, which is not installed")]
    NeedsGdal { format: String },
    /// `driver` is GDAL's name for it.
    #[error("Terra reads {format} through a GDAL that has the {driver} driver, and found none")]
    NeedsDriver { format: &'static str, driver: &'static str },
    #[error("GDAL cannot read it: {0}")]
    Gdal(String),
    #[error("it needs GDAL, which cannot be run: {0}")]
    GdalBroken(String),
    #[error("it needs GDAL, which cannot be kept from the network and from other files here: {0}")]
    Unconfined(String),
    #[error("it holds no positioned picture")]
    NoMap,
    #[error("it holds {count} rasters, and a scene is one")]
    SeveralRasters { count: usize },
    #[error("its overlay is rotated or stretched, and only an upright one can be placed; export it as a GeoTIFF")]
    TurnedOverlay,
    #[error("it needs {name}, which is not there")]
    MissingPart { name: String },
    #[error("it draws on {name}, which lies outside what is being loaded")]
    PartOutOfReach { name: String },
    #[error("it puts {name} in another place or coordinate system than that file itself does")]
    ContradictsPart { name: String },
    #[error("cancelled")]
    Cancelled,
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

    pub(crate) fn unusable_crs(cause: impl ToString) -> Self {
        Self::UnusableCrs(cause.to_string())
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

    /// Whether a server has failed to answer, and has neither denied the file nor said that it lacks it.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Io { kind: io::ErrorKind::Other, .. })
    }

    /// Whether the file would be usable if its coordinate system were named some other way.
    pub fn is_about_crs(&self) -> bool {
        matches!(self, Self::Crs(_) | Self::UnusableCrs(_))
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
