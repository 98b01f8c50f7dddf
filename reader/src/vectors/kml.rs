//! The paths and polygons of KML's placemarks, as Google Earth saves them.

use geo::{Coord, Geometry, GeometryCollection, LineString, Polygon};
use roxmltree::{Document, Node};

use super::FeatureLayer;
use crate::{Error, Result};

pub fn read(text: &str) -> Result<FeatureLayer> {
    let document = Document::parse(text).map_err(Error::corrupt)?;
    let mut features = Vec::new();
    for placemark in within(document.root(), "Placemark") {
        let mut members = Vec::new();
        for path in within(placemark, "LineString") {
            members.push(Geometry::from(line(path)?));
        }
        for polygon in within(placemark, "Polygon") {
            let Some(outer) = within(polygon, "outerBoundaryIs").next() else { continue };
            let holes = within(polygon, "innerBoundaryIs").flat_map(|inner| within(inner, "LinearRing"));
            members.push(Polygon::new(line(outer)?, holes.map(line).collect::<Result<_>>()?).into());
        }
        let name = placemark.children().find(|child| child.has_tag_name("name")).and_then(|name| name.text());
        let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        features.push((name, Geometry::GeometryCollection(GeometryCollection(members))));
    }
    Ok(FeatureLayer { crs: None, features })
}

fn within<'a, 'input>(node: Node<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |descendant| descendant.has_tag_name(tag))
}

fn line(node: Node) -> Result<LineString> {
    let text = within(node, "coordinates").next().and_then(|coordinates| coordinates.text()).unwrap_or_default();
    // Spaces part the points, but people also put them after the commas within one.
    let text = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let corner = |point: &str| {
        let mut numbers = point.split(',').map(|number| number.parse().ok());
        Some(Coord { x: numbers.next()??, y: numbers.next()?? })
    };
    text.split_whitespace().map(|point| corner(point).ok_or_else(|| Error::NotANumber(point.to_owned()))).collect()
}
