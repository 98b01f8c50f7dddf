//! Which field labels an overlay's features, when nobody has said. It is never an address or an owner.

use geo::HasDimensions;
use geo::dimensions::Dimensions;
use terra_reader::vectors::{Feature, Layer, Value, Wanted};

use super::Error;

/// Their values show whether a field holds addresses.
const SAMPLE_FEATURES: usize = 500;
/// Each of these lists is of what a heading may contain, in lower case.
const NAMES: [&str; 6] = ["name", "title", "label", "nom", "naam", "bezeich"];
const PARCEL_NUMBERS: [&str; 9] = ["parcel", "pin", "apn", "pid", "lot", "folio", "bbl", "flurst", "parcelle"];
const PEOPLE: [&str; 8] = ["own", "taxpay", "grantee", "grantor", "tenant", "contact", "firstname", "lastname"];
const ADDRESSES: [&str; 14] =
    ["addr", "adr", "add_", "situs", "house", "hse", "haus", "zip", "post", "mail", "city", "unit", "suffix", "prefix"];
/// On a line these name the street itself. On anything else they are part of its address.
const STREETS: [&str; 9] = ["street", "st_", "stname", "strname", "str_", "road", "rd_", "strasse", "straße"];

/// `published` are places among the layer's fields, of which the first `searched_count` are searched.
pub fn choose(layer: &Layer, published: &[usize], searched_count: usize) -> Result<Option<usize>, Error> {
    if published.is_empty() {
        return Ok(None);
    }
    let sample = sample(layer, published)?;
    let is_line =
        |feature: &Feature| feature.shape.as_ref().is_ok_and(|shape| shape.dimensions() == Dimensions::OneDimensional);
    let has_lines = 2 * sample.iter().filter(|feature| is_line(feature)).count() > sample.len();

    let is_headed = |place: usize, words: &[&str]| {
        let heading = layer.fields[published[place]].name.to_lowercase().replace("town", "").replace("down", "");
        words.iter().any(|word| heading.contains(word))
    };
    let is_in_address = |place: usize| {
        is_headed(place, &ADDRESSES) || !has_lines && is_headed(place, &STREETS) || holds_addresses(&sample, place)
    };
    let suitable: Vec<usize> =
        (0..published.len()).filter(|&place| !is_in_address(place) && !is_headed(place, &PEOPLE)).collect();
    let headed = |words: &[&str]| suitable.iter().copied().find(|&place| is_headed(place, words));
    // Beside part of an address, a field of no known meaning may well be the rest of it.
    let searches_addresses = (0..searched_count).any(is_in_address);
    let first_searched = suitable.first().copied().filter(|&place| place < searched_count && !searches_addresses);
    Ok(headed(&PARCEL_NUMBERS).or(headed(&NAMES)).or(first_searched).map(|place| published[place]))
}

fn sample(layer: &Layer, fields: &[usize]) -> Result<Vec<Feature>, Error> {
    let mut sample = Vec::new();
    let outcome = layer.read(Wanted { fields, shapes: true }, &mut |feature| {
        sample.push(feature);
        if sample.len() < SAMPLE_FEATURES { Ok(()) } else { Err(terra_reader::Error::Cancelled) }
    });
    match outcome {
        Ok(()) | Err(terra_reader::Error::Cancelled) => Ok(sample),
        Err(error) => Err(error.into()),
    }
}

/// Whether most of its values are a house number and then words, as in `12B Elm St`.
fn holds_addresses(sample: &[Feature], place: usize) -> bool {
    let is_address = |value: &&Value| {
        let Value::Text(text) = value else { return false };
        let mut words = text.split_whitespace();
        let is_house_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit()) && !is_ordinal(word);
        words.next().is_some_and(is_house_number)
            && words.any(|word| word.chars().filter(|letter| letter.is_alphabetic()).count() > 1)
    };
    let filled: Vec<&Value> =
        sample.iter().map(|feature| &feature.values[place]).filter(|value| **value != Value::Null).collect();
    2 * filled.iter().copied().filter(is_address).count() > filled.len()
}

/// As in `5th Avenue`.
fn is_ordinal(word: &str) -> bool {
    let ending = word.trim_start_matches(|digit: char| digit.is_ascii_digit());
    ["st", "nd", "rd", "th"].iter().any(|suffix| ending.eq_ignore_ascii_case(suffix))
}
