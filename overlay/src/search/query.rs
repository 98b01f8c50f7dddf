//! What was typed, as the numbers of the index's words.

use std::ops::Range;

use super::index::SortedTexts;
use super::spellings;
use super::words::{Follows, Word};
use crate::definition::GeometryKind;

/// A shorter number after a street's name is part of that name, as in "County Road 4", and not a postcode.
const MIN_POSTCODE_DIGITS: usize = 5;

/// One word of a query.
pub struct Term {
    /// `None` if no feature has this word.
    pub word: Option<u32>,
    /// The words that it may be the start of. Only the last term has any.
    pub completions: Vec<Range<u32>>,
    pub is_number: bool,
    /// It may be the start of the ending of "5th", which is not indexed, so a feature need not have it.
    pub is_optional: bool,
}

impl Term {
    fn finished(word: &Word, known: &SortedTexts) -> Self {
        let number = known.place_of(&word.standard).map(|place| place as u32);
        Self { word: number, completions: Vec::new(), is_number: word.is_number(), is_optional: false }
    }

    fn unfinished(word: &Word, known: &SortedTexts) -> Self {
        let abbreviated = spellings::completions(&word.written).filter_map(|standard| known.place_of(standard));
        let mut completions = vec![known.starting_with(&word.written)];
        completions.extend(abbreviated.map(|place| place..place + 1));
        Self {
            completions: completions.into_iter().map(|places| places.start as u32..places.end as u32).collect(),
            is_optional: word.starts_an_ordinal_ending(),
            ..Self::finished(word, known)
        }
    }

    pub fn may_become(&self, word: u32) -> bool {
        self.completions.iter().any(|words| words.contains(&word))
    }

    /// Every word that it matches, its own first.
    pub fn words(&self) -> impl Iterator<Item = Range<u32>> {
        self.word.map(|word| word..word + 1).into_iter().chain(self.completions.iter().cloned())
    }
}

/// The terms of a query whose last word may still be being typed.
pub fn terms_as_typed(words: &[Word], known: &SortedTexts) -> Vec<Term> {
    let Some((last, earlier)) = words.split_last() else { return Vec::new() };
    let mut terms = finished_terms(earlier, known);
    terms.push(Term::unfinished(last, known));
    // "Apt 4, 123 Main St" is indexed with its unit last.
    if words[0].follows == Follows::UnitWord && words.len() > 2 {
        let unit_words = 1 + words[1..].iter().take_while(|word| word.follows == Follows::Run).count();
        terms.rotate_left(unit_words);
    }
    terms
}

pub fn finished_terms(words: &[Word], known: &SortedTexts) -> Vec<Term> {
    words.iter().map(|word| Term::finished(word, known)).collect()
}

/// The shorter forms of an address, longest first. People add a unit, a town or a postcode that an overlay may not hold.
pub fn shortened_addresses<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a [Word<'a>]> {
    let is_in_street_name = move |place: usize| {
        let word = &words[place];
        let is_short_number = word.is_number() && word.written.len() < MIN_POSTCODE_DIGITS;
        is_short_number && word.follows != Follows::UnitWord && !words[place - 1].is_number()
    };
    // A direction alone does not name a street.
    let is_address =
        |words: &&[Word]| words[0].is_number() && words.iter().any(|word| !word.is_number() && word.standard.len() > 1);
    let ends = (2..words.len()).rev().take_while(move |&end| !is_in_street_name(end));
    let between_words = ends.filter(move |&end| words[end].follows != Follows::Run);
    between_words.map(move |end| &words[..end]).filter(is_address)
}

/// The key of "Deer" for "Deer Lake", and of "10" for "County Road 10". `None` if there is no such word to leave out.
pub fn key_of_bare_name(words: &[Word], kind: GeometryKind) -> Option<String> {
    let name: Vec<&Word> = words.iter().filter(|word| !spellings::is_generic(&word.standard)).collect();
    // Only a road is named by a number. Anything else that has just a number is some lot.
    let is_name = name.iter().any(|word| !word.is_number()) || (kind == GeometryKind::Line && name.len() == 1);
    (is_name && name.len() < words.len()).then(|| name.iter().map(|word| &*word.standard).collect())
}
