//! The keys under which each record is filed, and the shards of the name index that hold them.

use rayon::prelude::*;

use super::{Dictionary, Spot};
use crate::{
    kind::Score,
    records::{NAME_SEPARATOR, Record, Records, Source},
    text,
};

/// A search skips this many postings at a time where none of them can rank high enough.
pub const BLOCK_SPOTS: usize = 64;
/// Inner words are filed only this far into a name, so that the index grows no faster than its input.
const LAST_INNER_WORD: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filing {
    Name,
    Alternate,
    /// GeoNames' own spelling of another script in lower-case ASCII, such as "ba li" for Paris. Few people type one.
    Romanised,
    /// From a later word on: "Tahoe" for Lake Tahoe.
    InnerWords,
}

impl Filing {
    pub fn cost(self) -> Score {
        match self {
            Self::Name => 0,
            Self::Alternate => 230,
            Self::Romanised => 370,
            Self::InnerWords => 380,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The key's first bytes, which settle most comparisons without following the pointer.
    head: u64,
    pub key: Box<str>,
    pub record: u32,
    pub filing: Filing,
}

/// Every key of every record, sorted.
pub fn entries(records: &Records) -> Vec<Entry> {
    let mut entries: Vec<Entry> = records
        .rows
        .par_iter()
        .enumerate()
        .flat_map_iter(|(number, record)| {
            keys(record, *records.source(record) == Source::GeoNames).into_iter().map(move |(key, filing)| {
                let head = u64::from_be_bytes(std::array::from_fn(|at| key.as_bytes().get(at).copied().unwrap_or(0)));
                Entry { head, key: key.into(), record: number as u32, filing }
            })
        })
        .collect();
    entries.par_sort_unstable();
    entries
}

fn keys(record: &Record, is_geonames: bool) -> Vec<(String, Filing)> {
    let mut keys = Vec::new();
    let mut file = |words: &[String], ways, filing| {
        keys.extend(text::spellings(words, ways).into_iter().filter(|key| !key.is_empty()).map(|key| (key, filing)));
    };
    let mut words = text::words(&record.name);
    file(&words, 2, Filing::Name);
    if let Some((before_brackets, _)) = record.name.split_once(" (") {
        words = text::words(before_brackets);
        file(&words, 2, if record.name.ends_with("(historical)") { Filing::Name } else { Filing::Alternate });
    }
    for start in 1..words.len().min(LAST_INNER_WORD + 1) {
        if words[start].len() > 2 && !text::is_generic(&words[start]) {
            file(&words[start..], 1, Filing::InnerWords);
        }
    }
    for name in
        record.alternates.split_terminator(NAME_SEPARATOR).chain(record.translations.split_terminator(NAME_SEPARATOR))
    {
        let is_romanised = is_geonames && name.is_ascii() && name.starts_with(|first: char| first.is_ascii_lowercase());
        file(&text::words(name), 1, if is_romanised { Filing::Romanised } else { Filing::Alternate });
    }
    keys.sort_unstable();
    keys.dedup_by(|later, first| later.0 == first.0);
    keys
}

/// The part of the name index whose keys start with one byte. Shards are built side by side and read only when needed.
pub struct Shard {
    pub dictionary: Dictionary,
    pub spots: Vec<Spot>,
    /// The highest rank in each block of spots.
    pub block_ranks: Vec<Score>,
}

impl Shard {
    pub fn decode(keys: Vec<u8>, spots: Vec<Spot>) -> Option<Self> {
        let block_ranks = spots.chunks(BLOCK_SPOTS).filter_map(|block| block.iter().map(Spot::rank).max()).collect();
        Some(Self { dictionary: Dictionary::decode(keys, spots.len())?, spots, block_ranks })
    }
}
