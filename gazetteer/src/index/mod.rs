//! Builds the indexes from the records: one by name, one by position, and one of the areas that qualify a name.

mod dictionary;
mod geography;
mod merge;
mod names;
mod spot;
pub mod tree;
mod typos;

use std::cmp::Reverse;

use rayon::prelude::*;

pub use dictionary::{Dictionary, Match};
pub use geography::{Area, Geography};
pub use names::{BLOCK_SPOTS, Shard};
pub use spot::Spot;
pub use tree::Tree;
pub use typos::{Automaton, MOST_TYPOS, reversed};

use crate::{kind, records::Records};
use geography::GeographyBuilder;
use names::{Entry, Filing};

/// The records as distinct places.
pub struct Index {
    /// Most important first. A place's position here is its number.
    pub places: Vec<Merged>,
    /// The records that another source's record stands for.
    pub duplicates: Vec<u32>,
    pub geography: Geography,
    entries: Vec<Entry>,
    /// For each record, the spot of its place.
    spots: Vec<Spot>,
}

pub struct Merged {
    pub record: u32,
    pub population: u32,
    /// Its name and area do not tell it from another place, so its label needs more.
    pub ambiguous: bool,
}

pub struct EncodedShard {
    pub first_byte: u8,
    pub keys: Vec<u8>,
    pub spots: Vec<Spot>,
}

impl Index {
    pub fn new(records: &Records) -> Self {
        let rows = &records.rows;
        let entries = names::entries(records);
        let kept = merge::representatives(records, &entries);
        let (mut geography, address_areas) = GeographyBuilder::new(records);

        let mut facts: Vec<Facts> = rows
            .iter()
            .map(|row| Facts {
                importance: row.importance,
                population: row.population,
                area: address_areas[row.address as usize],
            })
            .collect();
        let (mut order, mut duplicates): (Vec<u32>, Vec<u32>) =
            (0..rows.len() as u32).partition(|&record| kept[record as usize] == record);
        let identity = |record: u32| (rows[record as usize].source, &rows[record as usize].id);
        duplicates.par_sort_unstable_by_key(|&record| identity(record));
        for &record in &duplicates {
            let other = facts[record as usize];
            facts[kept[record as usize] as usize].absorb(other);
        }
        // Stable, over rows that the importer has sorted by source and id, so that the same names give the same file.
        order
            .par_sort_by_key(|&record| Reverse((facts[record as usize].importance, facts[record as usize].population)));

        let mut spots = vec![bytemuck::Zeroable::zeroed(); rows.len()];
        let mut places = Vec::with_capacity(order.len());
        for (record, place) in order.into_iter().zip(0..) {
            let (row, Facts { importance, population, area }) = (&rows[record as usize], facts[record as usize]);
            let (units, rank) = (Spot::units_of(row.position), importance as i16);
            spots[record as usize] = Spot { place, area: geography.number(area), units, rank, kind: row.kind };
            places.push(Merged { record, population, ambiguous: area == [0; 3] });
        }
        duplicates.iter().for_each(|&record| spots[record as usize] = spots[kept[record as usize] as usize]);

        let mut index = Self { places, duplicates, geography: geography.finish(), entries, spots };
        index.mark_namesakes(records);
        index
    }

    fn mark_namesakes(&mut self, records: &Records) {
        let mut namesakes = Vec::new();
        for entries in self.entries.chunk_by(|a, b| a.key == b.key).filter(|entries| entries.len() > 1) {
            namesakes.clear();
            namesakes.extend(entries.iter().filter(|entry| entry.filing == Filing::Name).map(|entry| {
                let spot = self.spots[entry.record as usize];
                (spot.area, &records.rows[self.places[spot.place as usize].record as usize].name, spot.place)
            }));
            namesakes.sort_unstable();
            namesakes.dedup();
            for same_label in namesakes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                // The best known of them keeps the plain label, if it is a town with people in it.
                let first = &self.places[same_label[0].2 as usize];
                let is_known =
                    first.population > 0 && kind::is_settlement(records.kind(&records.rows[first.record as usize]));
                for &(_, _, place) in &same_label[usize::from(is_known || same_label.len() == 1)..] {
                    self.places[place as usize].ambiguous = true;
                }
            }
        }
    }

    pub fn tree(&self) -> Tree {
        Tree::new(self.places.iter().map(|place| self.spots[place.record as usize]).collect())
    }

    /// An encoded dictionary of the main names, each spelled backwards. See [`Automaton::backward`].
    pub fn reversed_keys(&self) -> Vec<u8> {
        let namesakes = self.entries.chunk_by(|a, b| a.key == b.key);
        let names = namesakes.filter(|entries| entries.iter().any(|entry| entry.filing == Filing::Name));
        let mut keys: Vec<String> = names.map(|entries| reversed(&entries[0].key)).collect();
        keys.par_sort_unstable();
        Dictionary::encode(keys.iter().map(String::as_str))
    }

    pub fn shards(&self) -> Vec<EncodedShard> {
        let first_byte = |entry: &Entry| entry.key.as_bytes()[0];
        let posting = |entry: &Entry| {
            let spot = self.spots[entry.record as usize];
            Spot { rank: spot.rank - entry.filing.cost() as i16, ..spot }
        };
        self.entries
            .par_chunk_by(|a, b| first_byte(a) == first_byte(b))
            .map(|entries| EncodedShard {
                first_byte: first_byte(&entries[0]),
                keys: Dictionary::encode(entries.iter().map(|entry| &*entry.key)),
                spots: entries.iter().map(posting).collect(),
            })
            .collect()
    }
}

/// What a place's sources say between them.
#[derive(Clone, Copy)]
struct Facts {
    importance: kind::Score,
    population: u32,
    area: Area,
}

impl Facts {
    fn absorb(&mut self, other: Self) {
        if self.population == 0 {
            (self.population, self.importance) = (other.population, self.importance.max(other.importance));
        }
        let agree = |level: usize| self.area[level] == 0 || self.area[level] == other.area[level];
        if agree(2) && agree(1) {
            self.area =
                std::array::from_fn(|level| if self.area[level] == 0 { other.area[level] } else { self.area[level] });
        }
    }
}
