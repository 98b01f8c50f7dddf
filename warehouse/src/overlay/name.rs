//! The name of an overlay.

use std::fmt;
use std::str::FromStr;

use terra_grid::ThemeName;

use crate::Error;

/// It is spelt as a theme's name is, but has nothing to do with a theme of the same name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OverlayName(ThemeName);

impl OverlayName {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for OverlayName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let expected = "an overlay name: up to 64 letters, digits, - and _, as in parcels";
        text.parse().map(Self).map_err(|_| Error::invalid(text, expected))
    }
}

impl fmt::Display for OverlayName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

terra_grid::serde_as_text!(OverlayName);
