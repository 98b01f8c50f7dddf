//! Groups a feature's searched values into what a person would type as one thing.

use std::borrow::Cow;

/// A longer number is a parcel's, and not a house's.
const MAX_HOUSE_NUMBER_DIGITS: usize = 5;
/// A run of this many letters is a word, which a parcel's number does not have.
const MIN_WORD_LETTERS: usize = 4;

pub struct Phrase<'a> {
    pub text: Cow<'a, str>,
    pub kind: PhraseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhraseKind {
    /// A code such as 12-034-0560. Its groups mean something only together, and in order.
    Identifier,
    /// It starts with a house number.
    Address,
    Name,
}

/// A value that is only a house number takes in the values after it: its direction, street, unit and town.
pub fn phrases<'a>(values: &'a [Cow<str>]) -> Vec<Phrase<'a>> {
    let mut phrases: Vec<Phrase> = Vec::new();
    let mut is_address_open = false;
    for value in values.iter().filter(|value| !value.is_empty()) {
        let kind = kind_of(value);
        let is_bare_number = is_house_number(value);
        // After a street, a number is a unit or a postcode. After another number, it is the house's.
        let continues = |address: &Phrase| match kind {
            _ if is_bare_number => !is_house_number(&address.text),
            PhraseKind::Name => true,
            PhraseKind::Identifier | PhraseKind::Address => false,
        };
        match phrases.last_mut() {
            Some(address) if is_address_open && continues(address) => {
                address.text.to_mut().extend([" ", value]);
            }
            _ => {
                phrases.push(Phrase { text: Cow::Borrowed(value), kind });
                is_address_open = is_bare_number;
            }
        }
    }
    phrases
}

fn kind_of(value: &str) -> PhraseKind {
    let has_word = || value.split(|letter: char| !letter.is_alphabetic()).any(|run| run.len() >= MIN_WORD_LETTERS);
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
    if is_house_number(first) && (rest.is_empty() || rest.contains(char::is_alphabetic)) {
        PhraseKind::Address
    } else if digits > MAX_HOUSE_NUMBER_DIGITS && !has_word() {
        PhraseKind::Identifier
    } else {
        PhraseKind::Name
    }
}

/// 123, 123A or 123 1/2.
fn is_house_number(value: &str) -> bool {
    let rest = value.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = value.len() - rest.len();
    let rest = rest.trim_start_matches([' ', '-']);
    (1..=MAX_HOUSE_NUMBER_DIGITS).contains(&digits) && (rest.chars().count() <= 1 || rest == "1/2")
}
