//! What a volume is measured against.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use crate::terrain::TerrainError;
use crate::{LengthUnit, Selection};

const MAX_LEVEL_M: f64 = 20_000.0;

#[derive(Clone, Debug)]
pub enum Base {
    /// Another date or theme.
    Layer(Selection),
    /// A height in metres.
    Level(f64),
    /// The plane that best fits the heights along the polygon's edge.
    Plane,
    /// Triangles between the heights along the polygon's edge.
    Edge,
    /// The level of the lowest point of the polygon's edge.
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = VolumeMethod)]
pub enum Method {
    Layer,
    Level,
    Plane,
    Edge,
    Lowest,
}

impl Base {
    /// Reads `plane`, `edge`, `lowest`, or a level such as `1900`, `12,5` or `6200ft`. Other text is a layer's name,
    /// which `find_layer` looks up.
    pub fn parse<E: From<crate::Error>>(
        text: &str,
        find_layer: impl FnOnce(&str) -> Result<Selection, E>,
    ) -> Result<Self, E> {
        let text = text.trim();
        match text.to_ascii_lowercase().as_str() {
            "plane" => return Ok(Self::Plane),
            "edge" => return Ok(Self::Edge),
            "lowest" => return Ok(Self::Lowest),
            _ => {}
        }
        let Some(typed) = crate::terrain::typed_length::read(text).map_err(crate::Error::from)? else {
            return find_layer(text).map(Self::Layer);
        };
        let level_m = typed.number * typed.unit.map_or(1.0, LengthUnit::metres);
        if level_m.abs() > MAX_LEVEL_M {
            return Err(crate::Error::from(TerrainError::LevelOffTheEarth).into());
        }
        Ok(Self::Level(level_m))
    }

    pub fn layer(&self) -> Option<&Selection> {
        if let Self::Layer(layer) = self { Some(layer) } else { None }
    }

    pub fn method(&self) -> Method {
        match self {
            Self::Layer(_) => Method::Layer,
            Self::Level(_) => Method::Level,
            Self::Plane => Method::Plane,
            Self::Edge => Method::Edge,
            Self::Lowest => Method::Lowest,
        }
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Layer(layer) => write!(f, "{layer}"),
            Self::Level(level_m) => write!(f, "{}", crate::terrain::rounding::to_decimals(*level_m, 4)),
            Self::Plane => f.write_str("plane"),
            Self::Edge => f.write_str("edge"),
            Self::Lowest => f.write_str("lowest"),
        }
    }
}
