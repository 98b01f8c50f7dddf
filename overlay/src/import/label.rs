//! Which field labels an overlay's features, when nobody has said. It is never an address or an owner.

use geo::HasDimensions;
use geo::dimensions::Dimensions;
use terra_reader::vectors::{Feature, Layer, Value, Wanted};

use super::Error;
use super::headings::{Meaning, meaning_of};

/// Their values show whether a field holds addresses.
const SAMPLE_FEATURES: usize = 500;

/// `published` are places among the layer's fields, of which the first `searched_count` are searched.
pub fn choose(layer: &Layer, published: &[usize], searched_count: usize) -> Result<Option<usize>, Error> {
    if published.is_empty() {
        return Ok(None);
    }
    let sample = sample(layer, published)?;
    let is_line =
        |feature: &Feature| feature.shape.as_ref().is_ok_and(|shape| shape.dimensions() == Dimensions::OneDimensional);
    let has_lines = 2 * sample.iter().filter(|feature| is_line(feature)).count() > sample.len();

    let meaning_at = |place: usize| match meaning_of(&layer.fields[published[place]].name) {
        _ if holds_addresses(&sample, place) => Some(Meaning::Address),
        Some(Meaning::Street) if has_lines => Some(Meaning::Name),
        Some(Meaning::Street) => Some(Meaning::Address),
        meaning => meaning,
    };
    let meanings: Vec<Option<Meaning>> = (0..published.len()).map(meaning_at).collect();
    let searched = &meanings[..searched_count];

    let parcel_number = searched.iter().position(|meaning| *meaning == Some(Meaning::ParcelNumber));
    let name = meanings.iter().position(|meaning| *meaning == Some(Meaning::Name));
    // Beside part of an address, a field of no known meaning may well be the rest of it.
    let unknown = searched.iter().position(Option::is_none).filter(|_| !searched.contains(&Some(Meaning::Address)));
    Ok(parcel_number.or(name).or(unknown).map(|place| published[place]))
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
