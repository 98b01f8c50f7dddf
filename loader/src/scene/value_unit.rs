//! The unit of measured values. It is a label: nothing is converted.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A unit is shown in legends and readouts.
const MAX_CHARACTERS: usize = 32;
/// Each temperature's symbol, and its spellings without their spaces, signs and any word for degrees.
const TEMPERATURES: [(&str, &[&str]); 3] = [
    ("°C", &["c", "cel", "celsius", "centigrade", "℃"]),
    ("K", &["k", "kelvin", "kelvins"]),
    ("°F", &["f", "fahrenheit", "℉"]),
];
const DEGREE_WORDS: [&str; 3] = ["degrees", "degree", "deg"];
const NO_UNIT_WORDS: [&str; 8] = ["none", "unknown", "unspecified", "unitless", "dimensionless", "n/a", "1", "-"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueUnit {
    Absent,
    /// A temperature's has one spelling, so that files from different programs can share a theme.
    Symbol(String),
}

impl ValueUnit {
    pub(crate) fn symbol(&self) -> Option<&str> {
        match self {
            Self::Absent => None,
            Self::Symbol(symbol) => Some(symbol),
        }
    }

    pub(crate) fn is_temperature(&self) -> bool {
        TEMPERATURES.iter().any(|(symbol, _)| self.symbol() == Some(symbol))
    }
}

impl FromStr for ValueUnit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.is_empty() || text.chars().count() > MAX_CHARACTERS || text.contains(char::is_control) {
            return Err("give a unit of up to 32 characters, as in C, K or mm/day, or none");
        }
        let lower_case = text.to_lowercase();
        if NO_UNIT_WORDS.contains(&lower_case.as_str()) {
            return Ok(Self::Absent);
        }
        let letters = lower_case.replace([' ', '_', '.', '°', 'º'], "");
        let bare = DEGREE_WORDS.iter().find_map(|word| letters.strip_prefix(word)).unwrap_or(&letters);
        let temperature = TEMPERATURES.iter().find(|(_, spellings)| spellings.contains(&bare));
        Ok(Self::Symbol(temperature.map_or(text, |(symbol, _)| symbol).to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_temperature_has_one_spelling_and_any_other_unit_keeps_its_own() {
        for (text, symbol) in [
            ("degC", Some("°C")),
            ("degrees_Celsius", Some("°C")),
            (" º c", Some("°C")),
            ("Kelvin", Some("K")),
            ("deg. F", Some("°F")),
            ("degrees", Some("degrees")),
            ("mS/m", Some("mS/m")),
            ("Unitless", None),
        ] {
            assert_eq!(text.parse::<ValueUnit>().unwrap().symbol(), symbol, "{text}");
        }
        assert!("a\nb".parse::<ValueUnit>().is_err());
    }
}
