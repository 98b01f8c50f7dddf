//! A length as people type it: `12.5`, `12,5`, `-3m` or `6200 ft`.

use super::TerrainError;
use crate::LengthUnit;

/// `1,900` may be nearly two, or nearly two thousand.
const THOUSANDS_DIGITS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypedLength {
    pub number: f64,
    pub unit: Option<LengthUnit>,
}

/// `None` if the text is not a length at all.
pub fn read(text: &str) -> Result<Option<TypedLength>, TerrainError> {
    let text = text.trim().replace('−', "-");
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_ascii_lowercase().parse() {
        Ok(unit) => Some(unit),
        Err(_) if unit.is_empty() => None,
        Err(_) => return Ok(None),
    };
    let number = number.trim();
    let plain = match number.split_once(',') {
        Some(_) if number.contains('.') && number.rfind('.') > number.rfind(',') => number.replace(',', ""),
        Some((whole, fraction)) if fraction.len() == THOUSANDS_DIGITS && !whole.trim_matches(['-', '0']).is_empty() => {
            return Err(TerrainError::AmbiguousComma { number: number.to_owned() });
        }
        Some(_) => number.replace('.', "").replace(',', "."),
        None => number.to_owned(),
    };
    Ok(plain.parse().ok().map(|number| TypedLength { number, unit }))
}
