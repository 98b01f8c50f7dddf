//! Builds the indexes from the records.
//!
//! It lists every record's keys, merges the records that are one place, and numbers the places by importance. Each
//! index is then a rearrangement of those keys and places. The same records always give the same bytes.

mod divisions;
mod duplicates;
mod name_keys;
mod places;

use rayon::prelude::*;

use super::{
    divisions::Divisions,
    kd_tree::KdTree,
    names::EncodedPartition,
    posting::Posting,
    trie::{Trie, reversed},
};
use crate::records::Records;
use divisions::DivisionsBuilder;
use name_keys::{NameKey, NameType};
pub use places::MergedPlaces;

pub struct IndexBuilder {
    pub merged: MergedPlaces,
    pub divisions: Divisions,
    /// Every key of every record, sorted.
    keys: Vec<NameKey>,
}

impl IndexBuilder {
    /// The records must be sorted by dataset and id.
    pub fn new(records: &Records) -> Self {
        let keys = name_keys::sorted_keys(records);
        let representatives = duplicates::representatives(records, &keys);
        let mut divisions = DivisionsBuilder::new(records);
        let mut merged = MergedPlaces::new(records, &representatives, &mut divisions);
        merged.mark_same_labels(records, &keys);
        Self { merged, divisions: divisions.finish(), keys }
    }

    pub fn kd_tree(&self) -> KdTree {
        KdTree::new(self.merged.places.iter().map(|place| self.merged.posting_of(place.record)).collect())
    }

    /// An encoded trie of the main names, each spelled backwards. It finds the names that have two early typos.
    pub fn reversed_keys(&self) -> Vec<u8> {
        let mut reversed_keys = Vec::new();
        for namesakes in self.keys.chunk_by(NameKey::has_same_text) {
            if namesakes.iter().any(|key| key.name_type == NameType::Main) {
                reversed_keys.push(reversed(&namesakes[0].text));
            }
        }
        reversed_keys.par_sort_unstable();
        Trie::encode(reversed_keys.iter().map(String::as_str))
    }

    /// The name index, in the order of its partitions' first bytes.
    pub fn name_partitions(&self) -> Vec<EncodedPartition> {
        self.keys
            .par_chunk_by(|a, b| a.first_byte() == b.first_byte())
            .map(|keys| EncodedPartition {
                first_byte: keys[0].first_byte(),
                keys: Trie::encode(keys.iter().map(|key| &*key.text)),
                postings: keys.iter().map(|key| self.posting_under(key)).collect(),
            })
            .collect()
    }

    fn posting_under(&self, key: &NameKey) -> Posting {
        let posting = self.merged.posting_of(key.record);
        Posting { rank: posting.rank - key.name_type.cost() as i16, ..posting }
    }
}
