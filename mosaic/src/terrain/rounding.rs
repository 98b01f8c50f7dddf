//! Figures without the digits that are only arithmetic's noise.

/// For metres, square metres and cubic metres.
pub fn thousandths(number: f64) -> f64 {
    to_decimals(number, 3)
}

pub fn to_decimals(number: f64, decimals: i32) -> f64 {
    let steps = 10f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (number * steps).round() / steps + 0.0
}
