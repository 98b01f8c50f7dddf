//! How well a datum is tied to WGS 84, and how far out a scene may be where it is not tied at all.

use std::sync::LazyLock;

use crate::crs_names::{self, fold};
use crate::datum::{Datum, StatedShift, names_a_datum};
use crate::geodesy::distance_and_bearing;
use crate::proj::database::{self, Among};
use crate::{Bounds, Crs, Extent, Memo, Operation, Transform};

/// Datums that are centred on the Earth differ by up to this much, mostly because the plates move.
pub const EARTH_CENTRED_DOUBT_M: f64 = 2.0;
/// The usual distance of a classical datum from WGS 84.
const CLASSICAL_DOUBT_M: f64 = 200.0;
/// The earthquake of 2011 moved north-east Honshu by up to this much between JGD2000 and JGD2011.
const TOHOKU_MOVEMENT_M: f64 = 5.5;
const TOHOKU: Extent = Extent { min_x: 135.4, min_y: 34.8, max_x: 142.2, max_y: 41.6 };
const JGD2000: &str = "Japanese Geodetic Datum 2000";
/// The folded name of an Earth-centred frame holds one of these, though the frame be newer than the registry.
const FRAME_NAMES: [&str; 7] = ["itrf", "etrf", "etrs89", "trf2022", "terrestrialreference", "wgs84", "wgs1984"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatumTie {
    /// It is WGS 84, or the registry has a shift for the place.
    Registered {
        accuracy_m: f64,
    },
    /// The system's own definition gives the shift, or the registry gives one with no accuracy.
    Stated,
    /// A known frame that is centred on the Earth, and so within [`EARTH_CENTRED_DOUBT_M`] of WGS 84.
    EarthCentred,
    /// A sphere is no surveyed datum. By custom it has the longitudes and latitudes of WGS 84.
    Sphere,
    /// The definition gives a shift of zero for a classical ellipsoid, as programs do that know none.
    ZeroShift {
        doubt_m: f64,
    },
    Unknown {
        doubt_m: f64,
    },
}

impl Crs {
    /// For a scene at this longitude and latitude, which `to_wgs84` put there.
    pub fn datum_tie(&self, to_wgs84: &Operation, place: [f64; 2]) -> DatumTie {
        let datum = self.datum();
        let has_zero_shift = datum.stated_shift == StatedShift::Helmert { translation_m: 0.0 };
        if has_zero_shift && !datum.is_on_modern_ellipsoid() && !datum.is_on_sphere() {
            return DatumTie::ZeroShift { doubt_m: doubt_m(self, place) };
        }
        if !to_wgs84.is_ballpark() {
            return match to_wgs84.accuracy_m {
                _ if datum.name == JGD2000 && TOHOKU.contains(place) && !to_wgs84.uses_grid() => {
                    DatumTie::Registered { accuracy_m: TOHOKU_MOVEMENT_M }
                }
                Some(accuracy_m) => DatumTie::Registered { accuracy_m },
                None => DatumTie::Stated,
            };
        }
        if datum.is_on_sphere() {
            DatumTie::Sphere
        } else if is_known_frame(datum) {
            DatumTie::EarthCentred
        } else {
            DatumTie::Unknown { doubt_m: doubt_m(self, place) }
        }
    }
}

/// The registered datums on GRS 80 that are not centred on the Earth, such as Greece's, all have a registered shift.
fn is_known_frame(datum: &Datum) -> bool {
    static IS_REGISTERED: LazyLock<Memo<String, bool>> = LazyLock::new(Memo::default);
    if !datum.is_on_modern_ellipsoid() || !datum.is_specified() {
        return false;
    }
    let folded = fold(&datum.name);
    FRAME_NAMES.iter().any(|word| folded.contains(word))
        || IS_REGISTERED.get(&datum.name, || {
            crs_names::find(&datum.name, Among::Datums).is_some_and(|found| names_a_datum(&found.name()))
        })
}

/// The greatest shift of any registered datum that is on the same ellipsoid and is used in the same square degree,
/// and at least what is usual for that kind of ellipsoid.
fn doubt_m(crs: &Crs, place: [f64; 2]) -> f64 {
    static SYSTEMS: LazyLock<Vec<(u32, Bounds)>> = LazyLock::new(database::all_geographic_systems);
    static DOUBTS: LazyLock<Memo<(Crs, [i32; 2]), f64>> = LazyLock::new(Memo::default);

    let square = place.map(|degrees| degrees.floor() as i32);
    DOUBTS.get(&(crs.clone(), square), || {
        let [min_x, min_y] = square.map(f64::from);
        let square = Bounds::wrapping(&Extent { min_x, min_y, max_x: min_x + 1.0, max_y: min_y + 1.0 });
        let usual_m = if crs.datum().is_on_modern_ellipsoid() { EARTH_CENTRED_DOUBT_M } else { CLASSICAL_DOUBT_M };
        let shifts_m = SYSTEMS.iter().filter_map(|(code, area)| {
            let shared = area.intersection(&square)?;
            shift_m(*code, crs.datum(), shared.unwrapped().centre())
        });
        shifts_m.fold(usual_m, f64::max)
    })
}

/// How far the datum of a geographic system is from WGS 84 at a place, if it may be the datum that is `unknown`.
fn shift_m(code: u32, unknown: &Datum, place: [f64; 2]) -> Option<f64> {
    /// Greater than any shift between datums. It comes of a system in grads or from another prime meridian.
    const MAX_SHIFT_M: f64 = 5000.0;
    /// GRS 80 and WGS 84 differ by a tenth of a millimetre, and PZ-90 from both by a metre.
    const SAME_ELLIPSOID_TOLERANCE_M: f64 = 0.5;

    let candidate = Crs::epsg(code).ok()?;
    if (candidate.datum().semi_axes_m[0] - unknown.semi_axes_m[0]).abs() > SAME_ELLIPSOID_TOLERANCE_M {
        return None;
    }
    let shifted = Transform::between(&candidate, &Crs::wgs84()).ok()?.point(place)?;
    let (metres, _) = distance_and_bearing(place, shifted);
    (metres < MAX_SHIFT_M).then_some(metres)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tie(definition: &str, place: [f64; 2]) -> DatumTie {
        let crs = Crs::parse(definition).unwrap();
        let operation = Transform::between(&crs, &Crs::wgs84()).unwrap().operation_at(place).unwrap();
        crs.datum_tie(&operation, place)
    }

    #[test]
    fn each_kind_of_datum_is_told_from_the_others() {
        let utah = [-111.9, 40.7];
        for (definition, expected) in [
            ("EPSG:4326", DatumTie::Registered { accuracy_m: 0.0 }),
            ("EPSG:6783", DatumTie::Registered { accuracy_m: 2.0 }),
            ("EPSG:8998", DatumTie::EarthCentred),
            ("EPSG:4490", DatumTie::EarthCentred),
            ("+proj=longlat +R=6371007.181", DatumTie::Sphere),
            ("+proj=longlat +ellps=clrk66 +towgs84=-8,160,176", DatumTie::Stated),
            ("+proj=longlat +ellps=GRS80 +towgs84=0,0,0", DatumTie::Stated),
            ("+proj=longlat +ellps=clrk66 +towgs84=0,0,0", DatumTie::ZeroShift { doubt_m: 200.0 }),
            ("+proj=longlat +ellps=clrk66", DatumTie::Unknown { doubt_m: 200.0 }),
            ("+proj=longlat +ellps=GRS80", DatumTie::Unknown { doubt_m: 2.0 }),
            ("EPSG:4030", DatumTie::Unknown { doubt_m: 2.0 }),
        ] {
            let found = tie(definition, utah);
            assert_eq!(found, expected, "{definition}");
        }
    }

    #[test]
    fn the_doubt_is_that_of_the_datums_in_use_at_the_place() {
        for (ellipsoid, place, least_m) in
            [("GRS80", [23.7, 38.0], 300.0), ("WGS84", [105.8, 21.0], 200.0), ("bessel", [139.7, 35.7], 400.0)]
        {
            let found = tie(&format!("+proj=longlat +ellps={ellipsoid}"), place);
            assert!(matches!(found, DatumTie::Unknown { doubt_m } if doubt_m > least_m), "{ellipsoid}: {found:?}");
        }
    }
}
