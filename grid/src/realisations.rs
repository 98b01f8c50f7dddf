//! The datums whose shift to WGS 84 Terra chooses, so that a nation's realisations lie as they truly do to each other.
//!
//! WGS 84 is itself vague by two metres, and EPSG ties each realisation to it in several ways. PROJ takes the one with
//! the best stated accuracy. So it moves NAD83(HARN) by 1.3 m and NAD83 by nothing, though they are decimetres apart,
//! and it moves neither GDA94 nor GDA2020, though they are 1.5 to 1.8 m apart. Here one frame of each nation stands
//! for WGS 84, and the others are tied to that.

use crate::crs_names::fold;
use crate::datum::{Datum, StatedShift};
use crate::proj::Object;
use crate::{Crs, DatumGrids};

/// A definition may repeat one of EPSG's own small shifts. One that states a greater shift means another datum.
const MAX_REPEATED_SHIFT_M: f64 = 3.0;
/// How well EPSG takes the later realisations of NAD83 to agree with WGS 84.
const NAD83_ACCURACY_M: f64 = 2.0;
const NAD83_OF_1986: &str = "North American Datum 1983";
const GDA2020: &str = "EPSG:7844";
/// The name of every realisation of NAD83 holds one of these, once folded. So do those of the county datums of
/// Minnesota and Wisconsin, which have NAD83's longitudes and latitudes on a larger ellipsoid.
const NAD83_NAMES: [&str; 5] =
    ["nad83", "nad1983", "northamerican1983", "northamericandatum1983", "northamericandatumof1983"];

/// A datum, then EPSG's name and accuracy for the shift that is used, then the frame that stands for WGS 84.
const REGISTERED_SHIFTS: [(&str, &str, f64, Frame); 7] = [
    (NAD83_OF_1986, "NAD83 to WGS 84 (1)", 4.0, Frame::Own),
    ("NAD83 (High Accuracy Reference Network)", "NAD83(HARN) to WGS 84 (1)", 2.0, Frame::Own),
    ("NAD83 (National Spatial Reference System 2007)", "NAD83(NSRS2007) to WGS 84 (1)", 2.0, Frame::Own),
    ("NAD83 (National Spatial Reference System 2011)", "NAD83(2011) to WGS 84 (1)", 2.0, Frame::Own),
    ("NAD83 Canadian Spatial Reference System", "NAD83(CSRS) to WGS 84 (1)", 2.0, Frame::Own),
    ("Geocentric Datum of Australia 1994", "GDA94 to WGS 84 (2)", 3.0, Frame::Gda2020),
    // Alone among the national frames of ETRS89, it has a registered shift that is not zero.
    ("Estonia 1992", "ETRS89 to WGS 84 (1)", 1.0, Frame::Own),
];

/// The frame whose longitudes and latitudes are taken as those of WGS 84.
#[derive(Clone, Copy)]
enum Frame {
    Own,
    Gda2020,
}

pub struct FixedShift {
    pub name: String,
    pub accuracy_m: f64,
    frame: Frame,
}

impl FixedShift {
    /// `None` if the choice is left to PROJ.
    pub fn of(datum: &Datum, grids: &DatumGrids) -> Option<Self> {
        match datum.stated_shift {
            StatedShift::Absent => {}
            StatedShift::Helmert { translation_m } if translation_m <= MAX_REPEATED_SHIFT_M => {}
            StatedShift::Helmert { .. } | StatedShift::Grid => return None,
        }
        // The grids for NAD83 lead to HARN or CSRS, which is better than taking it as the same.
        if datum.name == NAD83_OF_1986 && datum.stated_shift == StatedShift::Absent && grids.folder().is_some() {
            return None;
        }
        let folded = fold(&datum.name);
        if let Some(&(_, name, accuracy_m, frame)) = REGISTERED_SHIFTS.iter().find(|row| fold(row.0) == folded) {
            return Some(Self { name: name.to_owned(), accuracy_m, frame });
        }
        let is_nad83 = NAD83_NAMES.iter().any(|name| folded.contains(name)) && datum.is_on_modern_ellipsoid();
        is_nad83.then(|| Self {
            name: format!("{} to WGS 84, as NAD83", datum.name),
            accuracy_m: NAD83_ACCURACY_M,
            frame: Frame::Own,
        })
    }

    /// From a system on this shift's datum to WGS 84.
    pub fn operation_from(&self, crs: &Crs) -> Option<Object> {
        let source = Object::parse(crs.definition())?.bare_horizontal()?;
        let target = match self.frame {
            Frame::Own => source.geographic()?,
            Frame::Gda2020 => Object::parse(GDA2020)?,
        };
        source.operations_to(&target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Transform;
    use crate::geodesy::distance_and_bearing;

    fn to_wgs84(definition: &str, point: [f64; 2]) -> [f64; 2] {
        Transform::between(&Crs::parse(definition).unwrap(), &Crs::wgs84()).unwrap().point(point).unwrap()
    }

    #[test]
    fn realisations_that_are_decimetres_apart_are_not_moved_apart() {
        let harn_with_its_own_shift = r#"GEOGCS["NAD83(HARN)",DATUM["NAD83_High_Accuracy_Reference_Network",
            SPHEROID["GRS 1980",6378137,298.257222101],TOWGS84[-0.991,1.9072,0.5129,0.0257899,0.0096501,0.0116599,0]],
            PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#;
        for (place, systems) in [
            ([-122.0, 37.0], &["4269", "4152", "4759", "6318", "6783", "8860", harn_with_its_own_shift][..]),
            ([-157.9, 21.3], &["4269", "4152", "6322"]),
            ([-93.2, 45.2], &["ESRI:104700"]),
            ([-75.7, 45.4], &["4269", "4617", "8237", "8252", "8255"]),
            ([25.0, 59.0], &["4258", "4133", "4180", "9067", "9069"]),
            ([10.0, 52.0], &["4258", "10284"]),
            ([174.8, -41.3], &["4167"]),
            ([135.5, 34.7], &["4612", "6668"]),
        ] {
            for system in systems {
                let (moved_m, _) = distance_and_bearing(place, to_wgs84(system, place));
                assert!(moved_m < 0.1, "{system} moves {moved_m} m");
            }
        }
    }

    #[test]
    fn any_ground_in_australia_lands_in_one_place_from_gda94_and_gda2020() {
        let epsg_shift = Object::parse("urn:ogc:def:coordinateOperation:EPSG::8048").unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            let gda94 = [115.0 + 35.0 * random.f64(), -38.0 + 24.0 * random.f64()];
            let mut latitude_first = [[gda94[1], gda94[0]]];
            epsg_shift.apply(crate::proj::Direction::Forward, &mut latitude_first);
            let gda2020 = [latitude_first[0][1], latitude_first[0][0]];
            assert!(distance_and_bearing(gda94, gda2020).0 > 1.3);
            assert!(distance_and_bearing(to_wgs84("4283", gda94), to_wgs84("7844", gda2020)).0 < 0.001);
        }
    }

    #[test]
    fn every_transform_goes_back_the_way_that_a_scene_came() {
        for (code, point) in [(2872, [6_050_000.0, 2_140_000.0]), (28355, [320_000.0, 5_812_000.0])] {
            let crs = Crs::epsg(code).unwrap();
            let operation = Transform::between(&crs, &Crs::wgs84()).unwrap().operation_at(point).unwrap();
            let lon_lat = Transform::pinned_using(&DatumGrids::default(), &operation).unwrap().point(point).unwrap();
            for view in [Crs::wgs84(), Crs::web_mercator()] {
                let in_view = Transform::between(&Crs::wgs84(), &view).unwrap().point(lon_lat).unwrap();
                let [x, y] = Transform::between(&view, &crs).unwrap().point(in_view).unwrap();
                assert!((x - point[0]).hypot(y - point[1]) < 0.001, "{code} from {view}");
            }
        }
    }

    #[test]
    fn where_proj_chooses_the_same_shift_the_operation_is_the_same() {
        for (code, point) in [(26912, [420_000.0, 4_510_000.0]), (4269, [-111.0, 40.0]), (6420, [6e6, 2.1e6])] {
            let crs = Crs::epsg(code).unwrap();
            let grids = DatumGrids::default();
            let theirs =
                crs.horizontal(&grids).unwrap().operations_to(&Crs::wgs84().horizontal(&grids).unwrap()).unwrap();
            theirs.apply(crate::proj::Direction::Forward, &mut [point]);
            let ours = Transform::between(&crs, &Crs::wgs84()).unwrap().operation_at(point);
            assert_eq!(ours, crate::Operation::of(&theirs.last_used().unwrap()), "{code}");
        }
    }
}
