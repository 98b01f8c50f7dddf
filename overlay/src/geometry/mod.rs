//! Geometry on the Web Mercator plane, with no knowledge of tiles or files.

mod antimeridian;
mod clip;
mod degrees;
mod label_point;
pub mod mercator;
mod rings;
mod shape;
mod simplify;
mod stored_shape;

pub use degrees::{geometry_in_degrees, shapes_of};
pub use rings::valid_rings;
pub use shape::{Path, Shape, Vertex, distance_squared_to_edge, extent_of, rounded, signed_area};
pub use simplify::simplify;
