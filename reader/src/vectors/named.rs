//! A few shapes to measure: all of a file's, in longitude and latitude, each with its name.

use std::sync::Arc;

use geo::{CoordsIter, Geometry};
use terra_grid::{Crs, DatumGrids};

use super::degrees::{ToDegrees, is_degrees};
use super::feature::{BadShape, Field, Value};
use super::files::{Purpose, layers};
use super::layer::{Layer, Wanted};
use super::{PointOptions, geojson};
use crate::{Error, Result, Scratch, Source};

/// A side that is straight in its file's system is cut into pieces this long, which are as good as straight in any.
const STRAIGHT_M: f64 = 500.0;
/// Fields that name a feature, the best first. They may be the last word of a longer heading.
const NAME_FIELDS: [&str; 7] = ["name", "title", "label", "pile", "location", "id", "description"];
/// Each is read for every feature, and anyone may send a shape to a server.
const MAX_NAMING_FIELDS: usize = 16;

/// A name, if it has one, and a shape.
pub type NamedShape = (Option<String>, Geometry);

/// Of several layers, it reads all. A feature with no shape is passed over, and one with a bad shape is an error.
pub fn read(source: &Source, grids: &DatumGrids, scratch: &Scratch) -> Result<Vec<NamedShape>> {
    let mut shapes = Vec::new();
    for listed in layers(source, scratch)? {
        shapes.extend(shapes_of(&listed.open(&PointOptions::default(), scratch)?, grids)?);
    }
    Ok(shapes)
}

pub fn from_geojson(text: &[u8], grids: &DatumGrids) -> Result<Vec<NamedShape>> {
    shapes_of(&geojson::open(Arc::new(text.to_vec()), Purpose::Shapes)?, grids)
}

fn shapes_of(layer: &Layer, grids: &DatumGrids) -> Result<Vec<NamedShape>> {
    let crs = layer.crs.parse()?;
    let to_degrees = ToDegrees::new(crs.as_ref().unwrap_or(&Crs::wgs84()), grids, STRAIGHT_M)?;
    let mut shapes = Vec::new();
    layer.read(Wanted { fields: &naming_fields(&layer.fields), shapes: true }, &mut |feature| {
        let is_in_degrees = |shape: &Geometry| shape.coords_iter().all(is_degrees);
        if crs.is_none() && feature.shape.as_ref().is_ok_and(|shape| !is_in_degrees(shape)) {
            let cause = "its coordinates are not longitude and then latitude, and it names no coordinate system";
            return Err(Error::unusable_crs(cause));
        }
        let name = feature.values.iter().find(|value| **value != Value::Null).map(Value::to_string);
        match feature.shape.and_then(|shape| to_degrees.apply(shape)) {
            Ok(shape) => shapes.push((name, shape)),
            Err(BadShape::Missing) => {}
            Err(cause) => return Err(Error::BadFeature { row: feature.row, cause }),
        }
        Ok(())
    })?;
    Ok(shapes)
}

/// The best first.
fn naming_fields(fields: &[Field]) -> Vec<usize> {
    let rank = |place: usize| {
        // The last word of `pile_id`, `Pile ID` or `PileName`.
        let heading = &fields[place].name;
        let spaced = heading.replace("Name", " Name").to_ascii_lowercase();
        let last_word = spaced.rsplit(['_', ' ']).next()?;
        Some((NAME_FIELDS.iter().position(|name| *name == last_word)?, heading.len(), place))
    };
    let mut ranked: Vec<_> = (0..fields.len()).filter_map(rank).collect();
    ranked.sort();
    ranked.into_iter().take(MAX_NAMING_FIELDS).map(|(.., place)| place).collect()
}
