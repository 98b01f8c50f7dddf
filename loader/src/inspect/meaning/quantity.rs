//! What a name or a band's description says that measured values are of, and in which unit.

use super::words::Words;
use crate::scene::ValueUnit;

pub const TEMPERATURE: &str = "temperature";
/// Each lies within ±1.
const NORMALISED_INDICES: &[&str] = &["ndvi", "gndvi", "ndre", "ndwi", "mndwi", "ndmi", "ndsi", "nbr"];
const OTHER_INDICES: &[&str] = &["savi", "osavi", "msavi", "evi", "vari", "lai"];
const TEMPERATURE_WORDS: &[&str] = &["lwir", "temperature", "celsius", "kelvin", "fahrenheit", "lst", "thermal", "tir"];
/// These are loaded as pictures unless a person asks for values.
const PICTURE_QUANTITIES: &[&str] = &["slope", "aspect", "curvature", "albedo", "backscatter", "reflectance"];
/// What is made from values is named after them, as in `ndvi_hillshade`.
const RENDERING_WORDS: &[&str] = &["hillshade", "hillshades", "hillshaded"];
const UNIT_WORDS: &[&str] = &["celsius", "kelvin", "fahrenheit", "degc", "degf"];

/// One word in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantity<'a>(pub &'a str);

impl Quantity<'static> {
    pub fn named_in(words: &Words) -> Option<Self> {
        let among = |names: &[&'static str]| names.iter().copied().find(|name| words.has_any(&[name]));
        if words.has_any(RENDERING_WORDS) {
            return None;
        }
        let index = among(NORMALISED_INDICES).or_else(|| among(OTHER_INDICES));
        let temperature = words.has_any(TEMPERATURE_WORDS).then_some(TEMPERATURE);
        index.or(temperature).or_else(|| among(PICTURE_QUANTITIES)).map(Self)
    }
}

impl Quantity<'_> {
    pub fn is_normalised_index(self) -> bool {
        NORMALISED_INDICES.contains(&self.0)
    }

    pub fn is_index(self) -> bool {
        self.is_normalised_index() || OTHER_INDICES.contains(&self.0)
    }

    pub fn is_temperature(self) -> bool {
        self.0 == TEMPERATURE
    }
}

/// The unit in brackets at the end of a description, as in "Temperature (°C)".
pub fn unit_in_brackets(description: &str) -> Option<ValueUnit> {
    let (_, inside) = description.trim_end().strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    inside.parse().ok().filter(ValueUnit::is_temperature)
}

/// As in `roof_celsius` or `lst_degC`.
pub fn unit_among(words: &Words) -> Option<ValueUnit> {
    let after_degrees = ["c", "f", "k"].into_iter().find(|letter| words.has_pair("deg", letter));
    let whole_word = UNIT_WORDS.iter().copied().find(|word| words.has_any(&[word]));
    whole_word.or(after_degrees)?.parse().ok()
}
