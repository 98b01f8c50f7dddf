//! The numbers of an ASCII grid, however they were written.

use crate::{Error, Result};

/// A message shows no more of a word than this.
const MAX_QUOTED_BYTES: usize = 24;
/// How programs other than C's spell a missing value. Old Windows programs write `-1.#IND` and `1.#QNAN`.
const MISSING: [&str; 6] = ["null", "na", "*", "-nan(ind)", "1.#", "-1.#"];

/// What a comma does among a grid's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comma {
    MarksDecimals,
    Separates,
}

impl Comma {
    /// `sample` is a stretch of the numbers that holds a comma.
    pub fn in_sample(sample: &[u8], has_decimal_points_in_header: bool) -> Result<Self> {
        let mut words: Vec<&[u8]> = sample.split(|byte| Self::MarksDecimals.separates(*byte)).collect();
        if words.len() > 1 {
            // The sample may have cut it just after a comma.
            words.pop();
        }
        words.retain(|word| word.contains(&b','));

        let is_list = |word: &&[u8]| {
            word.ends_with(b",") || word.contains(&b'.') || word.iter().filter(|byte| **byte == b',').count() > 1
        };
        if words.iter().any(is_list) {
            return Ok(Self::Separates);
        }
        let may_be_thousands =
            |word: &&[u8]| matches!(word.strip_prefix(b"-").unwrap_or(word), [b'1'..=b'9', b',', _, _, _]);
        match words.first() {
            Some(first) if has_decimal_points_in_header && words.iter().all(may_be_thousands) => {
                Err(Error::Ambiguous(format!(
                    "the comma in {} may mark decimals or thousands; write the numbers with a point, or with neither",
                    quoted(first)
                )))
            }
            _ => Ok(Self::MarksDecimals),
        }
    }

    /// Spreadsheets add the semicolons and quotes.
    #[inline]
    pub fn separates(self, byte: u8) -> bool {
        byte <= b' ' || byte == b';' || byte == b'"' || byte == b',' && self == Self::Separates
    }
}

/// NaN for a missing value, and for one beyond 32 bits, which can only be fill.
#[inline]
pub fn cell_value(text: &[u8]) -> Option<f32> {
    let text = str::from_utf8(text).ok()?;
    let value: f32 = match text.parse() {
        Ok(value) => value,
        Err(_) if is_missing(text) => f32::NAN,
        Err(_) => plainly(text).parse().ok()?,
    };
    Some(if value.is_finite() { value } else { f32::NAN })
}

fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|word| text.eq_ignore_ascii_case(word) || word.ends_with('#') && text.starts_with(word))
}

/// With a decimal point, a hyphen for minus, and `e` where Fortran writes `D`.
fn plainly(text: &str) -> String {
    let plain = |letter| match letter {
        ',' => '.',
        '−' => '-',
        'D' | 'd' => 'e',
        other => other,
    };
    text.chars().map(plain).collect()
}

pub fn quoted(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(MAX_QUOTED_BYTES)]))
}
