//! Finds and ranks the candidates for a query, in a time that does not depend on how many features there are.

use std::ops::Range;

use terra_grid::Bounds;

use super::hit::Rank;
use super::index::SearchIndex;
use super::matching::Match;
use super::query::{Term, finished_terms, key_of_bare_name, shortened_addresses, terms_as_typed};
use super::words::Folded;
use crate::definition::GeometryKind;

/// Only the features that have a query's rarest word are looked at, and no more of them than this. A whole phrase is
/// found by its key however common its words are.
const MAX_LOOKED_AT: usize = 6_000;
/// A query with this many matches is too vague for more of them to help.
const MAX_MATCHES: usize = 600;
/// Added to a match of a shortened address, for which it is never whole.
const SHORTENED_COST: u32 = 50;
/// Lines with the same words that are within this many degrees are taken for parts of one road.
const SAME_ROAD_DEGREES: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// Its last word may be unfinished.
    pub text: &'a str,
    /// Of equal matches, those nearer this longitude and latitude come first.
    pub near: Option<[f64; 2]>,
    pub within: Option<Bounds>,
    pub limit: usize,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    /// From 0.
    pub feature: u32,
    pub found: Match,
}

pub struct Searcher {
    index: SearchIndex,
    /// The features that have each word, word after word.
    postings: Vec<u32>,
    /// Where each word's postings start, and then where the last one's end.
    posting_starts: Vec<usize>,
}

impl Searcher {
    pub fn new(index: SearchIndex) -> Self {
        let features = 0..index.feature_count();
        let mut posting_starts = vec![0; index.words.count() + 1];
        for occurrence in features.clone().flat_map(|feature| index.occurrences(feature)) {
            posting_starts[occurrence.word as usize + 1] += 1;
        }
        for word in 1..posting_starts.len() {
            posting_starts[word] += posting_starts[word - 1];
        }
        let mut postings = vec![0; posting_starts[index.words.count()]];
        let mut free_places = posting_starts.clone();
        for feature in features {
            for occurrence in index.occurrences(feature) {
                let place = &mut free_places[occurrence.word as usize];
                postings[*place] = feature;
                *place += 1;
            }
        }
        Self { index, postings, posting_starts }
    }

    /// Best first.
    pub fn search(&self, search: &Search, kind: GeometryKind) -> Vec<Candidate> {
        let text = Folded::new(search.text);
        let words = text.words();
        let mut candidates = self.by_words(&terms_as_typed(&words, &self.index.words), search);
        for key in text.keys(&words) {
            candidates.extend(self.by_key(&key, search));
        }
        if let Some(key) = key_of_bare_name(&words, kind) {
            candidates.extend(self.by_key(&key, search).into_iter().filter(|candidate| candidate.found.is_whole()));
        }
        let mut shorter = shortened_addresses(&words);
        while candidates.is_empty()
            && let Some(words) = shorter.next()
        {
            candidates = self.by_words(&finished_terms(words, &self.index.words), search);
            for candidate in &mut candidates {
                candidate.found.cost += SHORTENED_COST;
            }
        }
        self.best_of(candidates, search, kind)
    }

    fn by_words(&self, terms: &[Term], search: &Search) -> Vec<Candidate> {
        let postings_of = |words: Range<u32>| {
            &self.postings[self.posting_starts[words.start as usize]..self.posting_starts[words.end as usize]]
        };
        let frequency = |term: &&Term| term.words().map(|words| postings_of(words).len()).sum::<usize>();
        let Some(rarest) = terms.iter().filter(|term| !term.is_optional).min_by_key(frequency) else {
            return Vec::new();
        };
        let features = rarest.words().flat_map(postings_of).copied().take(MAX_LOOKED_AT);
        let candidate =
            |feature| Some(Candidate { feature, found: Match::of_words(terms, self.index.occurrences(feature))? });
        features.filter(|&feature| self.is_within(feature, search)).filter_map(candidate).take(MAX_MATCHES).collect()
    }

    fn by_key(&self, typed: &str, search: &Search) -> Vec<Candidate> {
        let candidate = |place: usize| {
            let owner = self.index.key_owners[place];
            Candidate { feature: owner.feature, found: Match::of_key(self.index.keys.get(place), typed, owner.phrase) }
        };
        let candidates = self.index.keys.starting_with(typed).take(MAX_LOOKED_AT).map(candidate);
        candidates.filter(|candidate| self.is_within(candidate.feature, search)).take(MAX_MATCHES).collect()
    }

    fn is_within(&self, feature: u32, search: &Search) -> bool {
        search.within.is_none_or(|bounds| {
            let [lon, lat] = self.index.positions[feature as usize];
            bounds.contains(lon.into(), lat.into())
        })
    }

    fn best_of(&self, mut candidates: Vec<Candidate>, search: &Search, kind: GeometryKind) -> Vec<Candidate> {
        candidates.sort_by_cached_key(|candidate| {
            let position = self.index.positions[candidate.feature as usize].map(f64::from);
            (Rank::new(candidate.found, position, search.near), candidate.feature)
        });

        let mut best: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            if best.len() == search.limit {
                break;
            }
            let repeats = |other: &Candidate| {
                other.feature == candidate.feature
                    || (kind == GeometryKind::Line && self.are_one_road(other.feature, candidate.feature))
            };
            if !best.iter().any(repeats) {
                best.push(candidate);
            }
        }
        best
    }

    fn are_one_road(&self, first: u32, second: u32) -> bool {
        let [a, b] = [first, second].map(|feature| self.index.positions[feature as usize]);
        let are_near = (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) < SAME_ROAD_DEGREES;
        are_near && self.index.occurrences(first) == self.index.occurrences(second)
    }
}
