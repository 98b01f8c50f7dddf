//! Follows contours through one patch of heights, by marching squares.
//!
//! A **node** is a pixel's centre, and a **cell** is the square between four of them. A cell's corners are numbered
//! clockwise from the north-west, and side `n` runs from corner `n` to the next. A line enters a cell by a side that
//! runs from above its level to below it, so higher ground is always on its right.

use super::ContourLine;
use crate::terrain::TerrainError;

/// The level of a node that has no height.
const NO_LEVEL: i32 = i32::MIN;
/// A height that is stored as exactly a contour's is above it, however floats round.
const NUDGE_M: f64 = 0.0005;
/// Added before a cast and taken off after, it makes the cast round down. That is far quicker than `floor`.
const FLOOR_BIAS: i32 = 1 << 30;

const NORTH: usize = 0;
const EAST: usize = 1;
const SOUTH: usize = 2;
const WEST: usize = 3;
/// Each corner's column and row, from the cell's north-west one.
const CORNERS: [[usize; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/// Some heights of a grid, within a border of nodes that have none.
pub struct Patch {
    /// The grid's column and row of the border's first node.
    origin: [i64; 2],
    columns: usize,
    heights: Vec<f32>,
}

/// A line as far as it runs in one patch. Its points are in the grid's pixels, whose first centre is at (0.5, 0.5).
pub struct Piece {
    pub line: ContourLine,
    /// Where it starts and ends, unless it is closed.
    pub ends: Option<[Crossing; 2]>,
}

/// Where a level crosses the side of a cell. Both cells that share the side give the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crossing {
    /// The sum of the rows of the side's two nodes.
    row_sum: i64,
    column_sum: i64,
    level: i32,
}

impl Crossing {
    /// Whether its side lies along a row of nodes.
    pub fn is_on_row(&self, row: i64) -> bool {
        self.row_sum == 2 * row
    }
}

impl Patch {
    /// With no heights yet, for so many nodes from this column and row of the grid.
    pub fn new([column, row]: [i64; 2], columns: usize, rows: usize) -> Self {
        let heights = vec![f32::NAN; (columns + 2) * (rows + 2)];
        Self { origin: [column - 1, row - 1], columns: columns + 2, heights }
    }

    /// Sets a run of heights, from this column and row of the patch.
    pub fn set(&mut self, column: usize, row: usize, heights: &[f32]) {
        self.heights[(row + 1) * self.columns + column + 1..][..heights.len()].copy_from_slice(heights);
    }

    /// Fails if its lines would have far more than `max_points`.
    pub fn trace(&self, interval_m: f64, max_points: usize) -> Result<Vec<Piece>, TerrainError> {
        let mut tracer = Tracer::new(self, interval_m, max_points)?;
        let mut pieces = Vec::new();
        tracer.trace_open_lines(&mut pieces);
        tracer.trace_closed_lines(&mut pieces);
        Ok(pieces)
    }
}

struct Tracer<'a> {
    patch: &'a Patch,
    interval_m: f64,
    /// The highest level that each node is not below.
    levels: Vec<i32>,
    /// Every closed line enters some cell from the north. Each cell's such entries start at this place in `is_traced`.
    first_entries: Vec<u32>,
    is_traced: Vec<bool>,
    /// Of the line being followed.
    points: Vec<[f64; 2]>,
}

/// A cell, by its north-west node, with that node's column and row.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    node: usize,
    column: usize,
    row: usize,
}

impl<'a> Tracer<'a> {
    fn new(patch: &'a Patch, interval_m: f64, max_points: usize) -> Result<Self, TerrainError> {
        let levels_per_m = interval_m.recip();
        let bias = NUDGE_M * levels_per_m + f64::from(FLOOR_BIAS);
        let level = |height: &f32| {
            let level = ((f64::from(*height) * levels_per_m + bias) as i32).wrapping_sub(FLOOR_BIAS);
            if height.is_nan() { NO_LEVEL } else { level }
        };
        let levels: Vec<i32> = patch.heights.iter().map(level).collect();

        let mut entries = 0;
        let first_entry = |pair: &[i32]| {
            let first = entries as u32;
            entries += fall(pair[0], pair[1]);
            first
        };
        let first_entries: Vec<u32> = levels.windows(2).map(first_entry).collect();
        let down_columns = levels.iter().zip(&levels[patch.columns..]);
        let crossings_down: usize = down_columns.map(|(&upper, &lower)| fall(upper, lower) + fall(lower, upper)).sum();
        let crossings_along: usize = levels.windows(2).map(|pair| fall(pair[1], pair[0])).sum();
        if entries + crossings_along + crossings_down > max_points {
            return Err(TerrainError::IntervalTooFine);
        }
        Ok(Self { patch, interval_m, levels, first_entries, is_traced: vec![false; entries], points: Vec::new() })
    }

    /// Those that come in from the patch's border, or from a gap in its heights.
    fn trace_open_lines(&mut self, pieces: &mut Vec<Piece>) {
        let columns = self.patch.columns;
        let last_cell = self.levels.len() - columns - 1;
        // A cell that lacks a height has a node with no level, so the cells round those nodes are all that are tried.
        let mut gaps: Vec<usize> = Vec::new();
        for (node, _) in self.levels.iter().enumerate().filter(|(_, level)| **level == NO_LEVEL) {
            let around = [0, 1, columns, columns + 1].into_iter().filter_map(|back| node.checked_sub(back));
            gaps.extend(around.filter(|&cell| cell < last_cell && self.first_gap_in(cell) == Some(node)));
        }
        for gap in gaps {
            let beside = [
                (gap + columns, NORTH),
                (gap.wrapping_sub(1), EAST),
                (gap.wrapping_sub(columns), SOUTH),
                (gap + 1, WEST),
            ];
            for (node, side) in beside {
                if node >= last_cell || self.first_gap_in(node).is_some() {
                    continue;
                }
                let corners = self.corner_levels(node);
                for level in corners[(side + 1) % 4] + 1..=corners[side] {
                    pieces.push(self.follow(self.cell(node), side, level));
                }
            }
        }
    }

    fn trace_closed_lines(&mut self, pieces: &mut Vec<Piece>) {
        let mut entry = 0;
        for node in 0..self.first_entries.len() - 1 {
            while entry < self.first_entries[node + 1] as usize {
                if !self.is_traced[entry] && self.first_gap_in(node).is_none() {
                    let level = self.levels[node] - (entry - self.first_entries[node] as usize) as i32;
                    pieces.push(self.follow(self.cell(node), NORTH, level));
                }
                entry += 1;
            }
        }
    }

    /// From one side of a cell, until the line comes back there or runs out of heights.
    fn follow(&mut self, first_cell: Cell, first_side: usize, level: i32) -> Piece {
        let level_m = f64::from(level) * self.interval_m;
        let mut cell = first_cell;
        let mut side = first_side;
        self.points.clear();
        let ends = loop {
            self.add_point(cell, side, level_m);
            let corners = self.corner_levels(cell.node);
            if corners.contains(&NO_LEVEL) {
                break Some([self.crossing(first_cell, first_side, level), self.crossing(cell, side, level)]);
            }
            if side == NORTH {
                let entry = self.first_entries[cell.node] as usize + (corners[0] - level) as usize;
                if std::mem::replace(&mut self.is_traced[entry], true) {
                    break None;
                }
            }
            let turn = match (corners[(side + 2) % 4] >= level, corners[(side + 3) % 4] >= level) {
                (true, true) => 1,
                (false, true) => 2,
                (false, false) => 3,
                // A saddle, which the cell's mean height settles.
                (true, false) if self.mean_height(cell.node) >= level_m => 1,
                (true, false) => 3,
            };
            let exit = (side + turn) % 4;
            cell = self.beyond(cell, exit);
            side = (exit + 2) % 4;
        };
        Piece { line: ContourLine { level, points: self.points.clone() }, ends }
    }

    #[inline]
    fn add_point(&mut self, cell: Cell, side: usize, level_m: f64) {
        let from = CORNERS[side];
        let to = CORNERS[(side + 1) % 4];
        let height =
            |[east, south]: [usize; 2]| f64::from(self.patch.heights[cell.node + east + south * self.patch.columns]);
        let fraction = ((height(from) - level_m) / (height(from) - height(to))).clamp(0.0, 1.0);
        let along = |axis: usize, in_patch: usize| {
            let start = (self.patch.origin[axis] + (in_patch + from[axis]) as i64) as f64 + 0.5;
            start + fraction * (to[axis] as i32 - from[axis] as i32) as f64
        };
        let point = [along(0, cell.column), along(1, cell.row)];
        if self.points.last() != Some(&point) {
            self.points.push(point);
        }
    }

    fn crossing(&self, cell: Cell, side: usize, level: i32) -> Crossing {
        let sum = |axis: usize, in_patch: usize| {
            2 * self.patch.origin[axis] + (2 * in_patch + CORNERS[side][axis] + CORNERS[(side + 1) % 4][axis]) as i64
        };
        Crossing { row_sum: sum(1, cell.row), column_sum: sum(0, cell.column), level }
    }

    fn cell(&self, node: usize) -> Cell {
        Cell { node, column: node % self.patch.columns, row: node / self.patch.columns }
    }

    #[inline]
    fn beyond(&self, cell: Cell, side: usize) -> Cell {
        const STEPS: [[isize; 2]; 4] = [[0, -1], [1, 0], [0, 1], [-1, 0]];
        let column = cell.column.wrapping_add_signed(STEPS[side][0]);
        let row = cell.row.wrapping_add_signed(STEPS[side][1]);
        Cell { node: row * self.patch.columns + column, column, row }
    }

    #[inline]
    fn corner_nodes(&self, node: usize) -> [usize; 4] {
        [node, node + 1, node + self.patch.columns + 1, node + self.patch.columns]
    }

    #[inline]
    fn corner_levels(&self, node: usize) -> [i32; 4] {
        let [a, b, c, d] = self.corner_nodes(node);
        [self.levels[a], self.levels[b], self.levels[c], self.levels[d]]
    }

    fn first_gap_in(&self, node: usize) -> Option<usize> {
        self.corner_nodes(node).into_iter().find(|&corner| self.levels[corner] == NO_LEVEL)
    }

    fn mean_height(&self, node: usize) -> f64 {
        self.corner_nodes(node).into_iter().map(|corner| f64::from(self.patch.heights[corner])).sum::<f64>() / 4.0
    }
}

/// How many contours lie between two nodes, if the first is the higher.
#[inline]
fn fall(from: i32, to: i32) -> usize {
    if to != NO_LEVEL && from > to { from.abs_diff(to) as usize } else { 0 }
}
