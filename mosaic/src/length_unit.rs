//! The units in which heights and lengths leave Terra.

use std::str::FromStr;

use terra_grid::geodesy::US_SURVEY_FOOT_M;

use crate::RequestError;

const INTERNATIONAL_FOOT_M: f64 = 0.3048;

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
            Self::Foot => INTERNATIONAL_FOOT_M,
            Self::UsSurveyFoot => US_SURVEY_FOOT_M,
        }
    }

    /// As it is typed.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metre => "m",
            Self::Foot => "ft",
            Self::UsSurveyFoot => "us-ft",
        }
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
