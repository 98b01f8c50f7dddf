//! The lines and polygons of a vector file, in longitude and latitude, each with its name.

mod geojson;
mod geopackage;
mod kml;
mod shapefile;
mod wkb;

use geo::{Coord, CoordsIter, Densify, Euclidean, Geometry, LineString, MapCoords};
use terra_grid::{Crs, DatumGrids, Transform};

use crate::formats::catching;
use crate::tables::budget::bytes_of;
use crate::tables::text_of;
use crate::{Error, Result, Scratch, Source, extension_of, is_zip, zip_members};

/// A side that is straight in its file's system is cut into pieces this long, which are as good as straight in any.
const STRAIGHT_M: f64 = 500.0;
/// A shape that would gain more points than this is not on the Earth's scale, and is left as it is.
const MAX_ADDED_POINTS: f64 = 100_000.0;
/// Attributes that name a feature, the best first. They may be the last word of a longer heading.
const NAME_ATTRIBUTES: [&str; 7] = ["name", "title", "label", "pile", "location", "id", "description"];
const EXTENSIONS: [&str; 5] = ["geojson", "json", "gpkg", "shp", "kml"];

/// A name, if it has one, and a shape.
pub type Feature = (Option<String>, Geometry);

/// Features as their file has them.
struct FeatureLayer {
    /// `None` if the file does not say.
    crs: Option<Crs>,
    features: Vec<Feature>,
}

/// Reads GeoJSON, a GeoPackage, a shapefile, KML or KMZ, or a zip of those. Of several layers, it reads all.
pub fn read(source: &Source, grids: &DatumGrids, scratch: &Scratch) -> Result<Vec<Feature>> {
    let mut files = vec![source.clone()];
    if is_zip(source.path()) || extension_of(source.path()) == "kmz" {
        files = zip_members(source.path(), scratch)?;
        let is_hidden =
            |file: &Source| file.path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        files.retain(|file| EXTENSIONS.contains(&extension_of(file.path()).as_str()) && !is_hidden(file));
    }
    let mut features = Vec::new();
    for file in files {
        for layer in catching(|| layers_of(&file, scratch))? {
            features.extend(layer.in_degrees(grids)?);
        }
    }
    Ok(features)
}

pub fn from_geojson(text: &str, grids: &DatumGrids) -> Result<Vec<Feature>> {
    catching(|| geojson::read(text))?.in_degrees(grids)
}

fn layers_of(file: &Source, scratch: &Scratch) -> Result<Vec<FeatureLayer>> {
    match extension_of(file.path()).as_str() {
        "gpkg" => geopackage::read(bytes_of(&*file.open(scratch)?)?),
        "shp" => Ok(vec![shapefile::read(file, scratch)?]),
        "kml" => Ok(vec![kml::read(&text_of(file, scratch)?)?]),
        "geojson" | "json" | "" => Ok(vec![geojson::read(&text_of(file, scratch)?)?]),
        _ => Err(Error::UnreadVectors),
    }
}

impl FeatureLayer {
    fn in_degrees(mut self, grids: &DatumGrids) -> Result<Vec<Feature>> {
        let Some(crs) = self.crs else {
            let is_degrees = |corner: Coord| corner.x.abs() <= 360.0 && corner.y.abs() <= 90.0;
            if !self.features.iter().all(|(_, geometry)| geometry.coords_iter().all(is_degrees)) {
                let cause = "its coordinates are not longitude and then latitude, and it names no coordinate system";
                return Err(Error::unusable_crs(cause));
            }
            return Ok(self.features);
        };
        let to_degrees = Transform::between_using(grids, &crs, &Crs::wgs84())?;
        for (_, geometry) in &mut self.features {
            if !crs.is_geographic() {
                densify(geometry, STRAIGHT_M / crs.metres_per_unit());
            }
            *geometry = geometry.map_coords(|corner| to_degrees.point(corner.into()).unwrap_or([f64::NAN; 2]).into());
        }
        Ok(self.features)
    }
}

fn densify(geometry: &mut Geometry, step: f64) {
    let corners: LineString = geometry.coords_iter().collect();
    let pieces: f64 = corners.lines().map(|side| side.dx().hypot(side.dy()) / step).sum();
    if pieces.is_nan() || pieces > MAX_ADDED_POINTS {
        return;
    }
    match geometry {
        Geometry::LineString(line) => *line = Euclidean.densify(line, step),
        Geometry::MultiLineString(lines) => *lines = Euclidean.densify(lines, step),
        Geometry::Polygon(polygon) => *polygon = Euclidean.densify(polygon, step),
        Geometry::MultiPolygon(polygons) => *polygons = Euclidean.densify(polygons, step),
        Geometry::GeometryCollection(members) => members.iter_mut().for_each(|member| densify(member, step)),
        _ => {}
    }
}

/// From the headings and values of a feature's attributes.
fn name_among<'a>(attributes: impl Iterator<Item = (&'a str, String)>) -> Option<String> {
    let rank = |heading: &str| {
        // The last word of `pile_id`, `Pile ID` or `PileName`.
        let spaced = heading.replace("Name", " Name").to_ascii_lowercase();
        let last_word = spaced.rsplit(['_', ' ']).next()?;
        let position = NAME_ATTRIBUTES.iter().position(|name| *name == last_word)?;
        Some((position, heading.len()))
    };
    let filled = attributes.filter(|(_, value)| !value.trim().is_empty());
    let ranked = filled.filter_map(|(heading, value)| Some((rank(heading)?, value)));
    ranked.min().map(|(_, value)| value.trim().to_owned())
}
