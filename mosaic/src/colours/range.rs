//! The numbers at the two ends of a ramp.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::Serialize;

use crate::RequestError;

/// Ends are rounded outward to steps of which the range has no more than this many.
const MAX_STEPS: f64 = 20.0;
/// An end this little past a step is on it, but for the rounding of a 32-bit float.
const SLACK_STEPS: f64 = 1e-3;

/// Both ends are finite, and the low one is the lower.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "[f64; 2]")]
pub struct ValueRange {
    low: f64,
    high: f64,
}

impl ValueRange {
    pub fn ends(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// `low` may equal `high`. The range is widened about its middle to at least `min_span`.
    pub(super) fn spanning(low: f64, high: f64, min_span: f64) -> Self {
        let margin = (min_span - (high - low)).max(0.0) / 2.0;
        Self { low: low - margin, high: high + margin }
    }

    /// The same range in a unit that is `size` of the present one.
    pub(super) fn in_unit(self, size: f64) -> Self {
        Self { low: self.low / size, high: self.high / size }
    }

    /// With round numbers at its ends. They read well in a legend, and seldom change as a map is panned.
    pub(super) fn rounded_outward(self) -> Self {
        let least_step = (self.high - self.low) / MAX_STEPS;
        let exponent = least_step.log10().floor() as i32;
        let is_enough = |digit: &f64| digit * 10f64.powi(exponent) >= least_step;
        let digit = [1.0, 2.0, 5.0].into_iter().find(is_enough).unwrap_or(10.0);
        let step = digit * 10f64.powi(exponent);
        // Dividing by a power of ten gives 0.3, where multiplying by its inverse gives 0.30000000000000004.
        let multiple = |steps: f64| match exponent {
            ..0 => steps * digit / 10f64.powi(-exponent),
            _ => steps * step,
        };
        let low = multiple((self.low / step + SLACK_STEPS).floor());
        let high = multiple((self.high / step - SLACK_STEPS).ceil());
        // Adding zero turns a negative zero into a plain one.
        Self { low: low + 0.0, high: high + 0.0 }
    }
}

impl From<ValueRange> for [f64; 2] {
    fn from(range: ValueRange) -> Self {
        range.ends()
    }
}

impl FromStr for ValueRange {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        // Stored numbers are 32-bit floats, and a range beyond those would be no use.
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|number| (*number as f32).is_finite());
        let (low, high) = text.split_once(',').ok_or(RequestError::UnreadableRange)?;
        match (number(low), number(high)) {
            (Some(low), Some(high)) if low < high => Ok(Self { low, high }),
            _ => Err(RequestError::UnreadableRange),
        }
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.low, self.high)
    }
}

impl Hash for ValueRange {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.ends().map(f64::to_bits).hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_become_round_numbers() {
        for (low, high, expected) in [
            (1873.4, 2291.0, "1850,2300"),
            (0.112, 0.287, "0.11,0.29"),
            (-1.23, 1.23, "-1.4,1.4"),
            (-7.0, -0.01, "-7,0"),
        ] {
            assert_eq!(ValueRange { low, high }.rounded_outward().to_string(), expected);
        }
    }

    #[test]
    fn rounding_keeps_the_whole_range_and_adds_little() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let span = 10f64.powf(random.f64() * 12.0 - 6.0);
            let low = (random.f64() - 0.5) * 100.0 * span;
            let rounded = ValueRange { low, high: low + span }.rounded_outward();
            let slack = span / 1000.0;
            assert!(rounded.low <= low + slack && rounded.high >= low + span - slack, "{low} {span}: {rounded}");
            assert!(rounded.high - rounded.low <= 1.25 * span, "{low} {span}: {rounded}");
            assert_eq!(rounded.to_string().parse(), Ok(rounded));
        }
    }

    #[test]
    fn a_range_is_two_finite_numbers_in_order() {
        assert_eq!(" -2.5, 1e3".parse::<ValueRange>().unwrap().ends(), [-2.5, 1000.0]);
        for text in ["", "5", "5,5", "5,1", "0,5,1,5", "nan,1", "0,inf", "0,1e300"] {
            assert_eq!(text.parse::<ValueRange>(), Err(RequestError::UnreadableRange), "{text}");
        }
    }
}
