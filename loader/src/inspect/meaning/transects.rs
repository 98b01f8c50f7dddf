//! Whole rows of one band, from all over a picture. Unlike scattered pixels, they show how its values change from one
//! pixel to the next, which tells ground from a photograph of it, and fill from low ground.

use terra_reader::{Decoder, Sample};

use crate::inspect::samples;
use crate::pixels::fill_values::{is_customary_void, is_round_fill};
use crate::report::Rejection;
use crate::scene::BandMapping;

/// The outermost values are left out of the range: this fraction at each end.
const OUTLYING_FRACTION: f64 = 0.02;
/// In real elevation models the usual bend is under 0.5% of the range, and in photographs over 1.2%.
const MAX_SMOOTH_BEND: f64 = 0.01;
/// Any larger number is fill.
const MAX_MAGNITUDE: f64 = 1e9;
/// Enough for any quantile that is asked for.
const MAX_SORTED_VALUES: usize = 4096;

pub struct Transects {
    /// NaN where a pixel is transparent. Nodata and fill are as the file has them.
    pub rows: Vec<Vec<f64>>,
    /// The file's nodata value, as its pixels hold it.
    pub nodata: Option<f64>,
}

/// A band's values without fill, in the file's own numbers.
pub struct Texture {
    /// Never empty.
    sorted: Vec<f64>,
    /// The median difference between neighbours, where they differ.
    pub step: f64,
    /// The median difference between one step and the next, beyond what rounding explains.
    pub bend: f64,
}

impl Transects {
    /// Of the mapping's first band.
    pub fn of(decoder: &dyn Decoder, mapping: &BandMapping) -> Result<Self, Rejection> {
        let is_single = decoder.layout().sample == Sample::F32;
        let nodata =
            mapping.nodata_of(mapping.bands[0]).map(|value| if is_single { f64::from(value as f32) } else { value });
        let has_data = |value: f64| value != 0.0 && is_data(value, nodata);
        Ok(Self { rows: samples::rows(decoder, mapping.bands[0], mapping.alpha, has_data)?, nodata })
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.rows.iter().flatten().copied()
    }

    /// Whether a value is neither nodata nor one of the numbers that are used for fill.
    pub fn is_data(&self, value: f64) -> bool {
        is_data(value, self.nodata)
    }

    /// An even selection of the values that pass a test, from low to high.
    pub fn sorted(&self, keep: impl Fn(f64) -> bool) -> Vec<f64> {
        let kept: Vec<f64> = self.values().filter(|value| keep(*value)).collect();
        let stride = kept.len().div_ceil(MAX_SORTED_VALUES).max(1);
        let mut sorted: Vec<f64> = kept.into_iter().step_by(stride).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted
    }

    /// `None` if there is only fill and zero. Zero is left out because it is as often fill or the sea.
    pub fn texture(&self) -> Option<Texture> {
        let counts = |value: f64| value != 0.0 && self.is_data(value);
        let sorted = self.sorted(counts);
        if sorted.is_empty() {
            return None;
        }
        let mut steps = Vec::new();
        let mut bends = Vec::new();
        for &[left, middle, right] in self.rows.iter().flat_map(|row| row.array_windows()) {
            let is_level = left == middle && middle == right;
            if !is_level && counts(left) && counts(middle) && counts(right) {
                steps.push((right - left).abs() / 2.0);
                bends.push((left - 2.0 * middle + right).abs());
            }
        }
        let rounding = if are_whole(&sorted) { 1.0 } else { 0.0 };
        Some(Texture { sorted, step: median(steps), bend: (median(bends) - rounding).max(0.0) })
    }
}

fn is_data(value: f64, nodata: Option<f64>) -> bool {
    value.abs() < MAX_MAGNITUDE && Some(value) != nodata && !is_customary_void(value) && !is_round_fill(value)
}

fn are_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

/// Zero if there are no values.
fn median(mut values: Vec<f64>) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl Texture {
    pub fn quantile(&self, fraction: f64) -> f64 {
        self.sorted[(fraction * (self.sorted.len() - 1) as f64) as usize]
    }

    pub fn low(&self) -> f64 {
        self.quantile(OUTLYING_FRACTION)
    }

    pub fn high(&self) -> f64 {
        self.quantile(1.0 - OUTLYING_FRACTION)
    }

    pub fn has_only_whole_numbers(&self) -> bool {
        are_whole(&self.sorted)
    }

    /// Whether it changes gradually, as bare ground does. A photograph has grain, and so has a flat or wooded model.
    pub fn is_smooth(&self) -> bool {
        self.bend <= MAX_SMOOTH_BEND * (self.high() - self.low())
    }
}
