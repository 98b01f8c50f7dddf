//! Tells ground at an impossible height, which means that the unit is wrong, from the fill and spikes that any
//! elevation model may have.
//!
//! Fill is one value, with a cliff at its edge, and a spike stands alone. Ground is gentle, and either rises out of
//! possible heights or covers a broad area. The ripples that resampling leaves along the edge of fill do neither.

use std::ops::RangeInclusive;

use super::fill_values::EARTH_HEIGHTS_M;
use crate::report::Rejection;

/// Ground is gentle if the pixels up to this far along its row and its column are near its own height.
const REACH_PIXELS: usize = 2;
/// How near, as a fraction of the height. At 9,000 that is 450, which is more than a mountain's slope gives.
const MAX_STEP_FRACTION: f64 = 0.05;
/// A broad area has at least so many pixels, and this fraction of those that are not missing.
const MIN_BROAD_PIXELS: usize = 256;
const MIN_BROAD_FRACTION: f64 = 0.75;
/// A lossy codec leaves ripples all over the customary fill of 16-bit models.
const RIPPLED_FILL_MAGNITUDES: RangeInclusive<f64> = 32_000.0..=33_500.0;
/// Above the highest summit in millimetres. Any larger number is fill.
const MAX_GROUND_MAGNITUDE: f64 = 1e7;
/// Among samples, at least so many distinct impossible heights, and this fraction of all, are ground.
const MIN_DISTINCT_SAMPLES: usize = 3;
const MIN_SAMPLE_FRACTION: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub enum HeightCheck {
    /// The file or a setting gives the unit. Ground must only be on the Earth, or it would be taken for a void.
    UnitKnown,
    /// Nothing gives the unit, so the heights must be possible as metres where the scene lies.
    MetresAssumed { highest_m: f64 },
}

impl HeightCheck {
    pub fn highest_m(self) -> f64 {
        match self {
            Self::UnitKnown => *EARTH_HEIGHTS_M.end(),
            Self::MetresAssumed { highest_m } => highest_m,
        }
    }

    /// Takes a sorted spread of a scene's heights. It settles the plain cases before anything is cut.
    pub fn of_samples(self, heights_m: &[f64]) -> Result<(), Rejection> {
        let mut impossible: Vec<f64> = heights_m.iter().copied().filter(|height| self.is_impossible(*height)).collect();
        impossible.dedup();
        let is_ground = impossible.len() >= MIN_DISTINCT_SAMPLES
            && impossible.len() as f64 >= MIN_SAMPLE_FRACTION * heights_m.len() as f64;
        match impossible.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())) {
            Some(height_m) if is_ground => Err(self.rejection(height_m)),
            _ => Ok(()),
        }
    }

    /// Takes rows of heights, with NaN for the pixels that are known to be missing.
    pub fn of_rows(self, heights_m: &[f64], width: usize) -> Result<(), Rejection> {
        let rows = heights_m.len() / width;
        let mut present_pixels = 0;
        let mut gentle_heights_m = Vec::new();
        for row in REACH_PIXELS..rows.saturating_sub(REACH_PIXELS) {
            for column in REACH_PIXELS..width.saturating_sub(REACH_PIXELS) {
                let at = row * width + column;
                let height_m = heights_m[at];
                let pixel = Neighbourhood { heights_m, width, at };
                present_pixels += usize::from(!height_m.is_nan());
                if !self.is_impossible(height_m) || pixel.is_level_fill() || !pixel.is_gentle() {
                    continue;
                }
                if pixel.at_distance(1).iter().any(|other| self.possible_m().contains(other)) {
                    return Err(self.rejection(height_m));
                }
                gentle_heights_m.push(height_m);
            }
        }
        let min_pixels = MIN_BROAD_PIXELS.max((MIN_BROAD_FRACTION * present_pixels as f64) as usize);
        if gentle_heights_m.len() < min_pixels { Ok(()) } else { Err(self.rejection(gentle_heights_m[0])) }
    }

    fn is_impossible(self, height_m: f64) -> bool {
        let may_be_ground = height_m.abs() < MAX_GROUND_MAGNITUDE && !RIPPLED_FILL_MAGNITUDES.contains(&height_m.abs());
        may_be_ground && !self.possible_m().contains(&height_m)
    }

    fn possible_m(self) -> RangeInclusive<f64> {
        *EARTH_HEIGHTS_M.start()..=self.highest_m()
    }

    fn rejection(self, height: f64) -> Rejection {
        match self {
            Self::UnitKnown => Rejection::HeightsOffTheEarth { height_m: height },
            Self::MetresAssumed { .. } => Rejection::HeightsNotInMetres { height },
        }
    }
}

/// A pixel that is at least `REACH_PIXELS` from every edge of some rows of heights.
struct Neighbourhood<'a> {
    heights_m: &'a [f64],
    width: usize,
    at: usize,
}

impl Neighbourhood<'_> {
    /// To the left, right, above and below.
    fn at_distance(&self, pixels: usize) -> [f64; 4] {
        let Self { heights_m, width, at } = *self;
        [at - pixels, at + pixels, at - pixels * width, at + pixels * width].map(|other| heights_m[other])
    }

    fn is_gentle(&self) -> bool {
        let height_m = self.heights_m[self.at];
        let max_step_m = MAX_STEP_FRACTION * height_m.abs();
        let mut others = (1..=REACH_PIXELS).flat_map(|pixels| self.at_distance(pixels));
        others.all(|other| (other - height_m).abs() <= max_step_m)
    }

    /// A level that would be a void is taken for fill. One that would be served as a height is taken for a lake.
    fn is_level_fill(&self) -> bool {
        let height_m = self.heights_m[self.at];
        !EARTH_HEIGHTS_M.contains(&height_m) && self.at_distance(1) == [height_m; 4]
    }
}
