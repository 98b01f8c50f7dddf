//! Everything that has been imported, as its sources gave it. The index is a function of this and nothing else.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use serde::{Deserialize, Serialize};

use crate::kind::Score;

/// Separates the names in [`Record::alternates`] and [`Record::translations`].
pub const NAME_SEPARATOR: char = '\t';

/// Where two sources hold the same place, the one that sorts first supplies its name and position.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Source {
    GeoNames,
    Gnis,
    /// One of the user's own files. Its path identifies it and is never served.
    File {
        path: String,
        name: String,
        credit: String,
    },
}

impl Source {
    /// The first half of a place's public id.
    pub fn prefix(&self) -> &str {
        match self {
            Self::GeoNames => "geonames",
            Self::Gnis => "gnis",
            Self::File { name, .. } => name,
        }
    }

    pub fn credit(&self) -> &str {
        match self {
            Self::GeoNames => "GeoNames (CC BY 4.0)",
            Self::Gnis => "U.S. Geological Survey, GNIS",
            Self::File { credit, .. } => credit,
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}

/// Where a source says that a place lies. Unknown parts are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub country: String,
    pub region: String,
    pub county: String,
    /// The region and county are GeoNames codes, which mean nothing to people until a table names them.
    pub coded: bool,
}

/// One row of one source. `source`, `kind` and `address` index the lists in [`Records`].
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub source: u32,
    pub id: Box<str>,
    pub name: Box<str>,
    pub alternates: Box<str>,
    /// Names from GeoNames' separate file of them, which outlive an update of the row.
    pub translations: Box<str>,
    pub kind: u16,
    pub address: u32,
    pub position: [f64; 2],
    /// Zero where unknown.
    pub population: u32,
    pub importance: Score,
}

#[derive(Default)]
pub struct Records {
    pub rows: Vec<Record>,
    pub sources: Numbered<Source>,
    pub kinds: Numbered<String>,
    pub addresses: Numbered<Address>,
    /// The names of GeoNames codes: `FR`, `FR.11`, `US.IA.067`.
    pub code_names: BTreeMap<String, String>,
}

impl Records {
    pub fn source(&self, record: &Record) -> &Source {
        &self.sources.values()[record.source as usize]
    }

    pub fn kind(&self, record: &Record) -> &str {
        &self.kinds.values()[usize::from(record.kind)]
    }
}

/// Distinct values, numbered in the order in which they were first seen.
pub struct Numbered<T> {
    values: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }

    pub fn find(&self, value: &T) -> Option<u32> {
        self.numbers.get(value).copied()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> From<Vec<T>> for Numbered<T> {
    fn from(values: Vec<T>) -> Self {
        Self { numbers: values.iter().cloned().zip(0..).collect(), values }
    }
}
