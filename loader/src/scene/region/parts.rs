//! Splits a region into its connected parts.

use super::Region;

impl Region {
    /// Pixels are connected along rows, columns and diagonals. The parts are in order of their first pixels.
    pub fn parts(&self) -> Vec<Self> {
        let runs = &self.0;
        let mut links = Links((0..runs.len()).collect());
        let mut first_above = 0;
        for (index, run) in runs.iter().enumerate() {
            while (runs[first_above].y, runs[first_above].end) < (run.y - 1, run.start) {
                first_above += 1;
            }
            let touches = |above: &usize| runs[*above].y == run.y - 1 && runs[*above].start <= run.end;
            for above in (first_above..index).take_while(touches) {
                links.join(above, index);
            }
        }

        let mut parts: Vec<Self> = Vec::new();
        let mut part_of_first_run = vec![0; runs.len()];
        for (index, run) in runs.iter().enumerate() {
            let first = links.first_of_part(index);
            if first == index {
                part_of_first_run[first] = parts.len();
                parts.push(Self::default());
            }
            parts[part_of_first_run[first]].0.push(*run);
        }
        parts
    }
}

/// For each run, an earlier one of the same part, or itself if it is the first.
struct Links(Vec<usize>);

impl Links {
    fn first_of_part(&mut self, mut run: usize) -> usize {
        while self.0[run] != run {
            // Skipping a link keeps the chains short.
            self.0[run] = self.0[self.0[run]];
            run = self.0[run];
        }
        run
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.first_of_part(one);
        let other = self.first_of_part(other);
        self.0[one.max(other)] = one.min(other);
    }
}
