//! Douglas and Peucker's simplification, in time that grows no faster than the line.

use super::shape::{Path, Vertex, distance_squared_to_edge};

/// The method takes quadratic time on a zigzag, so a line is simplified in runs of this many edges.
const RUN_EDGES: usize = 512;

/// Drops the vertices that the line stays within `tolerance` of without them. Both ends are kept.
pub fn simplify(line: &mut Path, tolerance: f64) {
    let last = line.len() - 1;
    let mut kept = 1;
    for start in (0..last).step_by(RUN_EDGES) {
        keep_span(line, start, last.min(start + RUN_EDGES), tolerance * tolerance, &mut kept);
    }
    line.truncate(kept);
}

/// Moves the vertices that are needed after `start`, up to `end`, to follow the first `kept` of the line.
fn keep_span(line: &mut [Vertex], start: usize, end: usize, tolerance_squared: f64, kept: &mut usize) {
    let mut farthest = None;
    let mut greatest_squared = tolerance_squared;
    for (index, &vertex) in (start + 1..).zip(&line[start + 1..end]) {
        let squared = distance_squared_to_edge(vertex, line[start], line[end]);
        if squared > greatest_squared {
            farthest = Some(index);
            greatest_squared = squared;
        }
    }
    if let Some(index) = farthest {
        keep_span(line, start, index, tolerance_squared, kept);
        keep_span(line, index, end, tolerance_squared, kept);
    } else {
        line[*kept] = line[end];
        *kept += 1;
    }
}
