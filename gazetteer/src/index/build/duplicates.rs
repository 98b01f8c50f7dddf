//! Finds the records of different datasets that are one place. Two rows of one dataset are never merged.
//!
//! Records that share a key are sorted by latitude, and each is compared with those just north of it. Two of them are a
//! likely pair if they are the same sort of thing, and close enough for that sort. The pairs are then taken surest
//! first, and in each the record of the preferred dataset absorbs the other. A record is absorbed only once, and a
//! place absorbs only one record of each dataset, so two neighbouring Mill Creeks stay two.

use std::collections::HashSet;

use rayon::prelude::*;

use super::name_keys::{NameKey, NameType};
use crate::{
    kind,
    records::{Record, Records},
    sphere,
};

/// A town of this many people is a city, whose centre is less certain.
const MIN_CITY_POPULATION: u32 = 100_000;

// How far apart two namesakes can lie and still be one place.

/// Datasets disagree by this much on where the centre of a city is. No tolerance is greater.
const CITY_TOLERANCE_M: f64 = 25_000.0;
const TOWN_TOLERANCE_M: f64 = 10_000.0;
/// Where the name is only an alternate of one of the towns, which is weaker evidence.
const ALTERNATE_NAME_TOLERANCE_M: f64 = 2_000.0;
/// For summits, lakes and so on, and for a town and a place of no stated kind.
const FEATURE_TOLERANCE_M: f64 = 3_000.0;
/// Two clients' files may each have a "Well 1".
const USER_FEATURE_TOLERANCE_M: f64 = 100.0;

/// A record is compared with this many namesakes to its north, which bounds the work on a file of one repeated name.
const MAX_COMPARISONS: usize = 200;

/// Two records that may be one place. Sorts the surest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LikelyPair {
    shared_name: SharedName,
    distance_m: u32,
    /// The record whose dataset is preferred.
    preferred: u32,
    other: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SharedName {
    MainOfBoth,
    AlternateOfOne,
}

/// For each record, the record that stands for its place: itself, unless a preferred dataset has the place too.
pub fn representatives(records: &Records, sorted_keys: &[NameKey]) -> Vec<u32> {
    let mut pairs: Vec<LikelyPair> = sorted_keys
        .par_chunk_by(NameKey::has_same_text)
        .filter(|namesakes| namesakes.len() > 1)
        .flat_map_iter(|namesakes| likely_pairs(records, namesakes))
        .collect();
    pairs.par_sort_unstable();

    // Each record points to the one that absorbed it, or to itself.
    let record_count = records.rows.len() as u32;
    let mut absorbed_by: Vec<u32> = (0..record_count).collect();
    let mut datasets_of_places = HashSet::new();
    for LikelyPair { preferred, other, .. } in pairs {
        let is_absorbed = absorbed_by[other as usize] != other;
        if is_absorbed {
            continue;
        }
        let place = end_of_chain(&absorbed_by, preferred);
        let is_first_of_dataset = datasets_of_places.insert((place, records.row(other).dataset));
        if is_first_of_dataset {
            absorbed_by[other as usize] = place;
        }
    }
    (0..record_count).map(|record| end_of_chain(&absorbed_by, record)).collect()
}

fn end_of_chain(absorbed_by: &[u32], mut record: u32) -> u32 {
    while absorbed_by[record as usize] != record {
        record = absorbed_by[record as usize];
    }
    record
}

/// Among records that share one key.
fn likely_pairs(records: &Records, namesakes: &[NameKey]) -> Vec<LikelyPair> {
    let latitude = |key: &NameKey| records.row(key.record).latitude();
    let mut namesakes: Vec<&NameKey> =
        namesakes.iter().filter(|key| matches!(key.name_type, NameType::Main | NameType::Alternate)).collect();
    namesakes.sort_by(|a, b| latitude(a).total_cmp(&latitude(b)));

    let mut pairs = Vec::new();
    for (at, southern) in namesakes.iter().enumerate() {
        let max_latitude = latitude(southern) + CITY_TOLERANCE_M / sphere::METRES_PER_DEGREE;
        for northern in namesakes[at + 1..].iter().take(MAX_COMPARISONS) {
            if latitude(northern) > max_latitude {
                break;
            }
            pairs.extend(likely_pair(records, southern, northern));
        }
    }
    pairs
}

fn likely_pair(records: &Records, key_a: &NameKey, key_b: &NameKey) -> Option<LikelyPair> {
    let a = records.row(key_a.record);
    let b = records.row(key_b.record);
    if a.dataset == b.dataset {
        return None;
    }
    let shared_name = match (key_a.name_type, key_b.name_type) {
        (NameType::Main, NameType::Main) => SharedName::MainOfBoth,
        (NameType::Main, _) | (_, NameType::Main) => SharedName::AlternateOfOne,
        _ => return None,
    };
    let distance_m = sphere::distance_m(a.position, b.position);
    if distance_m > tolerance_m(records, a, b, shared_name)? {
        return None;
    }
    let distance_m = distance_m as u32;
    if records.dataset(a) < records.dataset(b) {
        Some(LikelyPair { shared_name, distance_m, preferred: key_a.record, other: key_b.record })
    } else {
        Some(LikelyPair { shared_name, distance_m, preferred: key_b.record, other: key_a.record })
    }
}

/// How far apart two namesakes can lie and still be one place. `None` if they are different sorts of thing.
fn tolerance_m(records: &Records, a: &Record, b: &Record, shared_name: SharedName) -> Option<f64> {
    let kind_a = records.kind(a);
    let kind_b = records.kind(b);
    if kind::is_settlement(kind_a) && kind::is_settlement(kind_b) {
        return Some(settlement_tolerance_m(a, b, shared_name));
    }
    let one_has_no_kind = kind_a == kind::PLACE || kind_b == kind::PLACE;
    if kind::is_settlement(kind_a) || kind::is_settlement(kind_b) {
        return if one_has_no_kind { Some(FEATURE_TOLERANCE_M) } else { None };
    }
    if records.dataset(a).is_user_file() || records.dataset(b).is_user_file() {
        return if kind_a == kind_b || one_has_no_kind { Some(USER_FEATURE_TOLERANCE_M) } else { None };
    }
    if kind_a == kind_b { Some(FEATURE_TOLERANCE_M) } else { None }
}

fn settlement_tolerance_m(a: &Record, b: &Record, shared_name: SharedName) -> f64 {
    let both_are_cities = a.population.min(b.population) >= MIN_CITY_POPULATION;
    let one_is_city = a.population.max(b.population) >= MIN_CITY_POPULATION;
    match shared_name {
        SharedName::MainOfBoth if one_is_city => CITY_TOLERANCE_M,
        SharedName::MainOfBoth => TOWN_TOLERANCE_M,
        SharedName::AlternateOfOne if both_are_cities => CITY_TOLERANCE_M,
        SharedName::AlternateOfOne => ALTERNATE_NAME_TOLERANCE_M,
    }
}
