//! Where to take samples.

/// The reciprocals of the plastic number and of its square. Steps of these cover a square evenly, however many are
/// taken.
const STRIDES: [f64; 2] = [0.754_877_666, 0.569_840_291];

/// A point in the unit square. The first is its centre.
pub fn spread_point(step: usize) -> [f64; 2] {
    STRIDES.map(|stride| (0.5 + stride * step as f64).fract())
}
