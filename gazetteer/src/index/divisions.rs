//! The administrative divisions that places lie in: their names for labels, and their keys for a query's qualifiers.
//!
//! A division is one county, region or country. These types are stored by postcard, so the order of their fields is
//! part of the format.

use serde::{Deserialize, Serialize};

use crate::score::Score;

/// County, region and country.
pub const ADMIN_LEVELS: usize = 3;
/// Stands for a division that no dataset gave. Its name is empty.
pub const UNKNOWN_DIVISION: u32 = 0;

/// Where a place lies, as the numbers of three divisions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AdminArea {
    pub county: u32,
    pub region: u32,
    pub country: u32,
}

impl AdminArea {
    pub const UNKNOWN: Self = Self { county: UNKNOWN_DIVISION, region: UNKNOWN_DIVISION, country: UNKNOWN_DIVISION };

    /// Smallest first.
    #[inline]
    pub fn divisions(&self) -> [u32; ADMIN_LEVELS] {
        [self.county, self.region, self.country]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Divisions {
    /// By the division's number.
    pub names: Vec<String>,
    /// By the number that a posting holds.
    pub areas: Vec<AdminArea>,
    /// An encoded trie of the names and codes that people type. Its postings are `meanings`.
    pub keys: Vec<u8>,
    pub meanings: Vec<Meaning>,
}

impl Divisions {
    pub fn name(&self, division: u32) -> &str {
        &self.names[division as usize]
    }
}

/// A division that a key may mean. "CA" has two: California and Canada.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Meaning {
    pub division: u32,
    /// Higher for the less likely meanings of the key.
    pub cost: Score,
}
