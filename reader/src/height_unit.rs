//! The units that heights come in.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

const INTERNATIONAL_FOOT_M: f64 = 0.3048;
const US_SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// A unit of length. It is stored as its number of metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeightUnit(f64);

impl HeightUnit {
    /// Every unit that has a name.
    pub fn all() -> impl Iterator<Item = Self> {
        [1.0, INTERNATIONAL_FOOT_M, US_SURVEY_FOOT_M, 0.1, 0.01, 0.001].into_iter().map(Self)
    }

    pub fn metres(self) -> f64 {
        self.0
    }
}

impl FromStr for HeightUnit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letters: String = text.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
        let metres = match letters.replace("meter", "metre").replace("feet", "foot").as_str() {
            "m" | "metre" | "metres" => 1.0,
            "dm" | "decimetre" | "decimetres" => 0.1,
            "cm" | "centimetre" | "centimetres" => 0.01,
            "mm" | "millimetre" | "millimetres" => 0.001,
            "ft" | "foot" | "internationalfoot" => INTERNATIONAL_FOOT_M,
            "usft" | "ftus" | "footus" | "usfoot" | "ussurveyfoot" | "ussurveyft" => US_SURVEY_FOOT_M,
            _ => return Err("give m, cm, ft or us-ft"),
        };
        Ok(Self(metres))
    }
}
