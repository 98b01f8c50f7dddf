//! A region as a recipe stores it. A ragged edge takes under a byte for each row that it crosses.
//!
//! It is a packed list of integers. For each row with any runs, the list has the step
//! from the row before, the count of starts and ends, and each of those less the one in its place in the row before.

use serde::{Deserialize, Serialize};

use super::{Region, Run};
use crate::report::Rejection;
use crate::scene::packed_numbers::PackedNumbers;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedRegion(PackedNumbers);

impl Region {
    pub fn pack(&self) -> Result<PackedRegion, Rejection> {
        let mut numbers: Vec<i32> = Vec::new();
        let mut y_before = 0;
        let mut columns_before: Vec<i32> = Vec::new();
        for row in self.0.chunk_by(|a, b| a.y == b.y) {
            let columns: Vec<i32> = row.iter().flat_map(|run| [run.start, run.end]).collect();
            columns_before.resize(columns.len(), 0);
            numbers.extend([row[0].y - y_before, columns.len() as i32]);
            numbers.extend(columns.iter().zip(&columns_before).map(|(column, before)| column - before));
            y_before = row[0].y;
            columns_before = columns;
        }
        Ok(PackedRegion(PackedNumbers::of(&numbers)?))
    }
}

impl PackedRegion {
    pub fn unpack(&self) -> Result<Region, Rejection> {
        Ok(self.parse().ok_or_else(|| terra_reader::Error::corrupt("the fill in its recipe cannot be read"))?)
    }

    fn parse(&self) -> Option<Region> {
        let numbers = self.0.unpack()?;
        let mut rest = &numbers[..];
        let mut runs = Vec::new();
        let mut y = 0;
        let mut columns: Vec<i32> = Vec::new();
        while let [rows_down, count, after @ ..] = rest {
            let (steps, after) = after.split_at_checked(usize::try_from(*count).ok()?)?;
            rest = after;
            y += rows_down;
            columns.resize(steps.len(), 0);
            for (column, step) in columns.iter_mut().zip(steps) {
                *column += step;
            }
            runs.extend(columns.as_chunks().0.iter().map(|&[start, end]| Run { y, start, end }));
        }
        Some(runs.into_iter().collect())
    }
}
