//! From imagery of more than eight bits to levels that a screen can show.

use serde::{Deserialize, Serialize};

/// The table covers this many times the stretch's own range, below it and above.
const REACH: f32 = 4.0;
const STEPS_PER_RANGE: f32 = 2048.0;
/// Levels kept at each end for values outside the range, so that a later, brighter or darker scene keeps its detail.
const SHOULDER: f64 = 16.0;

/// One curve for all bands, which keeps their balance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub low: f64,
    pub high: f64,
    /// `None` for a range that the user set, which is linear from black to white.
    pub gamma: Option<f64>,
}

impl Stretch {
    /// Spans all but the outer half percent of the samples, and lifts the median towards mid-grey.
    pub fn fit(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let quantile = |share: f64| samples.get((share * samples.len() as f64) as usize).copied().unwrap_or(0.0);
        let (low, median, high) = (quantile(0.005), quantile(0.5), quantile(0.995));
        if high <= low {
            let half = low.abs().max(1.0);
            return Self { low: low - half, high: low + half, gamma: Some(1.0) };
        }
        let gamma = 0.4f64.ln() / ((median - low) / (high - low)).clamp(0.01, 0.99).ln();
        Self { low, high, gamma: Some((gamma.clamp(0.45, 1.0) * 100.0).round() / 100.0) }
    }

    /// Whether a scene with this median would still show detail.
    pub fn suits(&self, median: f64) -> bool {
        (-1.0..=3.0).contains(&((median - self.low) / (self.high - self.low)))
    }

    pub fn table(&self) -> Table {
        let level = |share: f64| match self.gamma {
            None => 255.0 * share,
            Some(_) if share < 0.0 => 1.0 + (SHOULDER - 1.0) / (1.0 - 4.0 * share),
            Some(_) if share > 1.0 => 254.0 - (SHOULDER - 1.0) / share,
            Some(gamma) => SHOULDER + (255.0 - 2.0 * SHOULDER) * share.powf(gamma),
        };
        let steps = 0..=((2.0 * REACH + 1.0) * STEPS_PER_RANGE) as u32;
        let share = |step: u32| (f64::from(step) + 0.5) / f64::from(STEPS_PER_RANGE) - f64::from(REACH);
        let per_value = f64::from(STEPS_PER_RANGE) / (self.high - self.low);
        let first = self.low - f64::from(REACH) * (self.high - self.low);
        Table { first, per_value, levels: steps.map(|step| level(share(step)).round() as u8).collect() }
    }
}

pub struct Table {
    first: f64,
    per_value: f64,
    levels: Vec<u8>,
}

impl Table {
    #[inline]
    pub fn level(&self, value: f64) -> u8 {
        self.levels[(((value - self.first) * self.per_value) as u32 as usize).min(self.levels.len() - 1)]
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
        assert!(
            [0.0, 6000.0, 7500.0, 9900.0, 12_000.0, 20_000.0]
                .map(|value| table.level(value))
                .is_sorted_by(|a, b| a < b)
        );
    }

    #[test]
    fn a_flat_scene_is_mid_grey() {
        assert!((120..136).contains(&Stretch::fit(vec![4000.0; 10]).table().level(4000.0)));
    }
}
