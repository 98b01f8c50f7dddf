//! Traces the rings round some of the cells of a grid.

use std::collections::BTreeMap;

use super::footprint::Ring;

/// A corner of a cell, as its column and row.
type Corner = [i32; 2];

/// Round the cells that are set, in cells. The grid starts `margin_cells` before zero, both ways. A ring goes through the
/// middle of each cell's side, which turns a staircase into a slope. Its last point is not its first again.
pub fn rings_round(rows: &[Vec<bool>], margin_cells: usize) -> Vec<Ring> {
    let mut edges = edges(rows);
    let starts: Vec<Corner> = edges.keys().copied().collect();
    let mut rings = Vec::new();
    for mut from in starts {
        // As many sides leave a corner as reach it, so a walk can end only where it began.
        let mut ring = Ring::new();
        while let Some(to) = edges.get_mut(&from).and_then(Vec::pop) {
            ring.push([0, 1].map(|axis| f64::from(from[axis] + to[axis]) / 2.0 - margin_cells as f64));
            from = to;
        }
        if !ring.is_empty() {
            rings.push(ring);
        }
    }
    rings
}

/// The sides that part the cells that are set from the rest, each directed clockwise round its cell. For each corner, it
/// gives the corners that sides lead to from there.
fn edges(rows: &[Vec<bool>]) -> BTreeMap<Corner, Vec<Corner>> {
    let is_set = |cells: Option<&Vec<bool>>, column: usize| cells.and_then(|cells| cells.get(column)) == Some(&true);
    let mut edges: BTreeMap<Corner, Vec<Corner>> = BTreeMap::new();
    for (row, cells) in rows.iter().enumerate() {
        let above = rows.get(row.wrapping_sub(1));
        let below = rows.get(row + 1);
        for column in (0..cells.len()).filter(|column| cells[*column]) {
            let left = column as i32;
            let top = row as i32;
            let right = left + 1;
            let bottom = top + 1;
            let mut add_unless = |has_neighbour: bool, from: Corner, to: Corner| {
                if !has_neighbour {
                    edges.entry(from).or_default().push(to);
                }
            };
            add_unless(is_set(above, column), [left, top], [right, top]);
            add_unless(is_set(Some(cells), column + 1), [right, top], [right, bottom]);
            add_unless(is_set(below, column), [right, bottom], [left, bottom]);
            add_unless(is_set(Some(cells), column.wrapping_sub(1)), [left, bottom], [left, top]);
        }
    }
    edges
}
