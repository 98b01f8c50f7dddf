//! Everything that has been imported, as its datasets gave it. The indexes are a function of this and nothing else.
//!
//! [`Dataset`] and [`Address`] are stored by postcard, so the order of their variants and fields is part of the format.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use serde::{Deserialize, Serialize};

use crate::score::Score;

/// Ends each name in [`Record::alternates`] and [`Record::translations`].
pub const NAME_TERMINATOR: char = '\t';

/// Where rows come from. If two datasets hold the same place, the one that sorts first supplies its name and position.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Dataset {
    GeoNames,
    Gnis,
    /// One of the user's own files. Its path identifies it and is never served.
    UserFile {
        path: String,
        name: String,
        credit: String,
    },
}

impl Dataset {
    /// The first half of a place's public id.
    pub fn id_prefix(&self) -> &str {
        match self {
            Self::GeoNames => "geonames",
            Self::Gnis => "gnis",
            Self::UserFile { name, .. } => name,
        }
    }

    pub fn credit(&self) -> &str {
        match self {
            Self::GeoNames => "GeoNames (CC BY 4.0)",
            Self::Gnis => "U.S. Geological Survey, GNIS",
            Self::UserFile { credit, .. } => credit,
        }
    }

    pub fn is_user_file(&self) -> bool {
        matches!(self, Self::UserFile { .. })
    }
}

/// Where a dataset says that a place lies. Unknown parts are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub country: String,
    pub region: String,
    pub county: String,
    /// The region and county are GeoNames codes, which mean nothing to people until a table names them.
    pub is_coded: bool,
}

/// One row of one dataset. `dataset`, `kind` and `address` are numbers in the lists of [`Records`].
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub dataset: u32,
    /// Unique within the dataset.
    pub id: Box<str>,
    pub name: Box<str>,
    pub alternates: Box<str>,
    /// Names from GeoNames' separate file of alternate names. They are kept when the row is updated.
    pub translations: Box<str>,
    pub kind: u16,
    pub address: u32,
    pub position: [f64; 2],
    /// Zero where unknown.
    pub population: u32,
    pub importance: Score,
}

impl Record {
    /// What a later import updates the record by.
    pub fn identity(&self) -> (u32, &str) {
        (self.dataset, &self.id)
    }

    pub fn latitude(&self) -> f64 {
        self.position[1]
    }

    /// The alternates and the translations.
    pub fn other_names(&self) -> impl Iterator<Item = &str> {
        let alternates = self.alternates.split_terminator(NAME_TERMINATOR);
        alternates.chain(self.translations.split_terminator(NAME_TERMINATOR))
    }
}

#[derive(Default)]
pub struct Records {
    /// A record's number is its position here.
    pub rows: Vec<Record>,
    pub datasets: Interner<Dataset>,
    pub kinds: Interner<String>,
    pub addresses: Interner<Address>,
    /// The names of GeoNames codes: `FR`, `FR.11`, `US.IA.067`.
    pub code_names: BTreeMap<String, String>,
}

impl Records {
    pub fn row(&self, number: u32) -> &Record {
        &self.rows[number as usize]
    }

    pub fn dataset(&self, record: &Record) -> &Dataset {
        &self.datasets.values()[record.dataset as usize]
    }

    pub fn kind(&self, record: &Record) -> &str {
        &self.kinds.values()[usize::from(record.kind)]
    }
}

/// Distinct values, numbered from 0 in the order in which they were first seen.
pub struct Interner<T> {
    values: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    /// The value's number, which is a new one if the value is.
    pub fn intern(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            let number = self.values.len() as u32;
            self.values.push(value.clone());
            number
        })
    }

    pub fn number_of(&self, value: &T) -> Option<u32> {
        self.numbers.get(value).copied()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> From<Vec<T>> for Interner<T> {
    fn from(values: Vec<T>) -> Self {
        let numbers = values.iter().cloned().zip(0..).collect();
        Self { values, numbers }
    }
}
