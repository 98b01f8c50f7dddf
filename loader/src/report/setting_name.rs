//! The names of a scene's settings.

use std::fmt;

/// A setting that a person has to name, or wants to drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SettingName {
    Theme,
    Kind,
    Vintage,
    Crs,
    Calibration,
    Points,
    Model,
    Rough,
    Bands,
    Index,
    Alpha,
    Nodata,
    Stretch,
    HeightUnit,
    ValueUnit,
    Collar,
    Cutline,
    Attribution,
    Shift,
    Rank,
}

impl SettingName {
    pub const ALL: [Self; 20] = [
        Self::Theme,
        Self::Kind,
        Self::Vintage,
        Self::Crs,
        Self::Calibration,
        Self::Points,
        Self::Model,
        Self::Rough,
        Self::Bands,
        Self::Index,
        Self::Alpha,
        Self::Nodata,
        Self::Stretch,
        Self::HeightUnit,
        Self::ValueUnit,
        Self::Collar,
        Self::Cutline,
        Self::Attribution,
        Self::Shift,
        Self::Rank,
    ];
}

impl fmt::Display for SettingName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Theme => "theme",
            Self::Kind => "kind",
            Self::Vintage => "date",
            Self::Crs => "coordinate system",
            Self::Calibration => "site calibration",
            Self::Points => "control points",
            Self::Model => "model",
            Self::Rough => "rough centre",
            Self::Bands => "choice of bands",
            Self::Index => "index",
            Self::Alpha => "transparency band",
            Self::Nodata => "nodata value",
            Self::Stretch => "stretch",
            Self::HeightUnit => "unit of height",
            Self::ValueUnit => "unit of its values",
            Self::Collar => "treatment of fill",
            Self::Cutline => "cutline",
            Self::Attribution => "credit",
            Self::Shift => "position",
            Self::Rank => "place in the stack",
        })
    }
}
