//! Whether a scene's datum is known well enough for its pixels.

use terra_grid::{DatumTie, EARTH_CENTRED_DOUBT_M, Operation};

use super::system::System;
use crate::report::Rejection;
use crate::scene::{Basis, Findings, Subject};

/// Two pixels, and a little for a nominal pixel that is smaller on the ground.
pub const MAX_DOUBT_PIXELS: f64 = 2.02;
/// EPSG's accuracy for NAD83. A shift that is as good as this is as good as WGS 84 itself allows.
const USUAL_ACCURACY_M: f64 = 4.0;

/// A shift that is known is always used, however rough: nothing that a person could name would place the scene better.
pub fn judge(
    system: &System,
    to_wgs84: &Operation,
    place: [f64; 2],
    resolution_m: f64,
    findings: &mut Findings,
) -> Result<(), Rejection> {
    let mut explain = |basis, answer: String, reason| findings.explain(Subject::Datum, basis, answer, reason);
    let shift = to_wgs84.datum_shift.as_deref();
    let is_visible = |metres: f64| metres > MAX_DOUBT_PIXELS * resolution_m;
    let is_given = system.basis == Basis::Given;
    match (system.crs.datum_tie(to_wgs84, place), shift) {
        (DatumTie::Registered { .. } | DatumTie::Stated, None) => {
            explain(Basis::Read, "WGS 84, so no shift".to_owned(), "");
        }
        (DatumTie::Registered { accuracy_m }, Some(shift)) => {
            let answer = format!("{shift}, good to {accuracy_m} m");
            if accuracy_m > USUAL_ACCURACY_M && is_visible(accuracy_m) && !to_wgs84.uses_grid() {
                explain(Basis::Guessed, answer, "the best shift that needs no datum grid");
            } else {
                explain(Basis::Read, answer, "");
            }
        }
        (DatumTie::Stated, Some(shift)) => explain(Basis::Read, shift.to_owned(), "of no stated accuracy"),
        (DatumTie::ZeroShift { .. }, _) if is_given => explain(Basis::Given, "no shift".to_owned(), ""),
        (DatumTie::EarthCentred, _) => {
            let answer = format!("taken as WGS 84, good to {EARTH_CENTRED_DOUBT_M} m");
            explain(Basis::Guessed, answer, "as it is centred on the Earth and has no registered shift");
        }
        (DatumTie::Sphere, _) => explain(Basis::Guessed, "taken as WGS 84".to_owned(), "as is the custom for a sphere"),
        (DatumTie::Unknown { doubt_m } | DatumTie::ZeroShift { doubt_m }, _) => {
            // A person who names such a system can do no better: WGS 84 itself is as vague.
            let is_accepted = is_given && doubt_m <= EARTH_CENTRED_DOUBT_M;
            if is_visible(doubt_m) && !is_accepted {
                let spelled_out = system.crs.proj_string();
                return Err(Rejection::UnknownDatum { doubt_m, resolution_m, spelled_out });
            }
            let answer = format!("taken as WGS 84, which may be {doubt_m:.0} m out");
            explain(Basis::Guessed, answer, "as its datum is unknown");
        }
    }
    Ok(())
}
