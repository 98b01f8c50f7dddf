//! Contours as DXF, in release 12, which every CAD program reads. Each is a polyline at its own elevation.
//!
//! A DXF is pairs of lines: a code, and then its value. It has no place for a coordinate system.

use std::io::Write;

use super::ContourLine;
use super::export::Notation;
use crate::{LengthUnit, Result};

pub const CLOSING: &str = "0\nENDSEC\n0\nEOF\n";

const INDEX_LAYER: &str = "CONTOUR_MAJOR";
const INTERMEDIATE_LAYER: &str = "CONTOUR_MINOR";
/// AutoCAD's brown and grey.
const LAYER_COLOURS: [(&str, u8); 2] = [(INDEX_LAYER, 34), (INTERMEDIATE_LAYER, 8)];
const CLOSED_FLAG: u8 = 1;

pub fn opening(notation: &Notation) -> String {
    let drawing_units = match LengthUnit::of_system(&notation.crs) {
        None => 0,
        Some(LengthUnit::Foot | LengthUnit::UsSurveyFoot) => 2,
        Some(LengthUnit::Metre) => 6,
    };
    let header =
        format!("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{drawing_units}\n0\nENDSEC\n");
    let line_types =
        "0\nTABLE\n2\nLTYPE\n70\n1\n0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid\n72\n65\n73\n0\n40\n0.0\n0\nENDTAB\n";
    let layers =
        LAYER_COLOURS.map(|(name, colour)| format!("0\nLAYER\n2\n{name}\n70\n0\n62\n{colour}\n6\nCONTINUOUS\n"));
    let layers = format!("0\nTABLE\n2\nLAYER\n70\n{}\n{}0\nENDTAB\n", layers.len(), layers.concat());
    format!("{header}0\nSECTION\n2\nTABLES\n{line_types}{layers}0\nENDSEC\n0\nSECTION\n2\nENTITIES\n")
}

pub fn write_line(text: &mut Vec<u8>, line: &ContourLine, notation: &Notation) -> Result<()> {
    let layer = if line.is_index() { INDEX_LAYER } else { INTERMEDIATE_LAYER };
    let elevation = notation.interval.elevation(line.level);
    // A closed polyline does not repeat its first point.
    let (flags, points) = if line.is_closed() { (CLOSED_FLAG, &line.points[1..]) } else { (0, &line.points[..]) };
    write!(text, "0\nPOLYLINE\n8\n{layer}\n66\n1\n10\n0.0\n20\n0.0\n30\n{elevation}\n70\n{flags}\n")?;

    let before_x = format!("0\nVERTEX\n8\n{layer}\n10\n");
    let after_y = format!("\n30\n{elevation}\n");
    for &[x, y] in points {
        text.extend_from_slice(before_x.as_bytes());
        notation.write_coordinate(text, x)?;
        text.extend_from_slice(b"\n20\n");
        notation.write_coordinate(text, y)?;
        text.extend_from_slice(after_y.as_bytes());
    }
    Ok(write!(text, "0\nSEQEND\n8\n{layer}\n")?)
}
