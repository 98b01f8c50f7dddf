//! What can go wrong, and whether the request or the warehouse is the cause.

use std::io;

use terra_grid::{Kind, ThemeName};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error(transparent)]
    Grid(#[from] terra_grid::Error),
    #[error("no imagery is loaded as {selection}")]
    NotLoaded { selection: String },
    #[error("{selection} has no imagery in that area")]
    NothingThere { selection: String },
    #[error("no part of that has data in {layers}")]
    NothingToMeasure { layers: String },
    #[error("the drawing was cancelled")]
    Cancelled,
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Source(crate::SourceError),
    #[error(transparent)]
    Codec(#[from] terra_raster::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    PmTiles(#[from] pmtiles::PmtError),
}

/// A request that no warehouse could answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RequestError {
    #[error(transparent)]
    Terrain(#[from] crate::terrain::TerrainError),

    #[error("the theme {theme} holds {kind}, which has no heights")]
    NoHeights { theme: ThemeName, kind: Kind },
    #[error("the theme {theme} holds {kind}, and only heights or values have a difference between dates")]
    NoDifference { theme: ThemeName, kind: Kind },
    #[error("the theme {theme} holds {kind}, which has colours and no heights or values")]
    NoValues { theme: ThemeName, kind: Kind },

    #[error("the theme {theme} holds {kind}, and only heights or values take a style, a ramp or a range")]
    NoColouring { theme: ThemeName, kind: Kind },
    #[error("the theme {theme} holds {kind}, and only heights can be given in another unit")]
    NoUnit { theme: ThemeName, kind: Kind },
    #[error("choose default or colour")]
    UnknownStyle,
    #[error("choose one of {known}, with _r after it to reverse it")]
    UnknownRamp { known: String },
    #[error("give two numbers, the lower first and with a point for decimals, as in -2.5,2.5")]
    UnreadableRange,

    #[error("the width and height must be at least 1")]
    NoPixels,
    #[error("the bbox must be four numbers on or near the Earth")]
    AreaOffTheEarth,
    #[error("the bbox must have its minimum before its maximum")]
    AreaInverted,
    #[error("the bbox is so small that its pixels would be under 0.01 mm")]
    AreaTooSmall,
    #[error("the bbox would make pixels over 1000 times as long as they are wide")]
    AreaTooThin,
    #[error("the picture would be {width:.0} by {height:.0} pixels; choose a smaller bbox or a coarser resolution")]
    PictureTooLarge { width: f64, height: f64 },
    #[error("the area lies outside the crs {crs}")]
    AreaOutsideCrs { crs: String },

    #[error("give a size above zero: 0.5 in the system's own unit, or 0.5m, or 50cm")]
    UnreadableResolution,
    #[error("the resolution must be a size above zero")]
    ResolutionNotPositive,
    #[error("the resolution must be at least 0.01 mm")]
    ResolutionTooFine,
    #[error("a resolution of {size} is in degrees here, about the size of the whole area; for metres, write {size}m")]
    ResolutionInDegrees { size: f64 },

    #[error("the file's name must end in .tif, .gpkg, .mbtiles or .pmtiles")]
    UnknownExtension,
    #[error("choose auto, jpeg, lossless or webp")]
    UnknownEncoding,
    #[error("choose m, ft or us-ft")]
    UnknownUnit,
    #[error("a .tif cannot be encoded as webp")]
    WebPInGeoTiff,
    #[error("this format holds a hillshade, which has no unit; only a .tif holds heights")]
    UnitOfHillshade,
    #[error("this format is always in Web Mercator")]
    WebMercatorOnly,
    #[error("that is over a million million pixels")]
    ExportTooLarge,
}

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request makes no sense, because of this part of it.
    Request(Parameter),
    /// What was asked for is not in the warehouse.
    Absent,
    /// It may be there, but could not be read or written.
    Storage,
    /// Its caller no longer wants it.
    Cancelled,
}

/// A part of a request. Each protocol has its own name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Theme,
    /// The box or the point.
    Area,
    /// The width or the height, in pixels.
    Size,
    Resolution,
    Crs,
    Format,
    Encoding,
    Unit,
    Style,
    Ramp,
    Range,
    /// What a volume is measured against.
    Base,
    /// Between a profile's samples.
    Step,
    /// Between contours.
    Interval,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Request(error) => ErrorKind::Request(error.parameter()),
            // The only values that this crate has the grid check are longitudes and latitudes.
            Self::Grid(terra_grid::Error::Invalid { .. }) => ErrorKind::Request(Parameter::Area),
            Self::Grid(_) => ErrorKind::Request(Parameter::Crs),
            Self::NotLoaded { .. } | Self::NothingThere { .. } | Self::NothingToMeasure { .. } => ErrorKind::Absent,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Warehouse(_)
            | Self::Source(_)
            | Self::Codec(_)
            | Self::Io(_)
            | Self::Database(_)
            | Self::PmTiles(_) => ErrorKind::Storage,
        }
    }
}

impl RequestError {
    /// The part of the request that should change.
    pub fn parameter(&self) -> Parameter {
        match self {
            Self::NoHeights { .. } | Self::NoValues { .. } => Parameter::Theme,
            Self::NoDifference { .. } => Parameter::Theme,
            Self::Terrain(error) => error.parameter(),
            Self::NoPixels => Parameter::Size,
            Self::AreaOffTheEarth
            | Self::AreaInverted
            | Self::AreaTooSmall
            | Self::AreaTooThin
            | Self::PictureTooLarge { .. }
            | Self::ExportTooLarge => Parameter::Area,
            Self::UnreadableResolution
            | Self::ResolutionNotPositive
            | Self::ResolutionTooFine
            | Self::ResolutionInDegrees { .. } => Parameter::Resolution,
            Self::AreaOutsideCrs { .. } | Self::WebMercatorOnly => Parameter::Crs,
            Self::UnknownUnit | Self::NoUnit { .. } | Self::UnitOfHillshade => Parameter::Unit,
            Self::UnknownStyle | Self::NoColouring { .. } => Parameter::Style,
            Self::UnknownRamp { .. } => Parameter::Ramp,
            Self::UnreadableRange => Parameter::Range,
            Self::UnknownExtension => Parameter::Format,
            Self::UnknownEncoding | Self::WebPInGeoTiff => Parameter::Encoding,
        }
    }
}
