//! The index that finds a layer's scenes by place: `area/THEME/VINTAGE/LEVEL/COLUMN/ROW/ID`.
//!
//! Each level is a grid of cells of 360° / 2^LEVEL. A scene is filed under the cell that holds its south-west corner,
//! at the finest level whose cells are larger than it is. So it reaches at most one cell further east and north, and a
//! search looks, at each level, in the cells under its box and in one more column and row to the west and south.

use std::ops::{ControlFlow, RangeInclusive};

use serde::{Deserialize, Serialize};
use terra_grid::{Bounds, Layer, Vintage};

use super::tree::{AFTER_ANY_ID, Catalog};
use crate::Result;
use crate::format::from_json;
use crate::scene::Scene;

/// The finest grid has cells of about 600 m. Every second level is used, to halve the scans that a search makes.
const LEVELS: [u32; 9] = [0, 2, 4, 6, 8, 10, 12, 14, 16];
/// A box that spans more columns than this is searched by one scan over all of them.
const MAX_COLUMNS_SCANNED_SINGLY: u32 = 32;

/// What the index holds of a scene: its bounds and date, stored as a JSON array.
#[derive(Serialize, Deserialize)]
pub struct AreaEntry(pub Bounds, pub Vintage);

struct AreaCell {
    column: u32,
    row: u32,
}

impl AreaCell {
    /// A point west or south of the grid's origin falls in its first column or row.
    fn at(level: u32, lon: f64, lat: f64) -> Self {
        let size = cell_degrees(level);
        Self { column: ((lon + 180.0) / size) as u32, row: ((lat + 90.0) / size) as u32 }
    }

    fn prefix(&self, layer: &Layer, level: u32) -> String {
        format!("area/{}/{}/{level:02}/{:05}/{:05}/", layer.theme, layer.vintage, self.column, self.row)
    }
}

fn cell_degrees(level: u32) -> f64 {
    360.0 / f64::from(1 << level)
}

/// One key, or one for each side of 180°.
pub fn keys(scene: &Scene) -> impl Iterator<Item = String> {
    scene.bounds.parts().map(|part| {
        let size = (part.east() - part.west()).max(part.north() - part.south());
        let level = LEVELS.into_iter().rfind(|&level| cell_degrees(level) > size).unwrap_or(0);
        let cell = AreaCell::at(level, part.west(), part.south());
        format!("{}{}", cell.prefix(&scene.layer, level), scene.id)
    })
}

/// Visits the key and entry of every scene that may reach into `area`, which must not cross 180°.
pub fn search(
    catalog: Catalog,
    layer: &Layer,
    area: Bounds,
    mut visit: impl FnMut(&str, AreaEntry) -> Result<()>,
) -> Result<()> {
    for level in LEVELS {
        let south_west = AreaCell::at(level, area.west(), area.south());
        let north_east = AreaCell::at(level, area.east(), area.north());
        let first_row = south_west.row.saturating_sub(1);
        for columns in column_runs(south_west.column.saturating_sub(1), north_east.column) {
            let start = AreaCell { column: *columns.start(), row: first_row }.prefix(layer, level);
            let end = AreaCell { column: *columns.end(), row: north_east.row }.prefix(layer, level) + AFTER_ANY_ID;
            catalog.scan(&start, |key, json| {
                if key >= end.as_str() {
                    return Ok(ControlFlow::Break(()));
                }
                visit(key, from_json(key, json)?)?;
                Ok(ControlFlow::Continue(()))
            })?;
        }
    }
    Ok(())
}

/// The columns that each scan covers. A scan of one column skips the rows outside the box, and a wider one does not.
fn column_runs(first: u32, last: u32) -> Vec<RangeInclusive<u32>> {
    if last - first < MAX_COLUMNS_SCANNED_SINGLY {
        (first..=last).map(|column| column..=column).collect()
    } else {
        vec![first..=last]
    }
}
