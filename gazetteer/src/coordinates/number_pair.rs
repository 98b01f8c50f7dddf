//! Two large numbers as surveyors and spreadsheets write them: `N 7,452,310.50 E 1,532,145.25`.
//!
//! A comma or a space may part the two, or group the digits of one. So every way to read the text is given, and the
//! caller keeps those that lie on the map.

use super::lexer::normalise;

/// Degrees, house numbers and a grouped number that is misread as a decimal are all below this.
const MIN_MAGNITUDE: f64 = 1000.0;
const GROUP_DIGITS: usize = 3;
/// Stands in the place of a word or a mark that is no part of a number.
const BREAK: char = ';';

/// Both numbers are written in the same one of these.
const NOTATIONS: [Notation; 6] = [
    Notation { group: ',', decimal: '.' },
    Notation { group: ' ', decimal: '.' },
    Notation { group: '\'', decimal: '.' },
    Notation { group: '.', decimal: ',' },
    Notation { group: ' ', decimal: ',' },
    Notation { group: '\'', decimal: ',' },
];

#[derive(Clone, Copy)]
struct Notation {
    group: char,
    decimal: char,
}

#[derive(Clone, Copy)]
pub enum Label {
    /// In upper case.
    Compass(char),
    X,
    Y,
}

#[derive(Clone, Copy)]
pub enum TypedUnit {
    Metres,
    Feet,
}

#[derive(Default)]
pub struct TypedPair {
    /// Each reading, with its numbers in the order typed.
    pub pairs: Vec<[f64; 2]>,
    /// In the order typed, whether they stand before their numbers or after.
    pub labels: Vec<Label>,
    pub unit: Option<TypedUnit>,
}

/// `None` if the text holds any other word or mark.
pub fn parse(text: &str) -> Option<TypedPair> {
    let mut typed = TypedPair::default();
    let mut figures = String::new();
    let text = normalise(text);
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let word_length = rest.bytes().take_while(u8::is_ascii_lowercase).count();
        if word_length > 0 {
            typed.take_word(&rest[..word_length])?;
            figures.push(BREAK);
            rest = rest[word_length..].trim_start_matches('.');
            continue;
        }
        figures.push(match first {
            '0'..='9' | '-' | '.' | ',' => first,
            '\'' | '’' | '′' => '\'',
            ';' | '/' | '\t' | ':' | '=' | '(' | ')' | '[' | ']' => BREAK,
            _ if first.is_whitespace() => ' ',
            _ => return None,
        });
        rest = &rest[first.len_utf8()..];
    }
    typed.pairs = pairs_in(&figures);
    Some(typed)
}

impl TypedPair {
    fn take_word(&mut self, word: &str) -> Option<()> {
        match word {
            "e" | "east" | "easting" => self.labels.push(Label::Compass('E')),
            "n" | "north" | "northing" => self.labels.push(Label::Compass('N')),
            "w" | "west" | "westing" => self.labels.push(Label::Compass('W')),
            "s" | "south" | "southing" => self.labels.push(Label::Compass('S')),
            "x" => self.labels.push(Label::X),
            "y" => self.labels.push(Label::Y),
            "m" | "meters" | "metres" => self.unit = Some(TypedUnit::Metres),
            "ft" | "feet" | "us" | "usft" | "ftus" | "sft" | "ift" => self.unit = Some(TypedUnit::Feet),
            "me" | "mn" | "fte" | "ftn" => {
                let (unit, letter) = word.split_at(word.len() - 1);
                self.take_word(unit)?;
                self.take_word(letter)?;
            }
            "point" => {}
            _ => return None,
        }
        Some(())
    }
}

/// `figures` is ASCII.
fn pairs_in(figures: &str) -> Vec<[f64; 2]> {
    let mut pairs = Vec::new();
    for (index, separator) in figures.match_indices([' ', ',', BREAK]) {
        let (left, right) = (&figures[..index], &figures[index + 1..]);
        for notation in NOTATIONS {
            // Those who write a decimal comma never part two numbers with a bare one.
            if separator == "," && notation.decimal == ',' {
                continue;
            }
            if let Some(first) = notation.number(left)
                && let Some(second) = notation.number(right)
                && first.abs().max(second.abs()) >= MIN_MAGNITUDE
                && !pairs.contains(&[first, second])
            {
                pairs.push([first, second]);
            }
        }
    }
    pairs
}

impl Notation {
    fn number(self, text: &str) -> Option<f64> {
        // An apostrophe after a number means feet.
        let text = text.trim_matches([' ', ',', '\'', BREAK]);
        let (whole, fraction) = text.split_once(self.decimal).unwrap_or((text, ""));
        let mut groups = whole.trim_start_matches('-').split(self.group);
        let leading_digits = groups.next()?.len();
        if !groups.all(|group| group.len() == GROUP_DIGITS && leading_digits <= GROUP_DIGITS) {
            return None;
        }
        format!("{}.{fraction}", whole.replace(self.group, "")).parse().ok()
    }
}
