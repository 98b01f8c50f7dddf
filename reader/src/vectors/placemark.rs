//! One placemark of KML, as it is gathered.
//!
//! The `kml` crate builds its shape, from a copy of just the elements that make shapes. Given a whole file, that crate
//! fails it for one bad placemark, drops values in CDATA, and never returns from one that is cut short.

use geo::{Geometry, GeometryCollection};
use kml::Kml;
use quick_xml::escape::escape;

use super::feature::BadShape;

const FOLDER_FIELD: &str = "folder";

pub struct Placemark {
    /// Names and values.
    pub fields: Vec<(String, String)>,
    /// Well-formed KML, once the placemark has ended.
    shapes: String,
}

impl Placemark {
    pub fn in_folder(folder: Option<&str>) -> Self {
        let mut placemark = Self { fields: Vec::new(), shapes: String::new() };
        placemark.add_field(Some(FOLDER_FIELD.to_owned()), folder.unwrap_or_default());
        placemark
    }

    pub fn add_field(&mut self, name: Option<String>, value: &str) {
        if let Some(name) = name.filter(|_| !value.trim().is_empty()) {
            self.fields.push((name, value.to_owned()));
        }
    }

    pub fn begin(&mut self, tag: &str) {
        if makes_shapes(tag) {
            self.shapes += &format!("<{tag}>");
        } else if tag == "Track" {
            self.shapes += "<LineString><coordinates>";
        }
    }

    /// `text` is what the element held.
    pub fn end(&mut self, tag: &str, text: &str) {
        if tag == "Point" && self.shapes.ends_with("<Point>") {
            // The crate panics at a point with no coordinates.
            self.shapes.truncate(self.shapes.len() - "<Point>".len());
        } else if makes_shapes(tag) {
            self.shapes += &format!("</{tag}>");
        } else if tag == "coordinates" && !text.trim().is_empty() {
            // Spaces part the points, but people also put them after the commas within one.
            let points = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
            self.shapes += &format!("<coordinates>{}</coordinates>", escape(points));
        } else if tag == "coord" {
            let point = text.split_whitespace().collect::<Vec<_>>().join(",");
            self.shapes += &format!("{} ", escape(point));
        } else if tag == "Track" {
            self.shapes += "</coordinates></LineString>";
        }
    }

    pub fn shape(&self) -> Result<Geometry, BadShape> {
        if self.shapes.is_empty() {
            return Err(BadShape::Missing);
        }
        let parsed: Kml =
            format!("<MultiGeometry>{}</MultiGeometry>", self.shapes).parse().map_err(BadShape::malformed)?;
        let Kml::MultiGeometry(members) = parsed else { return Err(BadShape::Missing) };
        GeometryCollection::try_from(members).map(Geometry::GeometryCollection).map_err(BadShape::malformed)
    }
}

/// The members of a `MultiGeometry` are simply listed.
fn makes_shapes(tag: &str) -> bool {
    matches!(tag, "Point" | "LineString" | "LinearRing" | "Polygon" | "outerBoundaryIs" | "innerBoundaryIs")
}
