//! The indices that can be computed from a file's bands.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A normalised difference of two bands: (first − second) / (first + second).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Index {
    Ndvi,
    Ndre,
    /// McFeeters's, for open water.
    Ndwi,
}

impl Index {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ndvi => "ndvi",
            Self::Ndre => "ndre",
            Self::Ndwi => "ndwi",
        }
    }

    /// Its first band and its second, for people.
    pub fn band_names(self) -> &'static str {
        match self {
            Self::Ndvi => "near infrared and red",
            Self::Ndre => "near infrared and red edge",
            Self::Ndwi => "green and near infrared",
        }
    }
}

impl FromStr for Index {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |index: &Self| index.as_str().eq_ignore_ascii_case(text.trim());
        [Self::Ndvi, Self::Ndre, Self::Ndwi].into_iter().find(is_named).ok_or("give ndvi, ndre or ndwi")
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
