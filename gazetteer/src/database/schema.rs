//! The tables of the database, and the names of its blobs. All of this is the stored format.

use serde::{Deserialize, Serialize};

use crate::{records::Dataset, score::Score};

/// Kept as SQLite's `user_version`.
pub const FORMAT_VERSION: u32 = 1;

// Postings and the k-d tree's nodes are stored as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

/// In `records`, the places come first, and `number` is the place's number. Their duplicates follow. `source` is the
/// dataset. `merged_population` and `ambiguous` are worked out for the place, and the rest is as it was imported.
pub const CREATE_TABLES: &str = "
    CREATE TABLE parts (name TEXT NOT NULL UNIQUE, bytes BLOB NOT NULL);
    CREATE TABLE records (
        number INTEGER PRIMARY KEY, source INTEGER, id TEXT, name TEXT, kind INTEGER, address INTEGER,
        lon REAL, lat REAL, population INTEGER, importance INTEGER,
        merged_population INTEGER, ambiguous INTEGER, alternates TEXT, translations TEXT
    );";

/// The names of the rows of `parts`.
pub mod part {
    // Encoded by postcard.
    pub const CONTENTS: &str = "summary";
    pub const DIVISIONS: &str = "geography";
    pub const ADDRESSES: &str = "addresses";
    pub const CODE_NAMES: &str = "code names";

    // The k-d tree's two arrays.
    pub const TREE_NODES: &str = "tree nodes";
    pub const TREE_POSTINGS: &str = "tree spots";

    /// The trie of the main names, spelled backwards.
    pub const REVERSED_KEYS: &str = "reversed keys";

    /// The trie of one partition of the name index.
    pub fn name_keys(first_byte: u8) -> String {
        format!("keys {first_byte}")
    }

    /// The array of postings of one partition of the name index.
    pub fn name_postings(first_byte: u8) -> String {
        format!("spots {first_byte}")
    }
}

/// What the database holds: the small lists that every query needs.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub datasets: Vec<Dataset>,
    pub kinds: Vec<String>,
    /// That of the most important place.
    pub max_rank: Score,
    /// The first byte of each partition of the name index, in order.
    pub partition_bytes: Vec<u8>,
}
