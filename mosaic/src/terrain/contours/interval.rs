//! The rise from one contour to the next.

use crate::LengthUnit;
use crate::terrain::rounding::to_decimals;
use crate::terrain::{TerrainError, typed_length};

/// Heights are stored to the centimetre.
const MIN_INTERVAL_M: f64 = 0.01;
const ELEVATION_DECIMALS: i32 = 6;
/// What people expect of an interval, times a power of ten.
const ROUND_SIZES: [f64; 4] = [1.0, 2.0, 5.0, 10.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub size: f64,
    /// Also that of the contours' elevations.
    pub unit: LengthUnit,
}

impl Interval {
    /// Reads `0.5`, `0,5`, `2m` or `5ft`. Its unit is the one `asked` for, or else its own, or else `usual`.
    pub fn parse(text: &str, asked: Option<LengthUnit>, usual: LengthUnit) -> Result<Self, TerrainError> {
        let typed = typed_length::read(text).ok().flatten().ok_or(TerrainError::UnreadableInterval)?;
        // People who work in survey feet call them feet.
        let typed_unit = match (typed.unit, asked.unwrap_or(usual)) {
            (Some(LengthUnit::Foot), LengthUnit::UsSurveyFoot) => Some(LengthUnit::UsSurveyFoot),
            (typed_unit, _) => typed_unit,
        };
        let unit = asked.or(typed_unit).unwrap_or(usual);
        let size = typed.number * (typed_unit.unwrap_or(unit).metres() / unit.metres());
        let interval = Self { size, unit };
        let is_usable = size.is_finite() && interval.metres() >= MIN_INTERVAL_M;
        if is_usable { Ok(interval) } else { Err(TerrainError::UnreadableInterval) }
    }

    /// The round interval that is nearest to so many metres.
    pub(super) fn round_near(metres: f64, unit: LengthUnit) -> Self {
        let wanted = metres / unit.metres();
        let power_of_ten = 10f64.powf(wanted.log10().floor());
        let misfit = |size: f64| (size / wanted).ln().abs();
        let sizes = ROUND_SIZES.into_iter().map(|size| size * power_of_ten);
        let size = sizes.min_by(|a, b| misfit(*a).total_cmp(&misfit(*b))).unwrap_or(wanted);
        Self { size: to_decimals(size, ELEVATION_DECIMALS), unit }
    }

    pub(super) fn metres(self) -> f64 {
        self.size * self.unit.metres()
    }

    /// In the interval's unit.
    pub fn elevation(self, level: i32) -> f64 {
        to_decimals(f64::from(level) * self.size, ELEVATION_DECIMALS)
    }
}
