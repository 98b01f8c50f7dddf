//! A table's headings or a feature's property names, folded so that case, accents and punctuation do not matter.

use crate::text;

pub struct Headings {
    keys: Vec<String>,
}

impl Headings {
    /// A note in brackets is dropped: "Latitude (°N)" becomes `latitude`, and "Site Name" `sitename`.
    pub fn new(headings: &[&str]) -> Self {
        let key = |heading: &&str| {
            let before_note = heading.split_once(['(', '[']).map_or(*heading, |(before, _)| before);
            text::key(before_note)
        };
        Self { keys: headings.iter().map(key).collect() }
    }

    /// The first column with this key.
    pub fn column(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|heading| heading == key)
    }

    /// The column of the first of these keys that there is.
    pub fn first_of(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|key| self.column(key))
    }

    /// The columns whose keys pass the test, from left to right.
    pub fn columns_where(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        (0..self.keys.len()).filter(move |&column| test(&self.keys[column]))
    }
}
