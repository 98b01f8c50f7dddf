//! The georeference in a GMLJP2 box.
//!
//! GML gives coordinates in its system's own axis order, which may be latitude or northing first. Writers that do not
//! keep to that say so in one of several ways, or not at all.

use roxmltree::{Document, Node};
use terra_grid::{AreaOfUse, Crs, Transform};

use crate::{Error, Geotransform, Metadata};

/// The comment by which GDAL marks a file whose first step is to the next row.
const ROWS_FIRST_COMMENT: &str = "GDAL_JP2K_ALT_OFFSETVECTOR_ORDER=TRUE";

#[derive(Clone, Copy, PartialEq)]
enum AxisOrder {
    EastFirst,
    NorthFirst,
}

impl AxisOrder {
    fn to_east_first(self, [first, second]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::EastFirst => [first, second],
            Self::NorthFirst => [second, first],
        }
    }
}

/// Reads a GML rectified grid: the centre of the first pixel and two steps. `None` if the XML is anything else.
pub fn georeference(xml: &str) -> Option<Metadata> {
    let document = Document::parse(xml.trim_end_matches('\0')).ok()?;
    let grid = document.descendants().find(|node| node.has_tag_name("RectifiedGrid"))?;
    let origin = grid.descendants().find(|node| node.has_tag_name("pos") || node.has_tag_name("coordinates"))?;
    let centre = pair(origin)?;
    let mut vectors = grid.descendants().filter(|node| node.has_tag_name("offsetVector"));
    let mut steps = [pair(vectors.next()?)?, pair(vectors.next()?)?];

    let crs_name = grid.descendants().chain(document.descendants()).find_map(|node| node.attribute("srsName"));
    let mut crs = crs_name.map(|name| Crs::parse(name).map_err(Error::from));
    let known_crs = crs.clone().and_then(Result::ok);
    let stated = known_crs.as_ref().map(|crs| stated_order(crs, crs_name.unwrap_or_default(), grid));

    let goes_south_then_east = matches!(steps, [[south, 0.0], [0.0, east]] if south < 0.0 && east > 0.0);
    if stated == Some(AxisOrder::NorthFirst) && (goes_south_then_east || xml.contains(ROWS_FIRST_COMMENT)) {
        steps.reverse();
    }
    let of_steps = order_shown_by(steps).or(stated).unwrap_or(AxisOrder::EastFirst);
    let mut of_centre = of_steps;
    if let (Some(system), Some(stated)) = (&known_crs, stated)
        && stated != of_steps
    {
        match [stated, of_steps].map(|order| is_in_area(system, order.to_east_first(centre))) {
            [true, false] => of_centre = stated,
            [false, true] => {}
            // Naming the system then confirms the order of the steps.
            _ => crs = Some(Err(Error::unusable_crs(format!("its GMLJP2 box is not in the axis order of {system}")))),
        }
    }

    let [per_column, per_row] = steps.map(|step| of_steps.to_east_first(step));
    let geotransform = Some(Geotransform::from_first_centre(of_centre.to_east_first(centre), per_column, per_row));
    Some(Metadata { geotransform, crs, ..Metadata::default() })
}

fn stated_order(crs: &Crs, crs_name: &str, grid: Node) -> AxisOrder {
    // The short form, EPSG:4326, has always meant longitude first.
    let is_short_form = crs_name.to_ascii_lowercase().starts_with("epsg:");
    // Pléiades and SPOT name their axes instead.
    let axis_names = grid.children().filter(|node| node.has_tag_name("axisName"));
    let axis_names: Vec<String> = axis_names.filter_map(|node| Some(node.text()?.trim().to_lowercase())).collect();
    let names_east_first = match &axis_names[..] {
        [first, second] => {
            (first.starts_with("east") || first.starts_with("long"))
                && (second.starts_with("north") || second.starts_with("lat"))
        }
        _ => false,
    };
    if crs.is_north_first() && !is_short_form && !names_east_first {
        AxisOrder::NorthFirst
    } else {
        AxisOrder::EastFirst
    }
}

/// The order in which the steps make a picture with north up. In the other they would mirror it, which is never meant.
fn order_shown_by(steps: [[f64; 2]; 2]) -> Option<AxisOrder> {
    [AxisOrder::EastFirst, AxisOrder::NorthFirst].into_iter().find(|order| {
        let steps = steps.map(|step| order.to_east_first(step));
        matches!(steps, [[east, 0.0], [0.0, south]] if east > 0.0 && south < 0.0)
    })
}

fn is_in_area(crs: &Crs, point: [f64; 2]) -> bool {
    let place = Transform::between(crs, &Crs::wgs84()).ok().and_then(|transform| transform.point(point));
    let Some(place) = place.filter(|[_, lat]| lat.abs() <= 90.0) else { return false };
    AreaOfUse::of(crs).is_none_or(|area| area.distance_m(place) <= area.margin_m)
}

/// The first two numbers in an element.
fn pair(node: Node) -> Option<[f64; 2]> {
    let mut numbers = node.text()?.split([' ', ',', '\n', '\r', '\t']).filter_map(|word| word.parse().ok());
    Some([numbers.next()?, numbers.next()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEGREES: &str = "urn:ogc:def:crs:EPSG::4326";
    const NEW_ZEALAND: &str = "http://www.opengis.net/def/crs/EPSG/0/2193";
    const EAST_FIRST_NAMES: &str = "<axisName>Easting</axisName><axisName>Northing</axisName>";

    fn read(crs: &str, more: &str, centre: &str, [first, second]: [&str; 2]) -> Metadata {
        let origin = format!(r#"<origin><Point srsName="{crs}"><pos>{centre}</pos></Point></origin>"#);
        let steps = format!("<offsetVector>{first}</offsetVector><offsetVector>{second}</offsetVector>");
        georeference(&format!("<RectifiedGrid>{more}{origin}{steps}</RectifiedGrid>")).unwrap()
    }

    #[test]
    fn every_writer_s_axis_order_gives_the_same_grid() {
        let east_first = ["2 0", "0 -2"];
        let north_first = ["0 2", "-2 0"];
        for (what, crs, more, centre, steps, expected) in [
            ("the standard", DEGREES, "", "43 1", north_first, [1.0, 43.0]),
            ("the short form", "epsg:4326", "", "1 43", east_first, [1.0, 43.0]),
            ("named axes", DEGREES, EAST_FIRST_NAMES, "1 43", east_first, [1.0, 43.0]),
            ("rows first", DEGREES, "", "43 1", ["-2 0", "0 2"], [1.0, 43.0]),
            ("no latitude is so high", DEGREES, "", "-122 37", east_first, [-122.0, 37.0]),
            ("the standard, projected", NEW_ZEALAND, "", "5427000 1749000", north_first, [1749e3, 5427e3]),
            ("all unswapped", NEW_ZEALAND, "", "1749000 5427000", east_first, [1749e3, 5427e3]),
            ("only the steps unswapped", NEW_ZEALAND, "", "5427000 1749000", east_first, [1749e3, 5427e3]),
        ] {
            let found = read(crs, more, centre, steps);
            let expected = Geotransform::from_first_centre(expected, [2.0, 0.0], [0.0, -2.0]);
            assert_eq!(found.geotransform, Some(expected), "{what}");
            assert!(found.crs.unwrap().is_ok(), "{what}");
        }
    }

    #[test]
    fn an_order_that_could_be_either_needs_its_system_named() {
        let found = read(DEGREES, "", "1 43", ["2 0", "0 -2"]);
        assert!(found.crs.unwrap().unwrap_err().is_about_crs());
        assert_eq!(found.geotransform.unwrap().apply([0.5, 0.5]), [1.0, 43.0]);
    }
}
