//! The lines or polygons of a shapefile, with the names in its `.dbf` and the system in its `.prj`.

use std::collections::HashMap;

use geo::{Contains, Coord, Geometry, LineString, MultiLineString, MultiPolygon, Polygon, Winding};

use super::{FeatureLayer, name_among};
use crate::tables::budget::bytes_of;
use crate::tables::dbf::beside;
use crate::{Error, Result, Scratch, Source, sidecar, tables};

const FILE_CODE: [u8; 4] = [0, 0, 0x27, 0x0a];
const FILE_HEADER_BYTES: usize = 100;
const RECORD_HEADER_BYTES: usize = 8;
/// Within a record, after its type and its box.
const COUNTS_OFFSET: usize = 36;
/// The types with heights or measures are 10 or 20 more, and start with the same bytes.
const POLYLINE: usize = 3;
const POLYGON: usize = 5;

pub fn read(shp: &Source, scratch: &Scratch) -> Result<FeatureLayer> {
    let bytes = bytes_of(&*shp.open(scratch)?)?;
    if !bytes.starts_with(&FILE_CODE) {
        return Err(Error::corrupt("it is not a shapefile"));
    }
    let prj = beside(shp, "prj", scratch).map(|prj| sidecar::read_text(&prj, scratch)).transpose()?;
    let crs = prj.as_deref().map(sidecar::prj).transpose()?;
    let mut names = names_by_record(shp, scratch)?;

    let mut features = Vec::new();
    let mut rest = bytes.get(FILE_HEADER_BYTES..).ok_or(Error::Truncated)?;
    let mut number = 0;
    while let Some((&[.., a, b, c, d], after_header)) = rest.split_first_chunk::<RECORD_HEADER_BYTES>() {
        let record_bytes = 2 * u32::from_be_bytes([a, b, c, d]) as usize;
        let (record, after) = after_header.split_at_checked(record_bytes).ok_or(Error::Truncated)?;
        rest = after;
        number += 1;
        let geometry = match number_at(record, 0).ok_or(Error::Truncated)? % 10 {
            POLYLINE => Geometry::from(MultiLineString(parts(record).ok_or(Error::Truncated)?)),
            POLYGON => Geometry::from(polygons(parts(record).ok_or(Error::Truncated)?)),
            _ => continue,
        };
        features.push((names.remove(&number), geometry));
    }
    Ok(FeatureLayer { crs, features })
}

fn names_by_record(shp: &Source, scratch: &Scratch) -> Result<HashMap<u64, String>> {
    let Some(dbf) = beside(shp, "dbf", scratch) else { return Ok(HashMap::new()) };
    let mut names = HashMap::new();
    for table in tables::read(&dbf, &<[String]>::len, scratch)? {
        for row in table.rows {
            let name = name_among(table.headings.iter().map(String::as_str).zip(row.cells));
            names.extend(name.map(|name| (row.line, name)));
        }
    }
    Ok(names)
}

fn number_at(record: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*record.get(offset..)?.first_chunk()?) as usize)
}

fn parts(record: &[u8]) -> Option<Vec<LineString>> {
    let part_count = number_at(record, COUNTS_OFFSET)?;
    let point_count = number_at(record, COUNTS_OFFSET + 4)?;
    let start_of = |part: usize| {
        if part < part_count { number_at(record, COUNTS_OFFSET + 8 + 4 * part) } else { Some(point_count) }
    };
    let (numbers, _) = record.get(COUNTS_OFFSET + 8 + 4 * part_count..)?.as_chunks::<8>();
    let (points, _) = numbers.as_chunks::<2>();
    let corner = |&[x, y]: &[[u8; 8]; 2]| Coord { x: f64::from_le_bytes(x), y: f64::from_le_bytes(y) };
    let part = |part: usize| Some(points.get(start_of(part)?..start_of(part + 1)?)?.iter().map(corner).collect());
    (0..part_count).map(part).collect()
}

/// Outer rings run clockwise. One that runs the other way is a hole, unless it lies in none of them.
fn polygons(rings: Vec<LineString>) -> MultiPolygon {
    let (outer, holes): (Vec<_>, Vec<_>) = rings.into_iter().partition(Winding::is_cw);
    let mut polygons: Vec<Polygon> = outer.into_iter().map(|ring| Polygon::new(ring, Vec::new())).collect();
    for hole in holes {
        match polygons.iter_mut().find(|polygon| hole.coords().any(|corner| polygon.contains(corner))) {
            Some(polygon) => polygon.interiors_push(hole),
            None => polygons.push(Polygon::new(hole, Vec::new())),
        }
    }
    MultiPolygon(polygons)
}
