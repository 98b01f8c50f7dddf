//! The size of a pixel, as people give it.

use std::str::FromStr;

use terra_grid::Crs;

use crate::RequestError;

/// The side of a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    Metres(f64),
    /// In the coordinate system's own unit.
    Units(f64),
}

impl Resolution {
    pub(crate) fn in_units(self, crs: &Crs) -> f64 {
        match self {
            Self::Metres(metres) => metres / crs.metres_per_unit(),
            Self::Units(units) => units,
        }
    }
}

impl FromStr for Resolution {
    type Err = RequestError;

    /// Reads `0.5` or `0,5` (units), `0.5m` or `50cm`.
    fn from_str(text: &str) -> Result<Self, RequestError> {
        let text = text.trim().to_ascii_lowercase().replace(',', ".");
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = &text[number.len()..];
        let size: f64 = number.trim().parse().map_err(|_| RequestError::UnreadableResolution)?;
        if size <= 0.0 {
            return Err(RequestError::UnreadableResolution);
        }
        match unit {
            "" => Ok(Self::Units(size)),
            "m" => Ok(Self::Metres(size)),
            "cm" => Ok(Self::Metres(size / 100.0)),
            _ => Err(RequestError::UnreadableResolution),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resolution_is_read_as_people_type_it() {
        for (text, expected) in [
            ("0.5", Some(Resolution::Units(0.5))),
            ("0,5", Some(Resolution::Units(0.5))),
            ("1e-5", Some(Resolution::Units(0.00001))),
            (" 2 M", Some(Resolution::Metres(2.0))),
            ("50cm", Some(Resolution::Metres(0.5))),
            ("0", None),
            ("-1m", None),
            ("nan", None),
            ("inf", None),
            ("3 furlongs", None),
        ] {
            assert_eq!(text.parse().ok(), expected, "{text:?}");
        }
    }
}
