//! Finds the records of different sources that are one place. Two rows of one source are never merged.

use std::collections::HashSet;

use rayon::prelude::*;

use super::names::{Entry, Filing};
use crate::{
    kind::{self, PLACE},
    records::{Record, Records},
    sphere,
};

/// Atlases disagree by this much on where the centre of a large city is.
const FARTHEST_M: f64 = 25_000.0;
/// A record is compared with this many namesakes to its north, which bounds the work on a file of one repeated name.
const MOST_COMPARED: usize = 200;

/// For each record, the record that stands for its place: itself, unless a preferred source has the place too.
pub fn representatives(records: &Records, entries: &[Entry]) -> Vec<u32> {
    let mut pairs: Vec<Pair> = entries
        .par_chunk_by(|a, b| a.key == b.key)
        .filter(|namesakes| namesakes.len() > 1)
        .flat_map_iter(|namesakes| pairs(records, namesakes))
        .collect();
    pairs.par_sort_unstable();

    let mut kept: Vec<u32> = (0..records.rows.len() as u32).collect();
    let root = |kept: &[u32], mut record: u32| {
        while kept[record as usize] != record {
            record = kept[record as usize];
        }
        record
    };
    let mut absorbed = HashSet::new();
    for Pair { preferred, other, .. } in pairs {
        let place = root(&kept, preferred);
        if kept[other as usize] == other && absorbed.insert((place, records.rows[other as usize].source)) {
            kept[other as usize] = place;
        }
    }
    (0..kept.len() as u32).map(|record| root(&kept, record)).collect()
}

/// Sorts the surest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    by_alternate: bool,
    distance_m: u32,
    preferred: u32,
    other: u32,
}

fn pairs(records: &Records, namesakes: &[Entry]) -> Vec<Pair> {
    let row = |entry: &Entry| &records.rows[entry.record as usize];
    let mut namesakes: Vec<&Entry> = namesakes.iter().filter(|entry| entry.filing <= Filing::Alternate).collect();
    namesakes.sort_by(|a, b| row(a).position[1].total_cmp(&row(b).position[1]));
    let mut pairs = Vec::new();
    for (at, &a) in namesakes.iter().enumerate() {
        let last_latitude = row(a).position[1] + FARTHEST_M / sphere::METRES_PER_DEGREE;
        for &b in namesakes[at + 1..].iter().take(MOST_COMPARED).take_while(|b| row(b).position[1] <= last_latitude) {
            if row(a).source == row(b).source || a.filing.min(b.filing) != Filing::Name {
                continue;
            }
            let by_alternate = a.filing != b.filing;
            let distance_m = sphere::distance_m(row(a).position, row(b).position);
            if reach_m(records, row(a), row(b), by_alternate).is_some_and(|reach_m| distance_m <= reach_m) {
                let (preferred, other) = if records.source(row(a)) < records.source(row(b)) { (a, b) } else { (b, a) };
                let (preferred, other) = (preferred.record, other.record);
                pairs.push(Pair { by_alternate, distance_m: distance_m as u32, preferred, other });
            }
        }
    }
    pairs
}

/// How far apart two namesakes can lie and still be one place. `None` if they are different sorts of thing.
fn reach_m(records: &Records, a: &Record, b: &Record, by_alternate: bool) -> Option<f64> {
    let kinds = [records.kind(a), records.kind(b)];
    let is_own = records.source(a).is_file() || records.source(b).is_file();
    match kinds.iter().filter(|kind| kind::is_settlement(kind)).count() {
        2 if a.population.min(b.population) >= 100_000 => Some(FARTHEST_M),
        2 if by_alternate => Some(2_000.0),
        2 if a.population.max(b.population) >= 100_000 => Some(FARTHEST_M),
        2 => Some(10_000.0),
        1 if kinds.contains(&PLACE) => Some(3_000.0),
        // Two clients' files may each have a "Well 1".
        0 if is_own && (kinds[0] == kinds[1] || kinds.contains(&PLACE)) => Some(100.0),
        0 if kinds[0] == kinds[1] => Some(3_000.0),
        _ => None,
    }
}
