//! Splits text into runs of letters and runs of digits, and keeps what stood between them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_lite::Regex;

/// macOS writes an accented letter as a plain one and one of these.
const COMBINING_ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

#[derive(Default)]
struct Word {
    /// In lower case, without the accents that months' names have.
    text: String,
    /// The spaces and punctuation before it.
    gap: String,
}

/// `QuarryMay2026_dsm` is `quarry`, `may`, `2026` and `dsm`.
pub struct Words(Vec<Word>);

impl Words {
    pub fn of(text: &str) -> Self {
        /// A UUID or a hash, whose digits mean nothing.
        static RANDOM_ID: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-fA-F]{24,}").expect("it is valid")
        });
        let text = RANDOM_ID.replace_all(text, "uuid");
        let characters: Vec<char> = text.chars().filter(|c| !COMBINING_ACCENTS.contains(c)).collect();

        let mut words: Vec<Word> = Vec::new();
        let mut gap = String::new();
        for (index, &character) in characters.iter().enumerate() {
            if !character.is_alphabetic() && !character.is_ascii_digit() {
                gap.push(character);
                continue;
            }
            if words.is_empty() || !gap.is_empty() || starts_word(&characters, index) {
                words.push(Word { text: String::new(), gap: std::mem::take(&mut gap) });
            }
            if let Some(word) = words.last_mut() {
                word.text.extend(character.to_lowercase().map(without_accent));
            }
        }
        Self(words)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn at(&self, index: usize) -> Place<'_> {
        Place { words: self, index }
    }

    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        (0..self.count()).map(|index| self.at(index))
    }

    pub fn has_any(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|word| is_wanted(&word.text))
    }
}

/// For a character that follows a letter or a digit.
fn starts_word(characters: &[char], index: usize) -> bool {
    let before = characters[index - 1];
    let here = characters[index];
    let is_before_lower_case = characters.get(index + 1).is_some_and(|after| after.is_lowercase());
    before.is_ascii_digit() != here.is_ascii_digit()
        || (here.is_uppercase() && (before.is_lowercase() || is_before_lower_case))
}

fn without_accent(letter: char) -> char {
    match letter {
        'ä' => 'a',
        'é' => 'e',
        'û' => 'u',
        'ç' => 'c',
        'ń' => 'n',
        'ź' => 'z',
        other => other,
    }
}

/// One word among the others. Beyond either end, its text and its gap are empty.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    words: &'a Words,
    pub index: usize,
}

impl<'a> Place<'a> {
    pub fn text(self) -> &'a str {
        self.words.0.get(self.index).map_or("", |word| &word.text)
    }

    /// What stands between it and the word before.
    pub fn gap(self) -> &'a str {
        self.words.0.get(self.index).map_or("", |word| &word.gap)
    }

    pub fn next(self) -> Self {
        Self { index: self.index.wrapping_add(1), ..self }
    }

    pub fn previous(self) -> Self {
        Self { index: self.index.wrapping_sub(1), ..self }
    }

    /// Zero if it is not a number.
    pub fn digits(self) -> usize {
        let text = self.text();
        if text.starts_with(|first: char| first.is_ascii_digit()) { text.len() } else { 0 }
    }

    /// Its value, if it is a number of so many digits.
    pub fn number(self, digits: RangeInclusive<usize>) -> Option<u16> {
        if digits.contains(&self.digits()) { self.text().parse().ok() } else { None }
    }

    /// Whether nothing stands between it and the word before, as with the year in `Ortho2023`.
    pub fn is_attached(self) -> bool {
        self.gap().is_empty() && !self.text().is_empty() && !self.previous().text().is_empty()
    }
}
