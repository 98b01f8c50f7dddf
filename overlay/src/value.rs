//! The values of a feature's fields, and the packed row in which they are kept.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use terra_reader::vectors::Value;

use crate::definition::FieldKind;

impl FieldKind {
    /// `None` for no value.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Null => None,
            Value::Text(_) => Some(Self::String),
            Value::Integer(_) | Value::Real(_) => Some(Self::Number),
            Value::Boolean(_) => Some(Self::Boolean),
        }
    }
}

/// A value within a [`Row`]. The order of the variants is part of the file's format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Cell<'a> {
    Null,
    Text(&'a str),
    Integer(i64),
    Real(f64),
    Boolean(bool),
}

impl<'a> Cell<'a> {
    fn of(value: &'a Value) -> Self {
        match *value {
            Value::Text(ref text) => Self::Text(text),
            Value::Integer(number) => Self::Integer(number),
            Value::Real(number) if number.is_finite() => Self::Real(number),
            Value::Boolean(truth) => Self::Boolean(truth),
            Value::Null | Value::Real(_) => Self::Null,
        }
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => Value::Text(text.to_owned()),
            Self::Integer(number) => Value::Integer(number),
            Self::Real(number) => Value::Real(number),
            Self::Boolean(truth) => Value::Boolean(truth),
        }
    }

    /// As a person would type it in a search. A house number that was stored as 123.0 is "123".
    pub fn to_text(self) -> Cow<'a, str> {
        match self {
            Self::Null | Self::Boolean(_) => Cow::Borrowed(""),
            Self::Text(text) => Cow::Borrowed(text.trim()),
            Self::Integer(number) => Cow::Owned(number.to_string()),
            Self::Real(number) => Cow::Owned(number.to_string()),
        }
    }
}

/// One feature's cells, end to end. It takes a fraction of the memory of their values.
#[derive(Clone)]
pub(crate) struct Row(Box<[u8]>);

/// As bytes. A derived form would go a byte at a time.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&[u8]>::deserialize(deserializer)?.into()))
    }
}

impl Row {
    pub fn pack(values: &[Value]) -> Self {
        let mut bytes = Vec::with_capacity(64);
        for value in values {
            bytes = postcard::to_extend(&Cell::of(value), bytes).expect("a cell can always be written to memory");
        }
        Self(bytes.as_slice().into())
    }

    pub fn byte_count(&self) -> usize {
        self.0.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.cells_with_bytes().map(|(cell, _)| cell)
    }

    /// Two cells are the same value if they have the same bytes.
    pub fn cells_with_bytes(&self) -> impl Iterator<Item = (Cell<'_>, &[u8])> {
        let mut unread = &self.0[..];
        std::iter::from_fn(move || {
            let (cell, rest) = postcard::take_from_bytes(unread).ok()?;
            let bytes = &unread[..unread.len() - rest.len()];
            unread = rest;
            Some((cell, bytes))
        })
    }

    /// The text of these columns, in this order.
    pub fn texts(&self, columns: &[usize]) -> Vec<Cow<'_, str>> {
        columns.iter().filter_map(|&column| self.cells().nth(column)).map(Cell::to_text).collect()
    }
}
