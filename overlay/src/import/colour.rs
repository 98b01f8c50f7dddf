//! The colour that an overlay is drawn in.

use std::fmt;
use std::str::FromStr;

/// Shades that show well over imagery.
const NAMED: [(&str, u32); 10] = [
    ("yellow", 0xffd83d),
    ("orange", 0xff9433),
    ("red", 0xff4d4d),
    ("magenta", 0xff6ee6),
    ("purple", 0xb98cff),
    ("blue", 0x4d9fff),
    ("cyan", 0x3de0ff),
    ("green", 0x7dff6e),
    ("white", 0xffffff),
    ("black", 0x000000),
];

/// It is written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(u32);

#[derive(Debug, thiserror::Error)]
#[error("expected a colour as in '#ffcc00', or one of {}", NAMED.map(|(name, _)| name).join(", "))]
pub struct InvalidColour;

impl FromStr for Colour {
    type Err = InvalidColour;

    fn from_str(text: &str) -> Result<Self, InvalidColour> {
        let text = text.trim();
        if let Some(&(_, rgb)) = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            return Ok(Self(rgb));
        }
        let digits = text.strip_prefix('#').unwrap_or(text);
        let six_digits: String = match digits.len() {
            _ if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => return Err(InvalidColour),
            3 => digits.chars().flat_map(|digit| [digit, digit]).collect(),
            6 => digits.to_owned(),
            _ => return Err(InvalidColour),
        };
        u32::from_str_radix(&six_digits, 16).map(Self).map_err(|_| InvalidColour)
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
