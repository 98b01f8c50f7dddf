//! Turns records into distinct places: pools what duplicates say, numbers the places, and marks the ambiguous ones.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{
    divisions::DivisionsBuilder,
    name_keys::{NameKey, NameType},
};
use crate::{
    index::{
        divisions::{AdminArea, UNKNOWN_DIVISION},
        posting::{self, Posting},
    },
    kind,
    records::Records,
    score::Score,
};

pub struct MergedPlaces {
    /// Most important first. A place's number is its position here.
    pub places: Vec<MergedPlace>,
    /// The records that a preferred dataset's record stands for.
    pub duplicates: Vec<u32>,
    /// For each record, the posting of its place.
    postings: Vec<Posting>,
}

pub struct MergedPlace {
    /// The record that gives the name and position.
    pub record: u32,
    /// The record's own, or else a duplicate's.
    pub population: u32,
    /// Its name and area do not tell it from another place, so its label needs a landmark.
    pub is_ambiguous: bool,
}

/// What a place's records say between them.
#[derive(Clone, Copy)]
struct Attributes {
    importance: Score,
    population: u32,
    area: AdminArea,
}

/// A place under the parts of its label. Sorts the places with one label together, most important first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LabelledPlace<'a> {
    area: u32,
    name: &'a str,
    place: u32,
}

impl MergedPlaces {
    /// `representatives` gives, for each record, the record that stands for its place.
    pub(super) fn new(records: &Records, representatives: &[u32], divisions: &mut DivisionsBuilder) -> Self {
        let representative = |record: u32| representatives[record as usize];
        let (mut kept, mut duplicates): (Vec<u32>, Vec<u32>) =
            (0..records.rows.len() as u32).partition(|&record| representative(record) == record);
        duplicates.par_sort_unstable_by_key(|&record| records.row(record).identity());

        let mut attributes = Vec::with_capacity(records.rows.len());
        for row in &records.rows {
            let area = divisions.area_of_address(row.address);
            attributes.push(Attributes { importance: row.importance, population: row.population, area });
        }
        for &duplicate in &duplicates {
            let other = attributes[duplicate as usize];
            attributes[representative(duplicate) as usize].fill_gaps(other);
        }

        // The sort is stable, so ties stay in the order of dataset and id, and the same records give the same file.
        kept.par_sort_by_key(|&record| {
            let Attributes { importance, population, .. } = attributes[record as usize];
            Reverse((importance, population))
        });

        let mut postings = vec![Posting::zeroed(); records.rows.len()];
        let mut places = Vec::with_capacity(kept.len());
        for (record, place) in kept.into_iter().zip(0..) {
            let row = records.row(record);
            let Attributes { importance, population, area } = attributes[record as usize];
            postings[record as usize] = Posting {
                place,
                area: divisions.number_area(area),
                units: posting::to_units(row.position),
                rank: importance as i16,
                kind: row.kind,
            };
            places.push(MergedPlace { record, population, is_ambiguous: area == AdminArea::UNKNOWN });
        }
        for &duplicate in &duplicates {
            postings[duplicate as usize] = postings[representative(duplicate) as usize];
        }
        Self { places, duplicates, postings }
    }

    pub(super) fn posting_of(&self, record: u32) -> Posting {
        self.postings[record as usize]
    }

    /// Marks as ambiguous the places that have the same name and area as another.
    pub(super) fn mark_same_labels(&mut self, records: &Records, sorted_keys: &[NameKey]) {
        let mut labelled = Vec::new();
        for namesakes in sorted_keys.chunk_by(NameKey::has_same_text).filter(|namesakes| namesakes.len() > 1) {
            labelled.clear();
            for key in namesakes.iter().filter(|key| key.name_type == NameType::Main) {
                let Posting { area, place, .. } = self.posting_of(key.record);
                let name = &records.row(self.places[place as usize].record).name;
                labelled.push(LabelledPlace { area, name, place });
            }
            labelled.sort_unstable();
            labelled.dedup();
            for same_label in labelled.chunk_by(|a, b| a.area == b.area && a.name == b.name) {
                self.mark_same_label(records, same_label);
            }
        }
    }

    fn mark_same_label(&mut self, records: &Records, same_label: &[LabelledPlace]) {
        let [first, others @ ..] = same_label else { return };
        if others.is_empty() {
            return;
        }
        // The most important of them keeps the plain label, if it is a town with a known population.
        let first = &mut self.places[first.place as usize];
        let is_known_town = first.population > 0 && kind::is_settlement(records.kind(records.row(first.record)));
        if !is_known_town {
            first.is_ambiguous = true;
        }
        for other in others {
            self.places[other.place as usize].is_ambiguous = true;
        }
    }
}

impl Attributes {
    /// Takes from a duplicate what is unknown here. It takes no division if the two differ on the country or region.
    fn fill_gaps(&mut self, other: Self) {
        if self.population == 0 {
            self.population = other.population;
            self.importance = self.importance.max(other.importance);
        }
        let agrees = |own: u32, other: u32| own == UNKNOWN_DIVISION || own == other;
        if agrees(self.area.country, other.area.country) && agrees(self.area.region, other.area.region) {
            self.area.country = other.area.country;
            self.area.region = other.area.region;
            if self.area.county == UNKNOWN_DIVISION {
                self.area.county = other.area.county;
            }
        }
    }
}
