//! A result of a search, as users see it.

use std::borrow::Cow;

use super::phrases::phrases;
use super::searcher::Candidate;
use crate::overlay::Feature;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub feature: Feature,
    /// What matched, as the overlay spells it: "123 N Main St".
    pub name: String,
    /// The feature's other searched values, which tell it from its namesakes.
    pub details: Vec<String>,
    pub closeness: Closeness,
    /// Lower is better, in any overlay.
    pub cost: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closeness {
    /// The query was a whole number, address or name.
    Whole,
    Partial,
}

impl Hit {
    pub(crate) fn new(candidate: &Candidate, feature: Feature, searched_values: &[Cow<str>]) -> Self {
        let mut matched = Vec::new();
        let mut details = Vec::new();
        for (place, phrase) in (0..).zip(phrases(searched_values)) {
            let is_matched = candidate.found.phrases.unbounded_shr(place) & 1 == 1;
            if is_matched { matched.push(phrase.text) } else { details.push(phrase.text.into_owned()) }
        }
        let closeness = if candidate.found.is_whole() { Closeness::Whole } else { Closeness::Partial };
        Self { feature, name: matched.join(" "), details, closeness, cost: candidate.found.cost }
    }
}
