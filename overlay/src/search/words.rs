//! Turns a phrase or a query into standard words and keys. Both go through here, so they differ only where it matters.

use std::borrow::Cow;

use super::spellings;

const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];

/// Text with no case, accents or punctuation, as the gazetteer folds it.
pub struct Folded(String);

/// A run of letters or a run of digits. So "4B" is two words, as "4-B" is.
#[derive(Debug)]
pub struct Word<'a> {
    /// "North" is "n", "Fifth" and "5th" are "5", and "034" is "34".
    pub standard: Cow<'a, str>,
    /// Folded, and nothing more.
    pub written: Cow<'a, str>,
    pub follows: Follows,
}

/// What comes just before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follows {
    Space,
    /// Digits or letters, with nothing between.
    Run,
    /// "Apt", "#" or the like.
    UnitWord,
}

impl Word<'_> {
    pub fn is_number(&self) -> bool {
        self.standard.as_bytes()[0].is_ascii_digit()
    }

    /// Whether it may be the start of the "th" of "5th", or the like.
    pub fn starts_an_ordinal_ending(&self) -> bool {
        self.follows == Follows::Run && ORDINAL_ENDINGS.iter().any(|ending| ending.starts_with(&*self.written))
    }

    /// Whether it is twenty, thirty or the like, in letters.
    fn is_spelt_tens(&self) -> bool {
        matches!(self.standard.as_bytes(), [b'2'..=b'9', b'0']) && self.written.ends_with("ty")
    }
}

impl Folded {
    pub fn new(text: &str) -> Self {
        let spelt_out: Cow<str> = if text.contains('#') { text.replace('#', " unit ").into() } else { text.into() };
        Self(terra_gazetteer::folded(&spelt_out))
    }

    pub fn words(&self) -> Vec<Word<'_>> {
        let mut words = Vec::with_capacity(8);
        let mut follows = Follows::Space;
        for spaced in self.0.split_ascii_whitespace() {
            for run in runs(spaced) {
                if spellings::is_unit_word(run) {
                    follows = Follows::UnitWord;
                    continue;
                }
                push(&mut words, run, follows);
                follows = Follows::Run;
            }
            if follows == Follows::Run {
                follows = Follows::Space;
            }
        }
        words
    }

    /// Its letters and digits as written, and then its standard words run together if that differs.
    pub fn keys(&self, words: &[Word]) -> impl Iterator<Item = String> + use<> {
        let mut written = String::with_capacity(self.0.len());
        written.extend(self.0.split_ascii_whitespace().filter(|&spaced| spaced != "unit"));
        let standard_bytes = words.iter().flat_map(|word| word.standard.bytes());
        // Without their zeros, 12-034-0560 and 123-04-560 would be one number.
        let has_zeros = words.iter().any(|word| word.written.starts_with('0'));
        let mut standard = String::new();
        if !has_zeros && !standard_bytes.eq(written.bytes()) {
            standard.extend(words.iter().map(|word| &*word.standard));
        }
        [written, standard].into_iter().filter(|key| !key.is_empty())
    }
}

fn push<'a>(words: &mut Vec<Word<'a>>, run: &'a str, follows: Follows) {
    let is_digits = run.as_bytes()[0].is_ascii_digit();
    let standard = if is_digits { without_leading_zeros(run) } else { spellings::standard(run).unwrap_or(run) };
    if let Some(previous) = words.last_mut() {
        if follows == Follows::Run && previous.is_number() && ORDINAL_ENDINGS.contains(&run) {
            previous.written.to_mut().push_str(run);
            return;
        }
        // Twenty-first.
        if previous.is_spelt_tens() && !is_digits && matches!(standard.as_bytes(), [b'1'..=b'9']) {
            previous.standard.to_mut().replace_range(1.., standard);
            previous.written.to_mut().push_str(run);
            return;
        }
    }
    let parts = standard.split_ascii_whitespace();
    words.extend(parts.map(|part| Word { standard: part.into(), written: run.into(), follows }));
}

/// Splits a folded word where digits meet letters.
fn runs(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let is_digits = rest.bytes().next()?.is_ascii_digit();
        let end = rest.bytes().position(|byte| byte.is_ascii_digit() != is_digits).unwrap_or(rest.len());
        let run;
        (run, rest) = rest.split_at(end);
        Some(run)
    })
}

fn without_leading_zeros(run: &str) -> &str {
    match run.trim_start_matches('0') {
        "" => "0",
        digits => digits,
    }
}
