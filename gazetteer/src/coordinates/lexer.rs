//! Splits text about degrees into numbers, compass letters and separators. Marks such as ° and ′ are passed over.

use std::fmt;

/// Degree, minute and second marks as people type them, and the punctuation around a pasted point.
const IGNORED_MARKS: &str = "°º˚'′’‘\"″”“:=()[]@";
/// From a full-width character down to its ASCII form.
const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Longitude,
    Latitude,
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Longitude => "longitude",
            Self::Latitude => "latitude",
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Positive,
    Negative,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lexeme<'a> {
    Number(&'a str),
    /// A compass letter, which gives a sign, or a label such as "lat", which does not.
    AxisName {
        axis: Axis,
        sign: Option<Sign>,
    },
    Separator,
    /// Between degrees, minutes and seconds, as in 40-46-38.6N.
    Hyphen,
}

/// What a comma between two digits is.
#[derive(Clone, Copy, PartialEq)]
pub enum Comma {
    DecimalMark,
    Separator,
}

/// Trimmed and in lower case, with plain minus signs and digits.
pub fn normalise(text: &str) -> String {
    let to_ascii = |letter| match letter {
        '−' | '–' => '-',
        // The full-width forms that East Asian keyboards type.
        '！'..='～' => char::from((letter as u32 - FULL_WIDTH_OFFSET) as u8),
        _ => letter,
    };
    text.trim().chars().map(to_ascii).collect::<String>().to_lowercase()
}

/// Takes normalised text. `None` if it holds anything that is no part of an angle.
pub fn lexemes(mut text: &str, comma: Comma) -> Option<Vec<Lexeme<'_>>> {
    let mut lexemes = Vec::new();
    let mut is_in_seconds = false;
    while let Some(first) = text.chars().next() {
        let length = match first {
            '0'..='9' | '-' | '+' | '.' => {
                let length = number_length(text, comma);
                let (number, rest) = text.split_at(length);
                lexemes.push(Lexeme::Number(number));
                let is_whole = !number.contains(['.', ',']);
                if is_whole && matches!(rest.as_bytes(), [b'-', b'0'..=b'9', ..]) {
                    lexemes.push(Lexeme::Hyphen);
                    length + "-".len()
                } else {
                    length
                }
            }
            'a'..='z' => {
                let length = text.bytes().take_while(u8::is_ascii_lowercase).count();
                let mut word = &text[..length];
                if is_in_seconds {
                    // In "41m21.1sN" the s is for seconds, not south.
                    word = word.strip_prefix('s').unwrap_or(word);
                }
                let next_is_number = text[length..].trim_start().starts_with(|next: char| next.is_ascii_digit());
                is_in_seconds = word == "m" && next_is_number;
                if !is_unit(word) {
                    lexemes.push(axis_name(word)?);
                }
                length
            }
            ',' | ';' | '/' => {
                lexemes.push(Lexeme::Separator);
                first.len_utf8()
            }
            _ if first.is_whitespace() || IGNORED_MARKS.contains(first) => first.len_utf8(),
            _ => return None,
        };
        text = &text[length..];
    }
    Some(lexemes)
}

/// The length in bytes of the number that `text` starts with. Its first character may be a sign or a point.
fn number_length(text: &str, comma: Comma) -> usize {
    let end_of_digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let whole_end = end_of_digits(1);
    let has_fraction = match text.as_bytes()[whole_end..] {
        [b'.', ..] => true,
        [b',', b'0'..=b'9', ..] => comma == Comma::DecimalMark,
        _ => false,
    };
    if has_fraction { end_of_digits(whole_end + 1) } else { whole_end }
}

/// The empty word is what is left of the s for seconds.
fn is_unit(word: &str) -> bool {
    matches!(word, "d" | "deg" | "m" | "min" | "" | "sec")
}

fn axis_name(word: &str) -> Option<Lexeme<'static>> {
    Some(match word {
        "n" | "north" => Lexeme::AxisName { axis: Axis::Latitude, sign: Some(Sign::Positive) },
        "s" | "south" => Lexeme::AxisName { axis: Axis::Latitude, sign: Some(Sign::Negative) },
        "e" | "east" => Lexeme::AxisName { axis: Axis::Longitude, sign: Some(Sign::Positive) },
        "w" | "west" => Lexeme::AxisName { axis: Axis::Longitude, sign: Some(Sign::Negative) },
        "lat" | "latitude" => Lexeme::AxisName { axis: Axis::Latitude, sign: None },
        "lon" | "lng" | "long" | "longitude" => Lexeme::AxisName { axis: Axis::Longitude, sign: None },
        _ => return None,
    })
}
