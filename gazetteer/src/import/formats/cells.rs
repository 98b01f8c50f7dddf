//! Reads values out of a row's cells.

use crate::{
    coordinates::{self, Axis},
    error::RejectionCause,
};

/// The trimmed cells of one row.
#[derive(Clone, Copy)]
pub struct Cells<'a>(pub &'a [&'a str]);

impl<'a> Cells<'a> {
    /// Empty if the row ends before this column.
    pub fn get(self, column: usize) -> &'a str {
        self.0.get(column).copied().unwrap_or_default()
    }

    /// Empty also if the file has no such column.
    pub fn optional(self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.get(column))
    }
}

/// The point that a longitude cell and a latitude cell give. It may not be on Earth.
pub fn position(lon: &str, lat: &str) -> Result<[f64; 2], RejectionCause> {
    Ok([angle(lon, Axis::Longitude)?, angle(lat, Axis::Latitude)?])
}

fn angle(cell: &str, axis: Axis) -> Result<f64, RejectionCause> {
    if cell.is_empty() {
        return Err(RejectionCause::NoAngle { axis });
    }
    coordinates::parse_angle(cell, axis).ok_or_else(|| RejectionCause::NotAnAngle { cell: cell.into(), axis })
}

/// GeoNames and GNIS both number their features.
pub fn is_numeric_id(cell: &str) -> bool {
    cell.parse::<u32>().is_ok()
}

/// People come whole, so a mark before three digits groups thousands, whether it is a point or a comma. Before any
/// other number of digits it is a decimal mark. Zero if the cell cannot be read.
pub fn population(cell: &str) -> u32 {
    const DIGITS_IN_GROUP: usize = 3;
    const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'];
    let whole = match cell.rsplit_once(['.', ',']) {
        Some((whole, fraction)) if fraction.len() != DIGITS_IN_GROUP => whole,
        _ => cell,
    };
    whole.replace(GROUP_MARKS, "").parse().unwrap_or(0)
}
