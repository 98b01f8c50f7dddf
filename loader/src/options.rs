//! What the user may set about a load. Whatever is left unset is decided scene by scene.

use std::str::FromStr;

use terra_grid::{Crs, Kind, ThemeName, Vintage};

use crate::{Cutline, Shard};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub theme: Option<ThemeName>,
    pub kind: Option<Kind>,
    pub vintage: Option<Vintage>,
    pub crs: Option<Crs>,
    pub bands: Option<Bands>,
    pub alpha: Option<Alpha>,
    pub nodata: Option<Nodata>,
    pub stretch: Option<Range>,
    pub z_units: Option<HeightUnit>,
    pub collar: Trim,
    pub cutline: Option<Cutline>,
    pub attribution: Option<String>,
    pub private: bool,
    pub shard: Option<Shard>,
    /// Names the datum grids in use, so that a load with other grids is not taken for a repeat.
    pub grids: Option<String>,
}

/// One band, or three for red, green and blue. Counted from zero here, and from one as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Bands(pub(crate) Vec<usize>);

impl FromStr for Bands {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bands: Option<Vec<usize>> = text.split([',', ';']).map(band).collect();
        bands.filter(|bands| matches!(bands.len(), 1 | 3)).map(Self).ok_or("give one band or three, as in 4,1,2")
    }
}

fn band(text: &str) -> Option<usize> {
    text.trim().parse::<usize>().ok()?.checked_sub(1)
}

/// The band that holds transparency, if any does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alpha(pub(crate) Option<usize>);

impl FromStr for Alpha {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        none_or(text, band).map(Self).ok_or("give a band's number, or none")
    }
}

/// The value that marks missing pixels, if any does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nodata(pub(crate) Option<f64>);

impl FromStr for Nodata {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let value = none_or(text, |text| text.trim().parse::<f64>().ok());
        // NaN and the infinities are never data, whatever the setting.
        value.map(|value| Self(value.filter(|value| value.is_finite()))).ok_or("give a number, or none")
    }
}

fn none_or<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    if text.eq_ignore_ascii_case("none") { Some(None) } else { parse(text).map(Some) }
}

/// The values to show as black and as white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(pub(crate) f64, pub(crate) f64);

impl FromStr for Range {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|value| value.is_finite());
        let range = text.split_once(',').and_then(|(low, high)| Some(Self(number(low)?, number(high)?)));
        range.filter(|range| range.0 < range.1).ok_or("give the values for black and for white, as in 0,4095")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightUnit(f64);

impl HeightUnit {
    pub fn metres(self) -> f64 {
        self.0
    }
}

impl FromStr for HeightUnit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let word: String = text.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
        Ok(Self(match word.replace("meter", "metre").replace("feet", "foot").as_str() {
            "m" | "metre" | "metres" => 1.0,
            "dm" | "decimetre" | "decimetres" => 0.1,
            "cm" | "centimetre" | "centimetres" => 0.01,
            "mm" | "millimetre" | "millimetres" => 0.001,
            "ft" | "foot" | "internationalfoot" => 0.3048,
            "usft" | "ftus" | "footus" | "usfoot" | "ussurveyfoot" | "ussurveyft" => 1200.0 / 3937.0,
            _ => return Err("give m, cm, ft or us-ft"),
        }))
    }
}

/// What to do about a photo's collar of fill and a map's printed margin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trim {
    /// Remove it where it is beyond doubt.
    #[default]
    Auto,
    Keep,
    /// Remove it on slighter evidence, also from kinds that are normally left alone.
    Remove,
}

impl FromStr for Trim {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "keep" => Ok(Self::Keep),
            "remove" => Ok(Self::Remove),
            _ => Err("give auto, keep or remove"),
        }
    }
}
