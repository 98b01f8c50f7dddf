//! The catalog: one ordered map from text keys to JSON, which finds segments and scenes and sums up the themes.

pub mod scenes;
pub mod squares;
pub mod summary;
pub mod tree;

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::tree::Tree;
use crate::Result;
use crate::format::{from_json, to_json};

/// New values by key, with `None` for a key to remove.
pub type Edits = BTreeMap<String, Option<String>>;

/// A catalog with edits laid over it.
pub struct Draft<'a> {
    pub base: Tree<'a>,
    pub edits: Edits,
}

impl Draft<'_> {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        match self.edits.get(key) {
            Some(value) => value.as_ref().map(|json| from_json(key, json)).transpose(),
            None => self.base.get(key),
        }
    }

    pub fn set(&mut self, key: String, value: Option<&impl Serialize>) {
        self.edits.insert(key, value.map(to_json));
    }

    /// The values of the keys that start with `prefix`, in no particular order.
    pub fn values<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.base.each(prefix, |key, json| {
            if !self.edits.contains_key(key) {
                values.push(from_json(key, json)?);
            }
            Ok(())
        })?;
        for (key, value) in self.edits.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix)) {
            values.extend(value.as_ref().map(|json| from_json(key, json)).transpose()?);
        }
        Ok(values)
    }
}
