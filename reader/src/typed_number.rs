//! Numbers in text files, as people of any country type them.

use crate::{Error, Result};

pub fn starts_like_a_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || "+-−.,".contains(first))
}

/// Commas mark thousands if a point follows them or there are several. Otherwise a comma marks the decimals, and any
/// points before it mark thousands.
pub fn typed_number(word: &str, file_uses_points: bool) -> Result<f64> {
    let word = word.trim_end_matches([',', ';']).replace('−', "-");
    let plain = match (word.rfind(','), word.rfind('.')) {
        (None, _) => word.clone(),
        (Some(comma), Some(point)) if comma < point => word.replace(',', ""),
        (Some(_), None) if word.matches(',').count() > 1 => word.replace(',', ""),
        (Some(_), None) if file_uses_points && may_be_in_thousands(&word) => {
            return Err(Error::Ambiguous(format!(
                "the comma in {word} may mark decimals or thousands; write the number with a point"
            )));
        }
        (Some(_), _) => word.replace('.', "").replace(',', "."),
    };
    match plain.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err(Error::NotANumber(word)),
    }
}

/// As `424,000` may be, but not `0,500` or `424000,250`.
fn may_be_in_thousands(word: &str) -> bool {
    const GROUP_DIGITS: usize = 3;
    let Some((before, after)) = word.split_once(',') else { return false };
    let fits_a_sign_and_a_group = before.len() <= 1 + GROUP_DIGITS;
    after.len() == GROUP_DIGITS && fits_a_sign_and_a_group && !before.trim_start_matches('-').starts_with('0')
}
