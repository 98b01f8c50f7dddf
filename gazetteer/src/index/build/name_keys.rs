//! The keys under which each record can be found: its name, its other names, and the later words of its name.

use rayon::prelude::*;

use crate::{
    kind,
    records::{Dataset, Record, Records},
    score::Score,
    text,
};

/// A key may start at one of only this many later words, so that the index grows no faster than its input.
const MAX_LATER_WORDS: usize = 5;
/// No key starts at a shorter word, such as "of" or "No".
const MIN_LATER_WORD_BYTES: usize = 3;
/// How many ways an abbreviation is written out. A main name with "St" is found by both "Saint" and "Sankt".
const MAIN_NAME_EXPANSIONS: usize = 2;
const OTHER_NAME_EXPANSIONS: usize = 1;

/// Which of a record's names a key comes from, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameType {
    Main,
    Alternate,
    /// GeoNames' own spelling of another script in lower-case ASCII, such as "ba li" for Paris. Few people type one.
    Romanised,
    /// The main name from a later word on: "Tahoe" for Lake Tahoe.
    LaterWords,
}

impl NameType {
    /// How much lower a place ranks when it is found by such a name.
    pub fn cost(self) -> Score {
        match self {
            Self::Main => 0,
            Self::Alternate => 230,
            Self::Romanised => 370,
            Self::LaterWords => 380,
        }
    }
}

/// One key of one record. Sorts by its text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct NameKey {
    /// The first bytes of `text`, which decide most comparisons without following the pointer.
    sort_prefix: u64,
    /// Never empty.
    pub text: Box<str>,
    pub record: u32,
    pub name_type: NameType,
}

impl NameKey {
    fn new(text: String, record: u32, name_type: NameType) -> Self {
        let first_bytes = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Self { sort_prefix: u64::from_be_bytes(first_bytes), text: text.into(), record, name_type }
    }

    pub fn first_byte(&self) -> u8 {
        self.text.as_bytes()[0]
    }

    pub fn has_same_text(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// Every key of every record, sorted.
pub fn sorted_keys(records: &Records) -> Vec<NameKey> {
    let mut keys: Vec<NameKey> = records
        .rows
        .par_iter()
        .enumerate()
        .flat_map_iter(|(number, record)| {
            let keys = keys_of(record, records.dataset(record), records.kind(record));
            keys.into_iter().map(move |(text, name_type)| NameKey::new(text, number as u32, name_type))
        })
        .collect();
    keys.par_sort_unstable();
    keys
}

/// Each distinct key, with the best type of name that gives it.
fn keys_of(record: &Record, dataset: &Dataset, place_kind: &str) -> Vec<(String, NameType)> {
    let mut keys = Vec::new();
    let mut add = |words: &[String], max_expansions: usize, name_type: NameType| {
        for key in text::spellings(words, max_expansions) {
            if !key.is_empty() {
                keys.push((key, name_type));
            }
        }
    };

    let mut words = text::words(&record.name);
    add(&words, MAIN_NAME_EXPANSIONS, NameType::Main);
    if let Some((before_brackets, _)) = record.name.split_once(" (") {
        // GNIS's "(historical)" is a note, and no part of the name.
        let name_type = if record.name.ends_with("(historical)") { NameType::Main } else { NameType::Alternate };
        words = text::words(before_brackets);
        add(&words, MAIN_NAME_EXPANSIONS, name_type);
    }
    for (start, word) in words.iter().enumerate().skip(1).take(MAX_LATER_WORDS) {
        if word.len() >= MIN_LATER_WORD_BYTES && !text::is_generic(word) {
            add(&words[start..], OTHER_NAME_EXPANSIONS, NameType::LaterWords);
        }
    }
    let is_geonames = *dataset == Dataset::GeoNames;
    for name in record.other_names() {
        let is_romanised = is_geonames && name.is_ascii() && name.starts_with(|first: char| first.is_ascii_lowercase());
        let name_type = if is_romanised {
            NameType::Romanised
        } else if is_short_name(name, record, place_kind) {
            NameType::Main
        } else {
            NameType::Alternate
        };
        add(&text::words(name), OTHER_NAME_EXPANSIONS, name_type);
    }

    keys.sort_unstable();
    keys.dedup_by(|(later, _), (first, _)| later == first);
    keys
}

/// Whether this is what people call a region or a country whose main name is formal: "Utah" for the "State of Utah".
fn is_short_name(name: &str, record: &Record, place_kind: &str) -> bool {
    let is_division = place_kind == kind::REGION || place_kind == kind::COUNTRY;
    is_division && record.name.strip_suffix(name).is_some_and(|title| title.ends_with(" of "))
}
