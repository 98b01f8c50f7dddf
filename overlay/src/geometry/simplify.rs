//! Douglas and Peucker's simplification, in time that grows no faster than the line.

use super::shape::{Path, distance_squared_to_edge};

/// The method takes quadratic time on a zigzag, so a line is simplified in runs of this many edges.
const RUN_EDGES: usize = 512;

/// Drops the vertices that the line stays within `tolerance` of without them. Both ends are kept.
pub fn simplify(line: &mut Path, tolerance: f64) {
    if line.len() < 3 {
        return;
    }
    let last = line.len() - 1;
    let mut is_kept = vec![false; line.len()];
    let mut spans: Vec<_> = (0..last).step_by(RUN_EDGES).map(|start| (start, last.min(start + RUN_EDGES))).collect();
    while let Some((start, end)) = spans.pop() {
        is_kept[start] = true;
        is_kept[end] = true;
        let mut farthest = None;
        let mut greatest_squared = tolerance * tolerance;
        for (index, &vertex) in line.iter().enumerate().take(end).skip(start + 1) {
            let squared = distance_squared_to_edge(vertex, line[start], line[end]);
            if squared > greatest_squared {
                farthest = Some(index);
                greatest_squared = squared;
            }
        }
        if let Some(index) = farthest {
            spans.extend([(start, index), (index, end)]);
        }
    }
    let mut is_kept = is_kept.into_iter();
    line.retain(|_| is_kept.next() == Some(true));
}
