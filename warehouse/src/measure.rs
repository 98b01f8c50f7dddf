//! What the numbers of a theme of values measure.

use serde::{Deserialize, Serialize};

/// Of one scene, or of several together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// One word in lower case, such as `ndvi` or `temperature`.
    pub quantity: Option<String>,
    /// As people write it, such as `°C`. An index has none.
    pub unit: Option<String>,
    /// The low and the high end of the usual values, which may be equal. A scene's are its 2nd and 98th percentiles.
    pub range: [f64; 2],
}

impl Measure {
    /// Takes another into a total. A theme's scenes agree on their quantity and unit, where they name them.
    pub(crate) fn add_to(&self, total: &mut Option<Self>) {
        let total = total.get_or_insert_with(|| self.clone());
        total.range = [total.range[0].min(self.range[0]), total.range[1].max(self.range[1])];
        total.quantity = total.quantity.take().max(self.quantity.clone());
        total.unit = total.unit.take().max(self.unit.clone());
    }

    /// Whether adding the other would change nothing.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let mut total = Some(self.clone());
        other.add_to(&mut total);
        total.as_ref() == Some(self)
    }
}
