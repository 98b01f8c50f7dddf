//! Where to take samples.

/// A point in the unit square, starting from its centre. Steps of the plastic number cover the square evenly however
/// many are taken.
pub fn scatter(step: usize) -> [f64; 2] {
    [0.754_877_666, 0.569_840_291].map(|stride: f64| (0.5 + stride * step as f64).fract())
}
