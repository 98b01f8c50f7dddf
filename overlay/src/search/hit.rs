//! A result of a search, as users see it.

use std::borrow::Cow;

use super::matching::Match;
use super::phrases::phrases;
use super::searcher::{Candidate, Search};
use crate::overlay::Feature;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub feature: Feature,
    /// What matched, as the overlay spells it: "123 N Main St".
    pub name: String,
    /// The feature's other searched values, which tell it from its namesakes.
    pub details: Vec<String>,
    pub closeness: Closeness,
    pub rank: Rank,
}

/// The best sorts first, among the hits of any overlays: by how well they match, and then by how near they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    cost: u32,
    /// The bits of a positive number, which sort as it does.
    remoteness: u64,
}

impl Rank {
    pub(super) fn new(found: Match, [lon, lat]: [f64; 2], near: Option<[f64; 2]>) -> Self {
        let degrees_squared = near.map_or(0.0, |[near_lon, near_lat]| {
            let east = ((lon - near_lon + 540.0) % 360.0 - 180.0) * near_lat.to_radians().cos();
            east.powi(2) + (lat - near_lat).powi(2)
        });
        Self { cost: found.cost, remoteness: degrees_squared.to_bits() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closeness {
    /// The query was a whole number, address or name.
    Whole,
    Partial,
}

impl Hit {
    pub(crate) fn new(candidate: &Candidate, feature: Feature, searched_values: &[Cow<str>], search: &Search) -> Self {
        let mut matched = Vec::new();
        let mut details = Vec::new();
        for (place, phrase) in (0..).zip(phrases(searched_values)) {
            let is_matched = candidate.found.phrases.unbounded_shr(place) & 1 == 1;
            if is_matched { matched.push(phrase.text) } else { details.push(phrase.text.into_owned()) }
        }
        let closeness = if candidate.found.is_whole() { Closeness::Whole } else { Closeness::Partial };
        let rank = Rank::new(candidate.found, feature.label_point, search.near);
        Self { feature, name: matched.join(" "), details, closeness, rank }
    }
}
