//! How a file's numbers become the values of a scene of that kind.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ValueRule {
    /// From one band.
    Measured {
        scaling: Scaling,
        /// `None` if only nodata is missing.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fill: Option<FarFill>,
    },
    /// From two bands: (first − second) / (first + second).
    NormalisedDifference([Scaling; 2]),
}

/// A band's number times `scale`, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub scale: f64,
    pub offset: f64,
}

impl Scaling {
    #[inline(always)]
    pub fn apply(self, number: f64) -> f64 {
        number * self.scale + self.offset
    }
}

/// Any number may be a value. So one that programs fill with, such as −9999, is fill only if it is far from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FarFill {
    /// The lowest and the highest number that is not far, as the file has them.
    pub near: [f64; 2],
    /// Zero counts as such a number too.
    pub includes_zero: bool,
}
