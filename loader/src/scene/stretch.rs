//! The contrast stretch: from imagery of more than eight bits to levels that a screen can show.
//!
//! A value's **position** is 0 at the low end of the stretch's range and 1 at the high end.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A fitted range leaves out this fraction of the samples at its low end, and as many at its high end.
const LOW_QUANTILE: f64 = 0.005;
const HIGH_QUANTILE: f64 = 0.995;
/// A fitted gamma aims to bring the median to this brightness, but is never steeper than `MIN_GAMMA`.
const MEDIAN_BRIGHTNESS: f64 = 0.4;
const MIN_GAMMA: f64 = 0.45;
/// Levels kept at each end for values outside the range, so that a later, brighter or darker scene keeps its detail.
const SHOULDER_LEVELS: f64 = 16.0;
/// The positions at which the shoulders still tell values apart.
const DETAILED_POSITIONS: std::ops::RangeInclusive<f64> = -1.0..=3.0;
/// Other days' imagery shares a stretch if its median lies at these positions, and its brightest values reach this
/// fraction of the range's high end. Those of 12 bits do not reach a tenth of those of 16.
const SHARED_POSITIONS: std::ops::RangeInclusive<f64> = -0.25..=1.25;
const MIN_SHARED_MAGNITUDE: f64 = 0.1;
/// The table reaches this many ranges below the stretch's own, and as many above.
const TABLE_REACH: f64 = 4.0;
const TABLE_STEPS_PER_RANGE: f64 = 2048.0;

/// One curve for all bands, which keeps their balance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub low: f64,
    pub high: f64,
    /// `None` for a range that a person set or that is of 8-bit levels, which is linear from black to white.
    gamma: Option<f64>,
}

impl Stretch {
    pub fn linear(low: f64, high: f64) -> Self {
        Self { low, high, gamma: None }
    }

    /// Spans all but the outermost samples, and lifts the median towards mid-grey.
    pub fn fit(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let quantile = |fraction: f64| samples.get((fraction * samples.len() as f64) as usize).copied().unwrap_or(0.0);
        let low = quantile(LOW_QUANTILE);
        let high = quantile(HIGH_QUANTILE);
        if high <= low {
            let half_range = low.abs().max(1.0);
            return Self { low: low - half_range, high: low + half_range, gamma: Some(1.0) };
        }
        let median_position = ((quantile(0.5) - low) / (high - low)).clamp(0.01, 0.99);
        let gamma = (MEDIAN_BRIGHTNESS.ln() / median_position.ln()).clamp(MIN_GAMMA, 1.0);
        Self { low, high, gamma: Some((gamma * 100.0).round() / 100.0) }
    }

    pub fn is_fitted(&self) -> bool {
        self.gamma.is_some()
    }

    /// Whether a scene with this median would still show detail.
    pub fn suits(&self, median: f64) -> bool {
        DETAILED_POSITIONS.contains(&((median - self.low) / (self.high - self.low)))
    }

    /// Whether these sorted values would look much as they would under a stretch of their own.
    pub fn shows_well(&self, sorted: &[f64]) -> bool {
        let Some(median) = sorted.get(sorted.len() / 2) else { return true };
        let brightest = sorted[(HIGH_QUANTILE * sorted.len() as f64) as usize];
        let is_same_unit = brightest.abs() >= MIN_SHARED_MAGNITUDE * self.high.abs();
        is_same_unit && SHARED_POSITIONS.contains(&((median - self.low) / (self.high - self.low)))
    }

    fn level_at(&self, position: f64) -> f64 {
        let Some(gamma) = self.gamma else { return 255.0 * position };
        // The shoulders near black and white without reaching them, so that no value is mistaken for fill.
        if position < 0.0 {
            1.0 + (SHOULDER_LEVELS - 1.0) / (1.0 - 4.0 * position)
        } else if position > 1.0 {
            254.0 - (SHOULDER_LEVELS - 1.0) / position
        } else {
            SHOULDER_LEVELS + (255.0 - 2.0 * SHOULDER_LEVELS) * position.powf(gamma)
        }
    }

    pub fn table(&self) -> StretchTable {
        let range = self.high - self.low;
        let last_step = ((2.0 * TABLE_REACH + 1.0) * TABLE_STEPS_PER_RANGE) as u32;
        let position = |step: u32| (f64::from(step) + 0.5) / TABLE_STEPS_PER_RANGE - TABLE_REACH;
        StretchTable {
            first_value: self.low - TABLE_REACH * range,
            steps_per_value: TABLE_STEPS_PER_RANGE / range,
            levels: (0..=last_step).map(|step| self.level_at(position(step)).round() as u8).collect(),
        }
    }
}

/// Its range.
impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = |value: f64| if value.fract() == 0.0 { 0 } else { 6 };
        write!(f, "{:.*} to {:.*}", decimals(self.low), self.low, decimals(self.high), self.high)
    }
}

/// A stretch as a look-up table.
pub struct StretchTable {
    first_value: f64,
    steps_per_value: f64,
    levels: Vec<u8>,
}

impl StretchTable {
    #[inline]
    pub fn level(&self, value: f64) -> u8 {
        let step = ((value - self.first_value) * self.steps_per_value) as u32;
        self.levels[(step as usize).min(self.levels.len() - 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_clouds_do_not_darken_the_ground_and_brighter_values_keep_their_order() {
        let ground = (0..1000).map(|step| 7000.0 + f64::from(step) * 3.0);
        let table = Stretch::fit(ground.chain([60_000.0; 3]).collect()).table();
        assert!((100..160).contains(&table.level(8500.0)));
        let levels = [0.0, 6000.0, 7500.0, 9900.0, 12_000.0, 20_000.0].map(|value| table.level(value));
        assert!(levels.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn a_flat_scene_is_mid_grey() {
        assert!((120..136).contains(&Stretch::fit(vec![4000.0; 10]).table().level(4000.0)));
    }
}
