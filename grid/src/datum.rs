//! What a coordinate system's definition says of its datum.

use crate::crs_names::fold;
use crate::geodesy::EQUATORIAL_RADIUS_M;
use crate::proj::{Object, ObjectType};

const WGS84_SEMI_MINOR_AXIS_M: f64 = 6_356_752.314_245;
/// County and mine grids enlarge GRS 80 by the height of their ground, which is never more than this.
const MAX_ELLIPSOID_ENLARGEMENT_M: f64 = 5000.0;
/// Between GRS 80's difference of axes and another's, once enlargement is allowed for. WGS 72's is 0.2 m.
const SAME_FLATTENING_TOLERANCE_M: f64 = 0.1;
/// Writers round an ellipsoid's axes, but by less than this.
const SAME_AXIS_TOLERANCE_M: f64 = 1.5;
/// The folded name of a datum that is only an ellipsoid holds one of these.
const UNSPECIFIED_NAMES: [&str; 2] = ["unknown", "notspecified"];

#[derive(Debug)]
pub struct Datum {
    pub(crate) name: String,
    /// The major, then the minor.
    pub(crate) semi_axes_m: [f64; 2],
    pub(crate) stated_shift: StatedShift,
}

/// The shift to WGS 84 that a definition gives for itself, as `TOWGS84` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StatedShift {
    Absent,
    /// A Helmert transformation that moves the centre of the Earth so far.
    Helmert {
        translation_m: f64,
    },
    Grid,
}

impl Datum {
    pub(crate) fn wgs84() -> Self {
        Self {
            name: "World Geodetic System 1984".to_owned(),
            semi_axes_m: [EQUATORIAL_RADIUS_M, WGS84_SEMI_MINOR_AXIS_M],
            stated_shift: StatedShift::Absent,
        }
    }

    pub(crate) fn of(system: &Object) -> Option<Self> {
        let geographic = system.bare_horizontal()?.geographic()?;
        Some(Self {
            name: geographic.datum()?.name(),
            semi_axes_m: geographic.ellipsoid()?.ellipsoid_axes()?,
            stated_shift: StatedShift::of(system)?,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its name says more than which ellipsoid it is on.
    pub fn is_specified(&self) -> bool {
        names_a_datum(&self.name)
    }

    /// Whether its ellipsoid has this equatorial radius.
    pub fn has_semi_major_axis(&self, metres: f64) -> bool {
        (self.semi_axes_m[0] - metres).abs() < SAME_AXIS_TOLERANCE_M
    }

    pub fn has_ellipsoid_of(&self, other: &Self) -> bool {
        self.has_semi_major_axis(other.semi_axes_m[0])
    }

    /// Whether its ellipsoid is GRS 80 or WGS 84's, on which nearly every datum is centred on the Earth.
    pub fn is_on_modern_ellipsoid(&self) -> bool {
        let [major, minor] = self.semi_axes_m;
        let enlargement_m = major - EQUATORIAL_RADIUS_M;
        let flattened_m = major - minor - (EQUATORIAL_RADIUS_M - WGS84_SEMI_MINOR_AXIS_M);
        // Some enlarge both axes alike, and some keep the flattening.
        let keeps_flattening = (minor - WGS84_SEMI_MINOR_AXIS_M * major / EQUATORIAL_RADIUS_M).abs();
        (-SAME_AXIS_TOLERANCE_M..MAX_ELLIPSOID_ENLARGEMENT_M).contains(&enlargement_m)
            && flattened_m.abs().min(keeps_flattening) < SAME_FLATTENING_TOLERANCE_M
    }

    pub(crate) fn is_on_sphere(&self) -> bool {
        self.semi_axes_m[0] == self.semi_axes_m[1]
    }
}

pub(crate) fn names_a_datum(name: &str) -> bool {
    let folded = fold(name);
    !UNSPECIFIED_NAMES.iter().any(|word| folded.contains(word))
}

impl StatedShift {
    fn of(system: &Object) -> Option<Self> {
        match system.object_type() {
            ObjectType::CompoundCrs => Self::of(&system.horizontal_part()?),
            ObjectType::BoundCrs => {
                let json = system.json()?;
                let parameters = json.pointer("/transformation/parameters")?.as_array()?;
                let terms: Option<Vec<f64>> = parameters.iter().take(3).map(|term| term["value"].as_f64()).collect();
                Some(match terms.as_deref() {
                    Some([x, y, z]) => Self::Helmert { translation_m: x.hypot(*y).hypot(*z) },
                    _ => Self::Grid,
                })
            }
            _ => Some(Self::Absent),
        }
    }
}
