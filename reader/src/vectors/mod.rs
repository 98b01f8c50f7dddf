//! Any vector file as layers of features with typed fields.
//!
//! [`layers`] lists what a file holds. An opened [`Layer`] gives its features one at a time, in the file's own
//! coordinates, and [`ToDegrees`] takes those to longitude and latitude. A feature whose shape cannot be read is still
//! given, with the cause. Nothing in a file makes this read any other, apart from a shapefile's own sidecars.

mod arcs;
mod dbf;
mod degrees;
mod feature;
mod files;
mod geojson;
mod geopackage;
mod json_coordinates;
mod json_stream;
mod kml;
mod layer;
pub mod named;
mod placemark;
mod point_columns;
mod points;
mod rings;
mod shapefile;
#[cfg(test)]
mod tests;
mod wkb;

pub use self::degrees::ToDegrees;
pub use self::feature::{BadShape, Feature, Field, FieldType, Value};
pub use self::files::{ListedLayer, layers};
pub(crate) use self::files::{Purpose, layers_of_file};
pub use self::layer::{Layer, StatedCrs, Wanted};
pub use self::point_columns::Axis;
pub use self::points::PointOptions;
