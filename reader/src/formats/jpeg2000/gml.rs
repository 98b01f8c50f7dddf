//! The georeference in a GMLJP2 box.

use roxmltree::{Document, Node};
use terra_grid::Crs;

use crate::{Error, Geotransform, Metadata};

/// Reads a GML rectified grid: the centre of the first pixel and two steps, in the system's own axis order.
/// `None` if the XML is anything else.
pub fn georeference(xml: &str) -> Option<Metadata> {
    let document = Document::parse(xml.trim_end_matches('\0')).ok()?;
    let grid = document.descendants().find(|node| node.has_tag_name("RectifiedGrid"))?;
    let origin = grid.descendants().find(|node| node.has_tag_name("pos") || node.has_tag_name("coordinates"))?;
    let mut steps = grid.descendants().filter(|node| node.has_tag_name("offsetVector"));
    let mut centre = pair(origin)?;
    let mut per_column = pair(steps.next()?)?;
    let mut per_row = pair(steps.next()?)?;

    let crs_name = grid.descendants().chain(document.descendants()).find_map(|node| node.attribute("srsName"));
    let crs = crs_name.map(|name| Crs::parse(name).map_err(Error::from));
    // The short form, EPSG:4326, has always meant longitude first.
    let is_short_form = crs_name.is_some_and(|name| name.starts_with("EPSG:"));
    if !is_short_form && matches!(&crs, Some(Ok(crs)) if crs.is_north_first()) {
        centre.reverse();
        per_column.reverse();
        per_row.reverse();
    }
    let geotransform = Some(Geotransform::from_first_centre(centre, per_column, per_row));
    Some(Metadata { geotransform, crs, ..Metadata::default() })
}

/// The first two numbers in an element.
fn pair(node: Node) -> Option<[f64; 2]> {
    let mut numbers = node.text()?.split([' ', ',', '\n', '\t']).filter_map(|word| word.parse().ok());
    Some([numbers.next()?, numbers.next()?])
}
