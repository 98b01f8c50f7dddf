//! Tile keys, scales, zones and coordinate transforms.
//!
//! Values are checked when they are built, so a key in hand is always on the grid. Coordinates are always in
//! east, north order (longitude first), whatever their system's own convention.

mod bounds;
mod crs;
mod custom_crs;
mod extent;
pub mod geodesy;
mod key;
mod layer;
mod proj;
mod scale;
mod transform;
mod vintage;
mod zone;

pub use bounds::Bounds;
pub use crs::Crs;
pub use custom_crs::{Projection, ellipsoid_axes_m, unit_factor};
pub use extent::Extent;
pub use key::{SEGMENT_TILES, Square, TILE_PIXELS, TileKey};
pub use layer::{Kind, Layer, ThemeName};
pub use proj::use_grids;
pub use scale::Scale;
pub use transform::{Operation, Transform};
pub use vintage::Vintage;
pub use zone::{Hemisphere, Zone};

/// A value that is not on the grid, or a coordinate system that PROJ cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{text:?} is not {expected}")]
    Invalid { text: String, expected: &'static str },
    #[error("unknown coordinate system {text:?}: {cause}")]
    UnknownCrs { text: String, cause: String },
    #[error("no transform from {from} to {to}: {cause}")]
    NoTransform { from: String, to: String, cause: String },
}

impl Error {
    fn invalid(text: impl ToString, expected: &'static str) -> Self {
        Self::Invalid { text: text.to_string(), expected }
    }
}

/// Stores a type as the text that people type, and checks it again on the way back in.
#[macro_export]
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
