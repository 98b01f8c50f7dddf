//! Why a shape or a layer cannot be measured.

use crate::{Error, Parameter, RequestError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TerrainError {
    #[error("it holds no polygon")]
    NoPolygon,
    #[error("it holds no line")]
    NoLine,
    #[error("{name} has a corner that is not a longitude and a latitude")]
    NotDegrees { name: String },
    #[error("{name} encloses no ground; it needs three corners that are not in line")]
    NoArea { name: String },
    #[error("{name} has no length")]
    NoLength { name: String },
    #[error("{name} crosses itself at {lon:.6}, {lat:.6}; move its corners so that no two sides cross")]
    SelfCrossing { name: String, lon: f64, lat: f64 },
    #[error("{name} overlaps itself, or has a hole that lies outside it")]
    SelfOverlapping { name: String },
    #[error("{name} is too intricate to check; simplify it")]
    TooIntricate { name: String },
    #[error("its lines and sides come to over 500,000 km, which is the limit")]
    TooLong,

    #[error("give a layer, a level in metres, plane, edge or lowest")]
    NoBase,
    #[error("the level must be within 20,000 m of zero")]
    LevelOffTheEarth,
    #[error("the comma in {number} may mark decimals or thousands; write the number with a point, or with neither")]
    AmbiguousComma { number: String },
    #[error("{theme} holds no heights")]
    BaseNotHeights { theme: String },
    #[error("the base {base} comes from a polygon's edge, so it needs an area")]
    BaseNeedsArea { base: String },
    #[error("under half of the edge of {name} has heights, which is too little to make a base from")]
    EdgeWithoutHeights { name: String },

    #[error("a profile may have {max} layers")]
    TooManyLayers { max: usize },
    #[error("give a step above zero, as in 0.5, 2m or 10ft")]
    UnreadableStep,
    #[error("that would be over {max} samples; choose a longer step, or fewer lines or layers")]
    TooManySamples { max: usize },

    #[error("give an interval of at least 1 cm, as in 0.5, 2m or 5ft")]
    UnreadableInterval,
    #[error("that interval gives too many lines for this ground; choose a larger one")]
    IntervalTooFine,
    #[error("{layer} has small fine scenes among large coarse ones, and tracing all of it finely would take very long")]
    MixedResolutions { layer: String },
    #[error("the file's name must end in .geojson, .gpkg or .dxf")]
    UnknownContourFormat,
}

impl TerrainError {
    pub(crate) fn parameter(&self) -> Parameter {
        match self {
            Self::NoPolygon
            | Self::NoLine
            | Self::NotDegrees { .. }
            | Self::NoArea { .. }
            | Self::NoLength { .. }
            | Self::SelfCrossing { .. }
            | Self::SelfOverlapping { .. }
            | Self::TooIntricate { .. }
            | Self::TooLong => Parameter::Area,
            Self::NoBase
            | Self::LevelOffTheEarth
            | Self::AmbiguousComma { .. }
            | Self::BaseNotHeights { .. }
            | Self::BaseNeedsArea { .. }
            | Self::EdgeWithoutHeights { .. } => Parameter::Base,
            Self::TooManyLayers { .. } => Parameter::Theme,
            Self::UnreadableStep | Self::TooManySamples { .. } => Parameter::Step,
            Self::UnreadableInterval | Self::IntervalTooFine => Parameter::Interval,
            Self::MixedResolutions { .. } => Parameter::Resolution,
            Self::UnknownContourFormat => Parameter::Format,
        }
    }
}

impl From<TerrainError> for Error {
    fn from(error: TerrainError) -> Self {
        RequestError::from(error).into()
    }
}
