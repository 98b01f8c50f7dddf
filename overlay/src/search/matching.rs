//! Decides whether a feature's words hold a query's, and how closely.

use super::index::Occurrence;
use super::query::Term;

/// For each word of a matched phrase that the query lacks.
const UNTYPED_WORD_COST: u32 = 2;
/// Further, for passing over some: "123 Main St" for "123 N Main St".
const GAP_COST: u32 = 6;
const UNFINISHED_COST: u32 = 40;
/// "Main St N" for "N Main St".
const DISORDER_COST: u32 = 60;
/// For the same letters and digits with other spaces. It comes just after the same words.
const SAME_KEY_COST: u32 = 1;
const UNFINISHED_KEY_COST: u32 = 100;

/// A feature's words past this many are not searched.
const MAX_OCCURRENCES: usize = u128::BITS as usize;

/// The best sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub cost: u32,
    /// A bit for each of the feature's phrases that the query touched.
    pub phrases: u32,
}

impl Match {
    pub fn of_key(key: &str, typed: &str, phrase: u8) -> Self {
        Self { cost: if key == typed { SAME_KEY_COST } else { UNFINISHED_KEY_COST }, phrases: 1 << phrase }
    }

    /// Whether the query was all of what it matched.
    pub fn is_whole(self) -> bool {
        self.cost <= SAME_KEY_COST
    }

    /// The best of the matches within one phrase, and else the one that spans several. An identifier stands alone, so
    /// that the 123 of "123 Main St" is never found in the number of another parcel on that street.
    pub fn of_words(terms: &[Term], occurrences: &[Occurrence]) -> Option<Self> {
        let is_present = |term: &Term| {
            term.is_optional || occurrences.iter().any(|it| Some(it.word) == term.word || term.may_become(it.word))
        };
        if !terms.iter().all(is_present) {
            return None;
        }
        let phrases = occurrences.chunk_by(|a, b| a.phrase == b.phrase);
        let best = phrases.filter_map(|phrase| align(terms, phrase)).min();
        best.or_else(|| {
            let prose: Vec<Occurrence> = occurrences.iter().filter(|it| !it.is_in_identifier).copied().collect();
            align(terms, &prose[..prose.len().min(MAX_OCCURRENCES)])
        })
    }
}

/// Gives each term a word of its own, going forward where it can.
fn align(terms: &[Term], words: &[Occurrence]) -> Option<Match> {
    let mut found = Match { cost: 0, phrases: 0 };
    let mut taken = 0u128;
    let mut next = 0;
    let mut after_last_number = 0;
    for term in terms {
        // Numbers keep their order: 12 5th St is not 5 12th St.
        let earliest = if term.is_number { after_last_number } else { 0 };
        let free_places = || (next.max(earliest)..words.len()).chain(earliest..next).filter(|at| taken >> at & 1 == 0);
        let exact = free_places().find(|&at| Some(words[at].word) == term.word);
        let Some(place) = exact.or_else(|| free_places().find(|&at| term.may_become(words[at].word))) else {
            if !term.is_optional {
                return None;
            }
            found.cost += UNFINISHED_COST;
            continue;
        };
        if words[place].is_in_identifier && taken != 0 && place != next {
            return None;
        }
        if exact.is_none() {
            found.cost += UNFINISHED_COST;
        }
        if place < next {
            found.cost += DISORDER_COST;
        } else if place > next {
            found.cost += GAP_COST;
        }
        if term.is_number {
            after_last_number = place + 1;
        }
        found.phrases |= 1 << words[place].phrase;
        taken |= 1 << place;
        next = place + 1;
    }
    let touched_words = words.iter().filter(|word| found.phrases >> word.phrase & 1 == 1).count() as u32;
    found.cost += (touched_words - taken.count_ones()) * UNTYPED_WORD_COST;
    Some(found)
}
