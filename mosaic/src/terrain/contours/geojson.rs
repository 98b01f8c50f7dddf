//! Contours as GeoJSON, a feature to a line of text.

use std::io::Write;

use serde_json::json;
use terra_grid::Crs;

use super::ContourLine;
use super::export::Notation;
use crate::Result;

/// It starts each feature, and is left off the first.
pub const SEPARATOR: &str = ",\n";
pub const CLOSING: &str = "\n]}\n";

pub fn opening(Notation { crs, interval }: &Notation, credit: &str) -> Result<String> {
    let mut members = vec![("type", json!("FeatureCollection")), ("name", json!("contours"))];
    members.push(("interval", json!(interval.elevation(1))));
    members.push(("unit", json!(interval.unit.symbol())));
    if !credit.is_empty() {
        members.push(("attribution", json!(credit)));
    }
    // The standard has dropped this member, but GDAL, QGIS and ArcGIS still read it.
    if *crs != Crs::wgs84() {
        let name = match crs.code() {
            Some(code) => format!("urn:ogc:def:crs:EPSG::{code}"),
            None => crs.wkt()?,
        };
        members.push(("crs", json!({"type": "name", "properties": {"name": name}})));
    }
    let members: Vec<String> = members.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
    Ok(format!("{{{},\"features\":[\n", members.join(",")))
}

pub fn write_line(text: &mut Vec<u8>, line: &ContourLine, notation: &Notation) -> Result<()> {
    let elevation = notation.interval.elevation(line.level);
    let index = line.is_index();
    write!(text, r#"{SEPARATOR}{{"type":"Feature","properties":{{"elevation":{elevation:?},"index":{index}}},"#)?;
    text.extend_from_slice(br#""geometry":{"type":"LineString","coordinates":["#);
    for &[x, y] in &line.points {
        text.push(b'[');
        notation.write_coordinate(text, x)?;
        text.push(b',');
        notation.write_coordinate(text, y)?;
        text.extend_from_slice(b"],");
    }
    // The last point has no comma after it.
    text.pop();
    text.extend_from_slice(b"]}}");
    Ok(())
}
