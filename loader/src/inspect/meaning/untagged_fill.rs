//! Finds the fill of an elevation model that no tag announces, and any rim where resampling has blended it with ground.
//!
//! Fill is a round number that many pixels share, far from all ground. The sea floor passes through round numbers too,
//! but there the numbers beside them are as common. Zero is as often the sea, so it is fill only where
//! no shore leads down to it.

use terra_reader::Sample;

use super::transects::Transects;
use crate::pixels::fill_values::{SHALLOWEST_VOID, is_customary_void, is_round_fill, is_same_fill};
use crate::scene::UntaggedFill;

/// These are fill even where no sample shows them, unless the ground comes near them.
const USUAL_FILL: [f64; 2] = [-10_000.0, -999.0];
/// But not if a scale makes them a height that low ground may have.
const MIN_USUAL_FILL_M: f64 = 300.0;
/// Small numbers that are fill only in a model that shows it.
const SMALL_FILL: [f64; 4] = [-500.0, -99.9, -99.0, 255.0];
const MIN_FILL_SAMPLES: usize = 8;
/// How far above and below a depth the sea floor is looked for.
const BESIDE_TRENCH: f64 = 50.0;
/// Any coast has some ground lower than this.
const MIN_CLIFF_M: f64 = 20.0;
/// The **gap** runs from a fill value to the median of the ground, and is at least this.
const MIN_GAP_M: f64 = 50.0;
/// Fill is commoner than all the other values within this fraction of the gap from it.
const BESIDE_FILL: f64 = 0.02;
/// At most this fraction of the other values lies in the half of the gap that is nearer to the fill.
const MAX_STRAY_FRACTION: f64 = 0.25;

/// A little below the shore of the Dead Sea.
const LOWEST_LAND_M: f64 = -450.0;
const HIGHEST_LAND_M: f64 = 9_000.0;
/// Blended pixels are looked for in this part of the gap, counted from the fill.
const BLENDED_PART: std::ops::Range<f64> = 0.05..0.55;
/// A blended pixel differs from the next by this fraction of the gap, and by more than so many times its own size.
const MIN_BLENDED_STEP: f64 = 0.01;
const MAX_GROUND_SLOPE: f64 = 2.0;
const MIN_BLENDED_SAMPLES: usize = 3;
/// A rim that runs along a row looks gentle too. Only with more gentle samples than this to each blended one is there a
/// sea floor.
const MAX_STRAYS_PER_BLENDED: usize = 10;
/// How far bilinear resampling reaches, and how far the ripples of cubic and Lanczos do, in the source's pixels.
const BLENDED_RIM_PIXELS: usize = 2;
const RIPPLED_RIM_PIXELS: usize = 3;
/// Resampling crosses this part of the gap within one of the source's pixels.
const CROSSING_PART: std::ops::Range<f64> = 0.05..0.75;
const MAX_ENLARGEMENT: usize = 4;

/// A model's samples, and how its values become metres.
pub struct Model<'a> {
    pub transects: &'a Transects,
    pub sample: Sample,
    pub scale: f64,
    pub offset: f64,
    pub resolution_m: f64,
}

/// One fill value and the median of the ground, as the file has them.
#[derive(Clone, Copy)]
struct Gap {
    fill: f64,
    ground: f64,
}

impl Gap {
    /// 0 at the fill, and 1 at the ground.
    fn place_of(self, value: f64) -> f64 {
        (value - self.fill) / (self.ground - self.fill)
    }
}

impl Model<'_> {
    pub fn untagged_fill(&self) -> UntaggedFill {
        let ground = self.transects.sorted(|value| self.transects.is_data(value) && !is_small_fill(value));
        let [deeper, shallower] = USUAL_FILL.map(|value| {
            let is_near_ground = ground.iter().any(|other| (2.0 * value..value / 2.0).contains(other));
            let is_far_down = (value * self.scale).abs() >= MIN_USUAL_FILL_M;
            (is_far_down && !is_near_ground).then_some(value)
        });
        let largest = (self.sample == Sample::U16).then_some(f64::from(u16::MAX));
        let is_trench = ground.first().is_some_and(|lowest| *lowest < SHALLOWEST_VOID / 2.0)
            && self.passes_through(SHALLOWEST_VOID);
        let mut fill = UntaggedFill { usual: [deeper, shallower, largest], is_trench, ..UntaggedFill::default() };

        let Some(value) = self.commonest_candidate() else { return fill };
        let Some(median) = ground.get(ground.len() / 2) else {
            return UntaggedFill { seen: Some(value).filter(|value| is_round_fill(*value)), ..fill };
        };
        let gap = Gap { fill: value, ground: *median };
        if self.is_fill(gap) {
            fill.seen = Some(value).filter(|value| Some(*value) != self.transects.nodata && !is_customary_void(*value));
            self.find_rim(gap, &mut fill);
        }
        fill
    }

    /// Whether zero meets ground only at the foot of cliffs, and no ground comes near it.
    pub fn is_zero_below_cliffs(&self) -> bool {
        let pairs = self.transects.rows.iter().flat_map(|row| row.array_windows());
        let is_edge =
            |[left, right]: &&[f64; 2]| (*left == 0.0) != (*right == 0.0) && self.transects.is_data(left + right);
        let is_near_zero =
            |value: f64| value != 0.0 && value * self.scale < MIN_CLIFF_M.max(MAX_GROUND_SLOPE * self.resolution_m);
        let mut ground = self.transects.values().filter(|value| self.transects.is_data(*value));
        pairs.filter(is_edge).count() >= MIN_FILL_SAMPLES && !ground.any(is_near_zero)
    }

    fn metres(&self, value: f64) -> f64 {
        value * self.scale + self.offset
    }

    /// Of the numbers that are used for fill. An untagged one is preferred, because nodata is dealt with anyway.
    fn commonest_candidate(&self) -> Option<f64> {
        let mut counts: Vec<(f64, usize)> = Vec::new();
        for value in self.transects.values() {
            let is_nodata = Some(value) == self.transects.nodata;
            if !(is_nodata || is_round_fill(value) || is_customary_void(value) || is_small_fill(value)) {
                continue;
            }
            match counts.iter_mut().find(|(counted, _)| *counted == value) {
                Some((_, count)) => *count += 1,
                None => counts.push((value, 1)),
            }
        }
        counts.retain(|(value, count)| {
            *count >= MIN_FILL_SAMPLES && (!is_small_fill(*value) || self.stands_alone(*value))
        });
        let commonest = counts.into_iter().max_by_key(|(value, count)| (Some(*value) != self.transects.nodata, *count));
        commonest.map(|(value, _)| value)
    }

    /// Whether ground lies on both sides of a value, and that value is no commoner than those beside it.
    fn passes_through(&self, value: f64) -> bool {
        let count = |range: std::ops::Range<f64>| {
            self.transects.values().filter(|other| range.contains(other) && self.transects.is_data(*other)).count()
        };
        let beside = count(value - BESIDE_TRENCH..value).min(count(value..value + BESIDE_TRENCH));
        let at_value = self.transects.values().filter(|other| *other == value).count();
        beside >= MIN_FILL_SAMPLES && beside > at_value
    }

    /// Whether no ground comes near a value.
    fn stands_alone(&self, fill: f64) -> bool {
        !self
            .transects
            .values()
            .any(|value| value != fill && (self.metres(value) - self.metres(fill)).abs() < MIN_GAP_M / 2.0)
    }

    fn is_fill(&self, gap: Gap) -> bool {
        let mut at_fill = 0;
        let mut beside_fill = 0;
        let mut strays = 0;
        let mut others = 0;
        for value in self.transects.values() {
            if is_same_fill(value, gap.fill) {
                at_fill += 1;
            } else if self.transects.is_data(value) {
                others += 1;
                beside_fill += usize::from(gap.place_of(value).abs() < BESIDE_FILL);
                strays += usize::from(gap.place_of(value) < 0.5);
            }
        }
        let gap_m = (self.metres(gap.ground) - self.metres(gap.fill)).abs();
        gap_m >= MIN_GAP_M && at_fill > beside_fill && strays as f64 <= MAX_STRAY_FRACTION * f64::from(others)
    }

    /// Blended pixels lie where no land does, and are steeper than any ground. The sea floor lies there too, but gently.
    fn find_rim(&self, gap: Gap, fill: &mut UntaggedFill) {
        let land_m = LOWEST_LAND_M..=HIGHEST_LAND_M;
        let gap_m = (self.metres(gap.ground) - self.metres(gap.fill)).abs();
        let min_step_m = (MIN_BLENDED_STEP * gap_m).max(MAX_GROUND_SLOPE * self.resolution_m).min(gap_m / 10.0);
        let is_between = |value: f64| (BLENDED_PART.start..1.0).contains(&gap.place_of(value));
        let is_off_land = |value: f64| self.transects.is_data(value) && !land_m.contains(&self.metres(value));

        let mut blended = 0;
        let mut sea_floor = 0;
        let mut has_ripples = false;
        for &[left, value, right] in self.transects.rows.iter().flat_map(|row| row.array_windows()) {
            if !is_off_land(value) {
                continue;
            }
            let is_steep = |other: f64| ((other - value) * self.scale).abs() > min_step_m;
            has_ripples |= gap.place_of(value) < -MIN_BLENDED_STEP;
            if is_steep(left) && is_steep(right) {
                blended += usize::from(BLENDED_PART.contains(&gap.place_of(value)));
            } else {
                sea_floor += usize::from(is_between(value));
            }
        }
        if blended < MIN_BLENDED_SAMPLES {
            return;
        }
        if self.metres(gap.fill) < LOWEST_LAND_M {
            let halfway_m = self.metres(gap.fill.midpoint(gap.ground));
            let has_sea_floor = self.metres(gap.ground) < LOWEST_LAND_M || sea_floor > MAX_STRAYS_PER_BLENDED * blended;
            fill.floor_m = Some(if has_sea_floor { halfway_m.min(LOWEST_LAND_M) } else { LOWEST_LAND_M }.round());
        }
        let reach = if has_ripples { RIPPLED_RIM_PIXELS } else { BLENDED_RIM_PIXELS };
        let enlargement = if has_ripples { self.enlargement(gap) } else { 1 };
        fill.rim_pixels = (reach * enlargement) as u32;
    }

    /// How many pixels one of the source's became, going by how many a row takes to cross the gap.
    fn enlargement(&self, gap: Gap) -> usize {
        let is_crossing = |value: &f64| CROSSING_PART.contains(&gap.place_of(*value));
        let runs = self.transects.rows.iter().flat_map(|row| row.split(|value| !is_crossing(value)));
        // A longer run follows the rim, and does not cross it.
        let lengths: Vec<usize> =
            runs.map(<[f64]>::len).filter(|pixels| (1..=MAX_ENLARGEMENT).contains(pixels)).collect();
        let mean = lengths.iter().sum::<usize>() as f64 / lengths.len().max(1) as f64;
        ((mean / (CROSSING_PART.end - CROSSING_PART.start)) as usize).clamp(1, MAX_ENLARGEMENT)
    }
}

fn is_small_fill(value: f64) -> bool {
    SMALL_FILL.iter().any(|fill| *fill as f32 == value as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows of ground that wanders between two heights, in whole metres, each after a run of any fill.
    fn model(random: &mut fastrand::Rng, [low, high]: [f64; 2], fill: Option<f64>) -> Transects {
        let mut row = || {
            let phase = random.f64() * 6.0;
            let height = |x: u32| (low + (high - low) * (0.5 + 0.5 * (phase + f64::from(x) / 90.0).sin())).round();
            let fill_pixels = random.u32(5..200);
            (0..400).map(|x| fill.filter(|_| x < fill_pixels).unwrap_or(height(x))).collect()
        };
        Transects { rows: (0..40).map(|_| row()).collect(), nodata: None }
    }

    fn found(transects: &Transects) -> UntaggedFill {
        Model { transects, sample: Sample::F32, scale: 1.0, offset: 0.0, resolution_m: 30.0 }.untagged_fill()
    }

    #[test]
    fn fill_beside_any_land_is_found_and_no_land_goes_with_it() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let value = random.choice([-10_000.0, -999.0, -1000.0, -8888.0, -99_999.0, 9999.0, 65_535.0]).unwrap();
            let low = f64::from(random.i32(-430..3000));
            let high = low + f64::from(random.i32(0..400));
            let transects = model(&mut random, [low, high], Some(value));
            let fill = found(&transects);
            assert_eq!(fill.rim_pixels, 0, "seed {seed}");
            assert!(transects.values().all(|other| fill.holds(other, other) == (other == value)), "seed {seed}");
        }
    }

    #[test]
    fn no_depth_of_the_sea_floor_is_fill() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let low = f64::from(random.i32(-11_000..-100));
            let high = low + f64::from(random.i32(50..2000));
            let transects = model(&mut random, [low, high], None);
            let fill = found(&transects);
            assert!(!transects.values().any(|value| fill.holds(value, value)), "seed {seed}: {fill:?}");
        }
    }
}
