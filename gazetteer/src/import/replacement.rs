//! Decides which earlier records an import replaces.
//!
//! A row replaces the one with the same dataset and id. But the rows of a user's file need not have ids, so such a file
//! replaces its earlier version whole. An earlier file is that version if it had the same path, or the same name and
//! mostly the same places. Another client's `sites.csv` is not.

use std::{collections::HashSet, ops::Range};

use rayon::prelude::*;

use crate::records::{Dataset, Record, Records};

/// Places are compared to a thousandth of a degree, about 100 m, so that a change of precision makes no difference.
const STEPS_PER_DEGREE: f64 = 1000.0;

/// A user's file that this import has read whole.
pub struct UserFileRows {
    pub dataset: u32,
    /// Its range of the records.
    pub rows: Range<usize>,
}

/// What tells a place in two versions of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RoughPlace<'a> {
    name: &'a str,
    steps: [i32; 2],
}

impl<'a> RoughPlace<'a> {
    fn of(row: &'a Record) -> Self {
        Self { name: &row.name, steps: row.position.map(|degrees| (degrees * STEPS_PER_DEGREE).round() as i32) }
    }
}

/// Drops the earlier versions of `new_files`. The rows of earlier imports are the first `earlier_row_count`.
pub fn drop_replaced_files(records: &mut Records, earlier_row_count: usize, new_files: &[UserFileRows]) {
    let replaced = replaced_datasets(records, earlier_row_count, new_files);
    let mut rows_seen = 0;
    records.rows.retain(|row| {
        let is_earlier = rows_seen < earlier_row_count;
        rows_seen += 1;
        !(is_earlier && replaced.contains(&row.dataset))
    });
}

fn replaced_datasets(records: &Records, earlier_row_count: usize, new_files: &[UserFileRows]) -> HashSet<u32> {
    let datasets = records.datasets.values();
    let mut earlier_places = vec![Vec::new(); datasets.len()];
    for row in &records.rows[..earlier_row_count] {
        if records.dataset(row).is_user_file() {
            earlier_places[row.dataset as usize].push(RoughPlace::of(row));
        }
    }

    let mut replaced = HashSet::new();
    // A file that gave no row at all replaces nothing.
    for file in new_files.iter().filter(|file| !file.rows.is_empty()) {
        let Dataset::UserFile { path, name, .. } = &datasets[file.dataset as usize] else { continue };
        let new_places: HashSet<RoughPlace> = records.rows[file.rows.clone()].iter().map(RoughPlace::of).collect();
        for (number, earlier) in datasets.iter().enumerate() {
            let Dataset::UserFile { path: earlier_path, name: earlier_name, .. } = earlier else { continue };
            if earlier_path == path || (earlier_name == name && are_mostly_in(&earlier_places[number], &new_places)) {
                replaced.insert(number as u32);
            }
        }
    }
    replaced
}

fn are_mostly_in(earlier_places: &[RoughPlace], new_places: &HashSet<RoughPlace>) -> bool {
    let kept = earlier_places.iter().filter(|place| new_places.contains(place)).count();
    kept > earlier_places.len() / 2
}

/// Sorts the rows by dataset and id, and keeps the last of each. It inherits the translations of the first.
pub fn keep_latest_of_each_id(rows: &mut Vec<Record>) {
    rows.par_sort_by(|a, b| a.identity().cmp(&b.identity()));
    // `dedup_by` keeps the first of a run, so the later row is moved into its place.
    rows.dedup_by(|later, kept| {
        let is_update = later.identity() == kept.identity();
        if is_update {
            later.translations = std::mem::take(&mut kept.translations);
            std::mem::swap(later, kept);
        }
        is_update
    });
}
