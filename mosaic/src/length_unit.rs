//! The units in which heights and lengths leave Terra.

use std::str::FromStr;

use terra_grid::Crs;
use terra_grid::geodesy::{FOOT_M, US_SURVEY_FOOT_M};

use crate::RequestError;

const FEET_PER_YARD: f64 = 3.0;
/// The two feet differ by 600 times this.
const SAME_UNIT_M: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LengthUnit {
    #[default]
    Metre,
    /// The international foot.
    Foot,
    UsSurveyFoot,
}

impl LengthUnit {
    pub fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Foot => FOOT_M,
            Self::UsSurveyFoot => US_SURVEY_FOOT_M,
        }
    }

    pub fn area_m2(self) -> f64 {
        self.metres().powi(2)
    }

    /// The unit of volume that goes with it: with feet, the cubic yard.
    pub fn volume_m3(self) -> f64 {
        if self == Self::Metre { 1.0 } else { (FEET_PER_YARD * self.metres()).powi(3) }
    }

    /// That of a system's coordinates, if it is one of these.
    pub fn of_system(crs: &Crs) -> Option<Self> {
        let all = [Self::Metre, Self::Foot, Self::UsSurveyFoot];
        all.into_iter().find(|unit| (unit.metres() - crs.metres_per_unit()).abs() < SAME_UNIT_M)
    }

    /// As it is typed.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metre => "m",
            Self::Foot => "ft",
            Self::UsSurveyFoot => "us-ft",
        }
    }

    /// For headings, where the two feet are alike.
    pub fn heading_symbol(self) -> &'static str {
        if self == Self::Metre { "m" } else { "ft" }
    }

    /// As EPSG and GDAL have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Metre => "metre",
            Self::Foot => "foot",
            Self::UsSurveyFoot => "US survey foot",
        }
    }
}

impl FromStr for LengthUnit {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        match text.to_ascii_lowercase().replace([' ', '-', '_'], "").as_str() {
            "m" | "metre" | "metres" | "meter" | "meters" => Ok(Self::Metre),
            "ft" | "foot" | "feet" => Ok(Self::Foot),
            "usft" | "ftus" | "ussurveyfoot" | "ussurveyfeet" => Ok(Self::UsSurveyFoot),
            _ => Err(RequestError::UnknownUnit),
        }
    }
}
