//! Weights that let a fit ignore what does not belong in it.

use super::Levels;

/// Tukey's constant: with it, a fit to normal errors is 95% as good as plain least squares.
const TUKEY_SCALES: f32 = 4.685;
/// The standard deviation of normal errors over their median size.
const DEVIATIONS_PER_MEDIAN: f32 = 1.4826;

/// The root mean square of three bands.
pub fn size(levels: Levels) -> f32 {
    (levels.iter().map(|level| level * level).sum::<f32>() / 3.0).sqrt()
}

pub fn brightness(levels: Levels) -> f32 {
    levels.iter().sum::<f32>() / 3.0
}

/// Of values, each with its weight. Zero if there are none.
pub fn median(mut weighted: Vec<(f32, f32)>) -> f32 {
    weighted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut remaining = weighted.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    for (value, weight) in weighted {
        remaining -= weight;
        if remaining <= 0.0 {
            return value;
        }
    }
    0.0
}

/// The standard deviation of errors of these sizes and weights, leaving out the wild ones.
pub fn scale(sizes: &[f32], weights: impl Iterator<Item = f32>) -> f32 {
    DEVIATIONS_PER_MEDIAN * median(sizes.iter().copied().zip(weights).collect())
}

/// Tukey's biweight: one for no error, falling to zero for a wild one.
pub fn weight(error: f32, scale: f32) -> f32 {
    (1.0 - (error / (TUKEY_SCALES * scale)).powi(2)).max(0.0).powi(2)
}
