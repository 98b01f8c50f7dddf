//! Joins the pieces of contours from neighbouring patches into whole lines.

use std::collections::{BTreeMap, LinkedList};

use super::ContourLine;
use super::trace::{Crossing, Piece};

/// The lines that may yet grow.
#[derive(Default)]
pub struct Joiner {
    by_start: BTreeMap<Crossing, Chain>,
    start_by_end: BTreeMap<Crossing, Crossing>,
}

/// Pieces that each start where the last ended. They are copied into one line only once it is whole.
struct Chain {
    level: i32,
    start: Crossing,
    end: Crossing,
    pieces: LinkedList<Vec<[f64; 2]>>,
}

impl Joiner {
    /// Gives back the line that the piece closes, if it does.
    pub fn add(&mut self, Piece { line, ends }: Piece) -> Option<ContourLine> {
        let Some([start, end]) = ends else { return Some(line) };
        let mut chain = Chain { level: line.level, start, end, pieces: [line.points].into() };
        if let Some(before) = self.start_by_end.remove(&start).and_then(|start| self.by_start.remove(&start)) {
            chain = before.then(chain);
        }
        if chain.start == chain.end {
            return Some(chain.into_line());
        }
        if let Some(after) = self.by_start.remove(&end) {
            chain = chain.then(after);
        }
        self.start_by_end.insert(chain.end, chain.start);
        self.by_start.insert(chain.start, chain);
        None
    }

    /// Takes out the lines of which neither end may grow.
    pub fn take_finished(&mut self, may_grow: impl Fn(&Crossing) -> bool) -> Vec<ContourLine> {
        let mut lines = Vec::new();
        for (_, chain) in self.by_start.extract_if(.., |_, chain| !may_grow(&chain.start) && !may_grow(&chain.end)) {
            self.start_by_end.remove(&chain.end);
            lines.push(chain.into_line());
        }
        lines
    }
}

impl Chain {
    fn then(mut self, mut next: Self) -> Self {
        self.pieces.append(&mut next.pieces);
        Self { end: next.end, ..self }
    }

    fn into_line(self) -> ContourLine {
        let mut points = Vec::with_capacity(self.pieces.iter().map(Vec::len).sum());
        for piece in self.pieces {
            points.extend_from_slice(if points.is_empty() { &piece } else { &piece[1..] });
        }
        ContourLine { level: self.level, points }
    }
}

#[cfg(test)]
mod tests {
    use super::super::trace::Patch;
    use super::*;

    const SIDE: usize = 25;

    /// Each line's level, whether it is closed, and its legs, in an order that does not depend on where it starts.
    fn lines_by_patches_of(cells: usize, heights: &[f32]) -> Vec<(i32, bool, Vec<String>)> {
        let mut joiner = Joiner::default();
        let mut lines = Vec::new();
        for top in (0..SIDE - 1).step_by(cells) {
            for left in (0..SIDE - 1).step_by(cells) {
                let mut patch = Patch::new([left as i64, top as i64], cells + 1, cells + 1);
                for row in 0..=cells {
                    patch.set(0, row, &heights[(top + row) * SIDE + left..][..=cells]);
                }
                lines.extend(patch.trace(0.5, 100_000).unwrap().into_iter().filter_map(|piece| joiner.add(piece)));
            }
            lines.extend(joiner.take_finished(|end| end.is_on_row((top + cells) as i64)));
        }
        lines.extend(joiner.take_finished(|_| false));
        let describe = |line: &ContourLine| {
            let mut legs: Vec<String> = line.points.windows(2).map(|leg| format!("{leg:?}")).collect();
            legs.sort();
            (line.level, line.is_closed(), legs)
        };
        let mut described: Vec<_> = lines.iter().filter(|line| line.has_length()).map(describe).collect();
        described.sort();
        described
    }

    #[test]
    fn lines_joined_from_small_patches_are_those_of_one_large_patch() {
        let mut random = fastrand::Rng::with_seed(18);
        for gap_share in [0.0, 0.03, 0.3] {
            let mut height = || if random.f64() < gap_share { f32::NAN } else { random.i32(-12..12) as f32 / 10.0 };
            let heights: Vec<f32> = (0..SIDE * SIDE).map(|_| height()).collect();
            let whole = lines_by_patches_of(SIDE - 1, &heights);
            assert!(whole.len() > 50);
            for cells in [1, 4, 12] {
                assert_eq!(lines_by_patches_of(cells, &heights), whole, "patches of {cells} cells");
            }
        }
    }
}
