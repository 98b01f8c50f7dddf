//! A feature, and the fields that describe it.

use std::collections::HashMap;
use std::fmt;

use geo::Geometry;
use serde::Serialize;

use crate::{Error, Result};

/// An extract of OpenStreetMap has a few thousand tags.
const MAX_FIELDS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// Its place in the layer, counted from one. In a table it is the line.
    pub row: u64,
    pub shape: Result<Geometry, BadShape>,
    /// One for each field that was asked for.
    pub values: Vec<Value>,
}

/// Why a feature has no shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadShape {
    #[error("it has no geometry")]
    Missing,
    #[error("its geometry cannot be read: {0}")]
    Malformed(String),
    #[error("its geometry is {0}, which Terra does not read")]
    Unsupported(&'static str),
    #[error("it has a coordinate that is not a place on Earth")]
    OffEarth,
    #[error("it lies at 0, 0, which stands for an unknown place")]
    AtOrigin,
    /// For a row of a table. It is a whole clause.
    #[error("{0}")]
    NoPoint(String),
}

impl BadShape {
    pub(super) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}

/// A date is text, as in 2021-06-30. It serialises as a plain JSON value.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Null,
    /// Trimmed, and not empty.
    Text(String),
    Integer(i64),
    /// Finite.
    Real(f64),
    Boolean(bool),
}

impl Value {
    pub(super) fn text(text: &str) -> Self {
        match text.trim() {
            "" => Self::Null,
            trimmed => Self::Text(trimmed.to_owned()),
        }
    }

    pub(super) fn real(number: f64) -> Self {
        if number.is_finite() { Self::Real(number) } else { Self::Null }
    }
}

/// Null shows nothing.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Text(text) => text.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Boolean(value) => value.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Text,
    Integer,
    Real,
    Boolean,
}

impl FieldType {
    /// The type of a field that has values of both.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer, Self::Real) | (Self::Real, Self::Integer) => Self::Real,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub of_type: FieldType,
    /// Whether it is what the format knows a feature by, and not one of its attributes.
    pub is_key: bool,
}

impl Field {
    pub(super) fn new(name: &str, of_type: FieldType) -> Self {
        Self { name: name.to_owned(), of_type, is_key: false }
    }
}

/// The fields of a format in which each feature names its own, in the order in which they first appear.
#[derive(Default)]
pub(super) struct FoundFields {
    /// A field has no type until it has a value.
    fields: Vec<(String, Option<FieldType>)>,
    places: HashMap<String, usize>,
}

impl FoundFields {
    pub fn add(&mut self, name: &str, of_type: Option<FieldType>) -> Result<()> {
        if let Some(&place) = self.places.get(name) {
            let known = &mut self.fields[place].1;
            *known = known.iter().copied().chain(of_type).reduce(FieldType::or);
            return Ok(());
        }
        if self.fields.len() == MAX_FIELDS {
            return Err(Error::PastLimit("a layer may have 10,000 fields".to_owned()));
        }
        self.places.insert(name.to_owned(), self.fields.len());
        self.fields.push((name.to_owned(), of_type));
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    pub fn into_fields(self) -> Vec<Field> {
        self.fields.iter().map(|(name, of_type)| Field::new(name, of_type.unwrap_or(FieldType::Text))).collect()
    }
}
