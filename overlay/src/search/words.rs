//! Turns a phrase or a query into standard words and keys. Both go through here, so they differ only where it matters.

use super::spellings;

const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];

/// A run of letters or a run of digits. So "4B" is two words, as "4-B" is.
#[derive(Debug)]
pub struct Word {
    /// "North" is "n", "Fifth" and "5th" are "5", and "034" is "34".
    pub standard: String,
    /// Folded, and nothing more.
    pub written: String,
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

impl Word {
    pub fn is_number(&self) -> bool {
        self.standard.as_bytes()[0].is_ascii_digit()
    }

    /// Whether it is twenty, thirty or the like, in letters.
    fn is_spelt_tens(&self) -> bool {
        matches!(self.standard.as_bytes(), [b'2'..=b'9', b'0']) && self.written.ends_with("ty")
    }
}

pub struct Text {
    pub words: Vec<Word>,
    /// Every letter and digit, as written.
    written_key: String,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let folded = terra_gazetteer::fold_words(&text.replace('#', " unit "));
        let mut text = Self { words: Vec::with_capacity(folded.len()), written_key: String::new() };
        let mut follows = Follows::Space;
        for word in &folded {
            if word != "unit" {
                text.written_key.push_str(word);
            }
            for run in runs(word) {
                if spellings::is_unit_word(run) {
                    follows = Follows::UnitWord;
                    continue;
                }
                text.push(run, follows);
                follows = Follows::Run;
            }
            if follows == Follows::Run {
                follows = Follows::Space;
            }
        }
        text
    }

    /// As written, and then in standard words if that differs.
    pub fn keys(&self) -> Vec<String> {
        let standard_key: String = self.words.iter().map(|word| word.standard.as_str()).collect();
        let has_dropped_zeros = self.words.iter().any(|word| word.written.starts_with('0'));
        let mut keys = vec![self.written_key.clone()];
        // Without their zeros, 12-034-0560 and 123-04-560 would be one number.
        if standard_key != self.written_key && !has_dropped_zeros {
            keys.push(standard_key);
        }
        keys.retain(|key| !key.is_empty());
        keys
    }

    fn push(&mut self, run: &str, follows: Follows) {
        let standard = spellings::standard(run).unwrap_or_else(|| without_leading_zeros(run));
        if let Some(previous) = self.words.last_mut() {
            if follows == Follows::Run && is_ordinal_ending(previous, run) {
                previous.written.push_str(run);
                return;
            }
            // Twenty-first.
            if previous.is_spelt_tens() && matches!(standard.as_bytes(), [b'1'..=b'9']) && standard != run {
                previous.standard.replace_range(1.., standard);
                previous.written.push_str(run);
                return;
            }
        }
        for part in standard.split(' ') {
            self.words.push(Word { standard: part.to_owned(), written: run.to_owned(), follows });
        }
    }
}

/// Splits a folded word where digits meet letters.
fn runs(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let is_digits = rest.chars().next()?.is_ascii_digit();
        let end = rest.find(|letter: char| letter.is_ascii_digit() != is_digits).unwrap_or(rest.len());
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

fn is_ordinal_ending(number: &Word, run: &str) -> bool {
    number.is_number() && ORDINAL_ENDINGS.contains(&run)
}

/// Whether the letter may be the start of the "th" of "5th", or the like.
pub fn starts_an_ordinal_ending(word: &Word) -> bool {
    word.follows == Follows::Run && ORDINAL_ENDINGS.iter().any(|ending| ending.starts_with(&word.written))
}
