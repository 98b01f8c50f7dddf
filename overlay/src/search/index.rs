//! The search index as it is stored: sorted words and keys, and the words of each feature.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::phrases::{PhraseKind, phrases};
use super::words::Folded;
use crate::HashMap;

/// Limits for a field of prose, which is searched by its opening only.
const MAX_PHRASE_WORDS: usize = 64;
const MAX_KEY_BYTES: usize = 100;
/// A hit names the phrases that matched as the bits of a number.
const MAX_PHRASES: usize = u32::BITS as usize;

/// Features are numbered from 0 here.
#[derive(Default, Serialize, Deserialize)]
pub struct SearchIndex {
    /// Distinct. A word's number is its place here, so the words that start alike have a range of numbers.
    pub(super) words: SortedTexts,
    pub(super) keys: SortedTexts,
    /// For each key.
    pub(super) key_owners: Vec<KeyOwner>,
    /// Every feature's words, end to end.
    occurrences: Vec<Occurrence>,
    /// Where each feature's occurrences end.
    occurrence_ends: Vec<usize>,
    /// Each feature's longitude and latitude, near enough to rank and filter by.
    pub(super) positions: Vec<[f32; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct KeyOwner {
    pub feature: u32,
    pub phrase: u8,
}

/// A key, while they are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Its first bytes, which settle most comparisons with no look at the text.
    start: u128,
    text: String,
    owner: KeyOwner,
}

impl Key {
    fn new(text: String, owner: KeyOwner) -> Self {
        let start = std::array::from_fn(|place| text.as_bytes().get(place).copied().unwrap_or(0));
        Self { start: u128::from_be_bytes(start), text, owner }
    }
}

/// One word of one feature.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    pub word: u32,
    pub phrase: u8,
    pub is_in_identifier: bool,
}

impl SearchIndex {
    /// From each feature's searched values and position.
    pub fn build<'a>(features: impl Iterator<Item = (Vec<Cow<'a, str>>, [f64; 2])>) -> Self {
        let mut index = Self::default();
        // Words are numbered as they are met, and again once they are sorted.
        let mut numbers: HashMap<String, u32> = HashMap::default();
        let mut keys = Vec::new();
        for (feature, (values, position)) in (0..).zip(features) {
            for (phrase, content) in (0..).zip(phrases(&values)).take(MAX_PHRASES) {
                let text = Folded::new(&content.text);
                let words = text.words();
                let short_keys = text.keys(&words).filter(|key| key.len() <= MAX_KEY_BYTES);
                keys.extend(short_keys.map(|key| Key::new(key, KeyOwner { feature, phrase })));
                for word in words.into_iter().take(MAX_PHRASE_WORDS) {
                    let next = numbers.len() as u32;
                    let known = numbers.get(&*word.standard).copied();
                    let word = known.unwrap_or_else(|| *numbers.entry(word.standard.into_owned()).or_insert(next));
                    let is_in_identifier = content.kind == PhraseKind::Identifier;
                    index.occurrences.push(Occurrence { word, phrase, is_in_identifier });
                }
            }
            index.occurrence_ends.push(index.occurrences.len());
            index.positions.push(position.map(|degrees| degrees as f32));
        }
        index.sort_words(numbers.into_iter().collect());
        keys.par_sort_unstable();
        index.keys = keys.iter().map(|key| key.text.as_str()).collect();
        index.key_owners = keys.iter().map(|key| key.owner).collect();
        index
    }

    fn sort_words(&mut self, mut words: Vec<(String, u32)>) {
        words.par_sort_unstable();
        let mut new_numbers = vec![0; words.len()];
        for (new, &(_, old)) in (0..).zip(&words) {
            new_numbers[old as usize] = new;
        }
        for occurrence in &mut self.occurrences {
            occurrence.word = new_numbers[occurrence.word as usize];
        }
        self.words = words.iter().map(|(word, _)| word.as_str()).collect();
    }

    pub(super) fn feature_count(&self) -> u32 {
        self.occurrence_ends.len() as u32
    }

    pub(super) fn occurrences(&self, feature: u32) -> &[Occurrence] {
        &self.occurrences[span(&self.occurrence_ends, feature as usize)]
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SortedTexts {
    joined: String,
    ends: Vec<usize>,
}

impl<'a> FromIterator<&'a str> for SortedTexts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(sorted: I) -> Self {
        let mut texts = Self::default();
        for text in sorted {
            texts.joined.push_str(text);
            texts.ends.push(texts.joined.len());
        }
        texts
    }
}

impl SortedTexts {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, place: usize) -> &str {
        &self.joined[span(&self.ends, place)]
    }

    pub fn place_of(&self, text: &str) -> Option<usize> {
        let place = self.count_while(|other| other < text);
        (place < self.count() && self.get(place) == text).then_some(place)
    }

    /// The text itself comes first, if it is there.
    pub fn starting_with(&self, start: &str) -> Range<usize> {
        self.count_while(|other| other < start)..self.count_while(|other| other < start || other.starts_with(start))
    }

    /// A binary search.
    fn count_while(&self, is_before: impl Fn(&str) -> bool) -> usize {
        let mut unknown = 0..self.count();
        while !unknown.is_empty() {
            let middle = unknown.start.midpoint(unknown.end);
            if is_before(self.get(middle)) {
                unknown.start = middle + 1;
            } else {
                unknown.end = middle;
            }
        }
        unknown.start
    }
}

/// One item of a list that is stored end to end.
fn span(ends: &[usize], place: usize) -> Range<usize> {
    let start = place.checked_sub(1).map_or(0, |previous| ends[previous]);
    start..ends[place]
}
