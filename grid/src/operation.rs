//! One way from a system to WGS 84, in a form that can be stored and made again.

use serde::{Deserialize, Serialize};

use crate::proj::Object;

/// The one operation that was chosen for some place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub pipeline: String,
    /// The name of the datum shift within it, if the datums differ.
    pub datum_shift: Option<String>,
    /// `None` for a ballpark shift, and for one that the system's own definition gives.
    pub accuracy_m: Option<f64>,
}

impl Operation {
    pub(crate) fn identity() -> Self {
        Self { pipeline: "+proj=noop".to_owned(), datum_shift: None, accuracy_m: Some(0.0) }
    }

    pub(crate) fn of(operation: &Object) -> Option<Self> {
        let datum_shift = datum_shift_in(&operation.name());
        let accuracy_m = if datum_shift.is_some() { operation.accuracy_m() } else { Some(0.0) };
        Some(Self { pipeline: operation.pipeline()?, datum_shift, accuracy_m })
    }

    /// Whether PROJ knows no shift between the datums, and so leaves longitude and latitude as they are.
    pub fn is_ballpark(&self) -> bool {
        self.datum_shift.as_ref().is_some_and(|name| name.contains("Ballpark"))
    }

    pub fn uses_grid(&self) -> bool {
        self.pipeline.contains("grids=")
    }

    /// This operation, after an affine transform whose terms are in the order of GDAL's geotransform.
    pub fn after_affine(self, [xoff, s11, s12, yoff, s21, s22]: [f64; 6]) -> Self {
        let affine = format!("+proj=affine +xoff={xoff} +s11={s11} +s12={s12} +yoff={yoff} +s21={s21} +s22={s22}");
        let steps = match self.pipeline.strip_prefix("+proj=pipeline ") {
            Some(steps) => steps.to_owned(),
            None => format!("+step {}", self.pipeline),
        };
        Self { pipeline: format!("+proj=pipeline +step {affine} {steps}"), ..self }
    }
}

/// PROJ names an operation by its steps, as in "Inverse of UTM zone 16N + NAD27 to WGS 84 (4)". The steps that go
/// from one datum "to" another are its datum shift.
fn datum_shift_in(operation_name: &str) -> Option<String> {
    let is_shift = |step: &&str| step.contains(" to ") && !step.contains("Null geographic offset");
    let shifts: Vec<&str> = operation_name.split(" + ").filter(is_shift).collect();
    if shifts.is_empty() {
        return None;
    }
    Some(shifts.join(" + ").replace(" (with axis order normalized for visualization)", ""))
}
