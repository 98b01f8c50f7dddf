//! Themes, their kinds, and the layer that one vintage of a theme makes.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Error, Vintage};

const MAX_NAME_BYTES: usize = 64;

/// A theme's name. It is safe as it stands in a URL, a file name and XML, and kept in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThemeName(Arc<str>);

impl ThemeName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ThemeName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_valid = text.len() <= MAX_NAME_BYTES
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_valid {
            return Err(Error::invalid(text, "a theme name: up to 64 letters, digits, - and _, as in county-2021"));
        }
        Ok(Self(text.to_ascii_lowercase().into()))
    }
}

impl From<Kind> for ThemeName {
    fn from(kind: Kind) -> Self {
        Self(kind.as_str().into())
    }
}

impl fmt::Display for ThemeName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a theme holds, which decides how it is cut and encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Photo,
    Topo,
    Relief,
    /// Numbers that are not heights, such as temperatures or an index.
    Values,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Photo, Self::Topo, Self::Relief, Self::Values];

    /// Whether its pixels are numbers, and not colours.
    pub fn holds_numbers(self) -> bool {
        matches!(self, Self::Relief | Self::Values)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Photo => "photo",
            Self::Topo => "topo",
            Self::Relief => "relief",
            Self::Values => "values",
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.as_str().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::invalid(text, "a kind: photo, topo, relief or values"))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

crate::serde_as_text!(ThemeName);
crate::serde_as_text!(Kind);

/// One vintage of one theme: a pyramid of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Layer {
    pub theme: ThemeName,
    pub vintage: Vintage,
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}@{}", self.theme, self.vintage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_theme_name_cannot_carry_markup_or_a_path() {
        assert_eq!("County_2021".parse::<ThemeName>().unwrap().as_str(), "county_2021");
        for text in ["", "../x", "a/b", "a b", "<b>", "a@2021", "a.json", "-a", &"a".repeat(65)] {
            assert!(text.parse::<ThemeName>().is_err(), "{text}");
        }
    }
}
