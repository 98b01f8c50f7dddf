//! A place as a format's reader gives it, and the checks that every format shares.

use crate::{
    error::RejectionCause,
    limits::MAX_NAME_CHARS,
    records::{Address, NAME_TERMINATOR},
    score::Score,
    text,
};

pub struct PlaceRow<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub alternates: Vec<&'a str>,
    pub kind: String,
    pub address: Address,
    pub position: [f64; 2],
    /// Zero where unknown.
    pub population: u32,
    pub importance: Score,
}

impl PlaceRow<'_> {
    /// The name as it is stored, if the row is fit to import.
    pub fn check(&self) -> Result<String, RejectionCause> {
        let name = single_line(self.name);
        if is_too_long(&name) {
            return Err(RejectionCause::NameTooLong);
        }
        // The first test spares most names the folding.
        let has_key = name.contains(|letter: char| letter.is_ascii_alphanumeric()) || !text::key(&name).is_empty();
        if !has_key {
            return Err(RejectionCause::NoName);
        }
        let Address { country, region, county, .. } = &self.address;
        if [self.id, &self.kind, country, region, county].into_iter().any(is_too_long) {
            return Err(RejectionCause::FieldTooLong);
        }
        match self.position {
            [0.0, 0.0] => Err(RejectionCause::UnknownPosition),
            [-180.0..=180.0, -90.0..=90.0] => Ok(name),
            [lon @ -90.0..=90.0, lat @ -180.0..=180.0] => Err(RejectionCause::SwappedAxes { lon, lat }),
            [lon, lat] => Err(RejectionCause::NotDegrees { lon, lat }),
        }
    }
}

pub fn is_too_long(field: &str) -> bool {
    field.chars().count() > MAX_NAME_CHARS
}

/// The text with single spaces, and with no line breaks or other control characters that a terminal would obey.
pub fn single_line(text: &str) -> String {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_control();
    let mut line = String::with_capacity(text.len());
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Adds to a record's list of other names. A blank or overlong one is left out, and its row is still taken.
pub fn push_other_name(names: &mut String, name: &str) {
    if !name.trim().is_empty() && !is_too_long(name) {
        names.push_str(&single_line(name));
        names.push(NAME_TERMINATOR);
    }
}
