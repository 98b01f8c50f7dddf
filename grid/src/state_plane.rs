//! The State Plane zones of the United States, by the numbers that old files give them.

use crate::proj::database::{self, Among, NameMatch};
use crate::{Crs, Error, Projection};

const NAD27: u32 = 4267;
const NAD83: u32 = 4269;
/// A FIPS code is a state's number, then two digits for its zone. Those are zero in a state with one zone.
const ZONES_PER_STATE: u32 = 100;
/// As a fraction. The two kinds of foot differ by two thousand times this.
const SAME_UNIT_TOLERANCE: f64 = 1e-9;
const FIRST_ARCINFO_ZONE: u32 = 3101;
const ARCINFO_ZONE_STEP: u32 = 25;
/// The FIPS code of each zone, in the order in which ArcInfo numbers them.
const ARCINFO_ORDER: [u32; 134] = [
    101, 102, 201, 202, 203, 301, 302, 401, 402, 403, 404, 405, 406, 407, 501, 502, 503, 600, 700, 903, 901, 902, 1001,
    1002, 1101, 1102, 1103, 1201, 1202, 1301, 1302, 1401, 1402, 1501, 1502, 1601, 1602, 1701, 1702, 1801, 1802, 1900,
    2001, 2002, 2101, 2102, 2103, 2201, 2202, 2203, 2301, 2302, 2401, 2402, 2403, 2501, 2502, 2503, 2601, 2602, 2701,
    2702, 2703, 2800, 2900, 3001, 3002, 3003, 3101, 3102, 3103, 3104, 3200, 3301, 3302, 3401, 3402, 3501, 3502, 3601,
    3602, 3701, 3702, 3800, 3901, 3902, 4001, 4002, 4100, 4201, 4202, 4203, 4204, 4205, 4301, 4302, 4303, 4400, 4501,
    4502, 4601, 4602, 4701, 4702, 4801, 4802, 4803, 4901, 4902, 4903, 4904, 5101, 5102, 5103, 5104, 5105, 5201, 5200,
    5202, 5200, 5001, 5002, 5003, 5004, 5005, 5006, 5007, 5008, 5009, 5010, 2111, 2112, 2113, 1703,
];

/// The FIPS code of the zone that ArcInfo gives this number.
pub fn fips_of_arcinfo_zone(zone: u32) -> Option<u32> {
    let offset = zone.checked_sub(FIRST_ARCINFO_ZONE)?;
    if !offset.is_multiple_of(ARCINFO_ZONE_STEP) {
        return None;
    }
    ARCINFO_ORDER.get((offset / ARCINFO_ZONE_STEP) as usize).copied()
}

/// The zone with this FIPS code, on the geographic system `base` and in units of `unit_m` metres.
pub fn zone(fips: u32, base: &Crs, unit_m: f64) -> Result<Crs, Error> {
    // Montana, Nebraska and South Carolina each merged their zones for NAD83.
    for fips in [fips, fips - fips % ZONES_PER_STATE] {
        // Esri's name for each system holds its FIPS code.
        let found = database::search(&format!("FIPS_{fips:04}"), Among::ProjectedSystems, NameMatch::Part);
        let systems: Vec<Crs> = found.iter().filter_map(Crs::registered).collect();
        let on_datum_of = |base: &Crs| -> Vec<&Crs> {
            systems.iter().filter(|system| system.datum().name() == base.datum().name()).collect()
        };

        let on_base = on_datum_of(base);
        let has_unit = |system: &&&Crs| (system.metres_per_unit() / unit_m - 1.0).abs() < SAME_UNIT_TOLERANCE;
        if let Some(&system) = on_base.iter().find(has_unit) {
            return Ok(system.clone());
        }
        if let Some(system) = on_base.first() {
            return system.with_unit(unit_m);
        }
        // The zones of 1927 are other projections than those of 1983, which every later datum shares.
        if base.datum().is_on_modern_ellipsoid()
            && let Some(&system) = on_datum_of(&Crs::epsg(NAD83)?).first()
        {
            let zone_name = system.name().rsplit(" / ").next().unwrap_or_default();
            let name = format!("{} / {zone_name}", base.name());
            return Crs::projected(&name, base, &Projection::Of(system.clone()), unit_m);
        }
    }
    Err(Error::unknown_crs(&format!("State Plane zone {fips} on {}", base.name()), "there is no such zone"))
}

/// The geographic system of the State Plane zones that were defined on an ellipsoid with this equatorial radius.
pub fn base_on_ellipsoid(semi_major_axis_m: f64) -> Option<Crs> {
    let mut bases = [NAD27, NAD83].into_iter().filter_map(|code| Crs::epsg(code).ok());
    bases.find(|base| base.datum().has_semi_major_axis(semi_major_axis_m))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geodesy::US_SURVEY_FOOT_M;

    #[test]
    fn a_zone_has_its_registered_code_on_each_datum_and_in_each_unit() {
        for (fips, base, unit_m, code) in [
            (403, NAD83, US_SURVEY_FOOT_M, 2227),
            (403, NAD83, 1.0, 26943),
            (403, NAD27, US_SURVEY_FOOT_M, 26743),
            (403, 4152, US_SURVEY_FOOT_M, 2872),
            (202, NAD83, 0.3048, 2223),
            (1601, NAD83, 1.0, 2205),
            (2502, NAD83, 1.0, 32100),
        ] {
            assert_eq!(zone(fips, &Crs::epsg(base).unwrap(), unit_m).unwrap().code(), Some(code), "{fips} on {base}");
        }
        assert!(zone(407, &Crs::epsg(NAD83).unwrap(), 1.0).is_err());
    }

    #[test]
    fn a_later_datum_borrows_the_projection_of_1983() {
        let on_wgs84 = zone(403, &Crs::wgs84(), 0.3048).unwrap();
        assert_eq!(Crs::epsg(26943).unwrap().projects_like(&on_wgs84), Some(true));
        assert_eq!(Crs::epsg(26743).unwrap().projects_like(&on_wgs84), Some(false));
    }

    #[test]
    fn arcinfo_s_numbers_give_fips_codes() {
        for (number, fips) in
            [(3101, Some(101)), (3326, Some(403)), (5626, Some(4602)), (6426, Some(1703)), (403, None)]
        {
            assert_eq!(fips_of_arcinfo_zone(number), fips, "{number}");
        }
    }
}
