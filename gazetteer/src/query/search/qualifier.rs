//! A qualifier is the words after a name that say where it is: the "IL" of "Springfield, IL".

use std::ops::Range;

use crate::{
    database::Indexes,
    index::trie::{KeyMatch, TypoAutomaton, find_with_typos},
    score::Score,
    text,
};

/// For words that are only the start of a division's name: "Paris, Tex".
const UNFINISHED_COST: Score = 250;
/// The same, where the words are also a whole name or code: "Munich, Ge" on the way to Germany, although GE is Georgia.
pub const WHOLE_AS_UNFINISHED_COST: Score = 500;
const MISSPELLED_COST: Score = 400;
const MAX_TYPOS: usize = 1;
/// Anything shorter is one typo from too many codes.
const MIN_BYTES_FOR_TYPO: usize = 4;
/// An abbreviation is written out in only its likeliest way.
const MAX_EXPANSIONS: usize = 1;
/// In place of a cost, for a division that the words cannot mean.
const NOT_MEANT: i16 = i16::MAX;

/// The divisions that some words may mean.
pub struct Qualifier {
    /// By the division's number. It is a flat table because ranking looks in it for every posting.
    costs: Vec<i16>,
    /// That of the likeliest meaning.
    pub min_cost: Score,
}

/// Whether the user may still be typing some words. Only those at the end of a query can be unfinished.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Finished,
    MayBeUnfinished,
}

/// Some of the division index's meanings, and what it costs to match the words to their keys.
struct MatchedMeanings {
    meanings: Range<usize>,
    cost: Score,
}

impl Qualifier {
    /// `None` if the words name no division.
    pub fn of(indexes: &Indexes, words: &[String], ending: Ending) -> Option<Self> {
        let matches = match_divisions(indexes, words, ending);
        if matches.is_empty() {
            return None;
        }
        let mut costs = vec![NOT_MEANT; indexes.divisions.names.len()];
        let mut min_cost = Score::MAX;
        for matched in matches {
            for meaning in &indexes.divisions.meanings[matched.meanings] {
                let cost = meaning.cost + matched.cost;
                let division_cost = &mut costs[meaning.division as usize];
                *division_cost = (*division_cost).min(cost as i16);
                min_cost = min_cost.min(cost);
            }
        }
        Some(Self { costs, min_cost })
    }

    /// The cost of taking the words to mean this division. `None` if they cannot.
    #[inline]
    pub fn cost_of(&self, division: u32) -> Option<Score> {
        match self.costs[division as usize] {
            NOT_MEANT => None,
            cost => Some(cost.into()),
        }
    }
}

fn match_divisions(indexes: &Indexes, words: &[String], ending: Ending) -> Vec<MatchedMeanings> {
    let keys = text::spellings(words, MAX_EXPANSIONS);
    let mut matches = Vec::new();
    let mut longer_names = Vec::new();
    for key in &keys {
        indexes.division_keys.find(key, &mut |key_match| match key_match {
            KeyMatch::Whole { postings, .. } => matches.push(MatchedMeanings { meanings: postings, cost: 0 }),
            // "District 1" is not the start of "District 12".
            KeyMatch::Prefix { postings, after_digits } if key.ends_with(char::is_numeric) => {
                longer_names.extend(Some(after_digits..postings.end).filter(|rest| !rest.is_empty()));
            }
            KeyMatch::Prefix { postings, .. } => longer_names.push(postings),
        });
    }
    let is_whole_name = !matches.is_empty();

    if ending == Ending::MayBeUnfinished {
        let cost = if is_whole_name { WHOLE_AS_UNFINISHED_COST } else { UNFINISHED_COST };
        matches.extend(longer_names.into_iter().map(|meanings| MatchedMeanings { meanings, cost }));
    }
    let as_typed = &keys[0];
    if !is_whole_name
        && as_typed.len() >= MIN_BYTES_FOR_TYPO
        && let Some(automaton) = TypoAutomaton::forward(as_typed, MAX_TYPOS)
    {
        find_with_typos(&indexes.division_keys, &automaton, &mut |key_match| {
            if let KeyMatch::Whole { postings, .. } = key_match {
                matches.push(MatchedMeanings { meanings: postings, cost: MISSPELLED_COST });
            }
        });
    }
    matches
}
