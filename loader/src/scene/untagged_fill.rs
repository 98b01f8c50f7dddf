//! The fill of an elevation model beyond its nodata value and the customary voids.

use serde::{Deserialize, Serialize};

/// Values are as the file has them, before any scale. The default holds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UntaggedFill {
    /// Values that are often used for fill, and that this model's ground does not come near.
    pub usual: [Option<f64>; 3],
    /// The value that its samples showed to be fill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<f64>,
    /// The ground passes through −9999, which is a void in any other model.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_trench: bool,
    /// Anything lower is a blend of fill and ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_m: Option<f64>,
    /// So many pixels round every void are blends too.
    pub rim_pixels: u32,
}

impl UntaggedFill {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a value, which comes to so many metres, is fill. It has no early exit, so that a row compiles to SIMD.
    #[inline(always)]
    pub fn holds(&self, value: f64, metres: f64) -> bool {
        let [first, second, third] = self.usual;
        let is = |fill: Option<f64>| value == fill.unwrap_or(f64::NAN);
        is(first) | is(second) | is(third) | is(self.seen) | (metres < self.floor_m.unwrap_or(f64::NEG_INFINITY))
    }
}
