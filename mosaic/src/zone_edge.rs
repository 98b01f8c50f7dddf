//! Where a zone ends, in its own coordinates.

use std::ops::Range;
use std::sync::LazyLock;

use terra_grid::{Crs, Hemisphere, Transform, Zone};

const FALSE_EASTING_M: f64 = 500_000.0;
const FALSE_NORTHING_M: f64 = 10_000_000.0;
/// Straight lines between points this close stay within 6 mm of the edge.
const POINTS_PER_DEGREE: u32 = 50;
const TABLE_ERROR_M: f64 = 0.006;

/// The eastern edge of a northern zone, from the equator to the pole. Every other edge is a reflection of it.
static EDGE: LazyLock<Vec<[f64; 2]>> = LazyLock::new(|| {
    let zone = Zone::new(31, Hemisphere::North).expect("31 is a zone");
    let latitudes = (0..90 * POINTS_PER_DEGREE).map(|step| f64::from(step) / f64::from(POINTS_PER_DEGREE));
    let mut points: Vec<_> = latitudes.map(|lat| [zone.bounds().east, lat]).collect();
    Transform::between(&Crs::wgs84(), &zone.into()).expect("UTM is built in").apply(&mut points);
    points
});

/// The eastings at `northing_m` that lie in the zone or within `margin_m` of it.
pub fn eastings(zone: Zone, northing_m: f64, margin_m: f64) -> Range<f64> {
    let from_equator_m = match zone.hemisphere() {
        Hemisphere::North => northing_m,
        Hemisphere::South => FALSE_NORTHING_M - northing_m,
    };
    if from_equator_m < -margin_m {
        return FALSE_EASTING_M..FALSE_EASTING_M;
    }
    let next = EDGE.partition_point(|[_, northing]| *northing < from_equator_m).clamp(1, EDGE.len() - 1);
    let ([x0, y0], [x1, y1]) = (EDGE[next - 1], EDGE[next]);
    let edge_m = x0 + (x1 - x0) * ((from_equator_m - y0) / (y1 - y0)).clamp(0.0, 1.0);
    let reach_m = edge_m - FALSE_EASTING_M + margin_m + TABLE_ERROR_M;
    FALSE_EASTING_M - reach_m..FALSE_EASTING_M + reach_m
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edges_are_where_proj_puts_them() {
        for (name, lat) in [("12N", 0.01), ("12N", 40.7131), ("60N", 83.99), ("1S", -17.333), ("50S", -79.5)] {
            let zone: Zone = name.parse().unwrap();
            let to_zone = Transform::between(&Crs::wgs84(), &zone.into()).unwrap();
            let [west, northing] = to_zone.point([zone.bounds().west, lat]).unwrap();
            let [east, _] = to_zone.point([zone.bounds().east, lat]).unwrap();
            let found = eastings(zone, northing, 0.0);
            assert!((0.0..0.011).contains(&(west - found.start)), "{name} at {lat}: {found:?}, not from {west}");
            assert!((0.0..0.011).contains(&(found.end - east)), "{name} at {lat}: {found:?}, not to {east}");
        }
    }

    #[test]
    fn a_southern_zone_ends_at_the_equator() {
        let zone = "50S".parse().unwrap();
        assert!(!eastings(zone, 10_000_001.0, 1.5).is_empty());
        assert!(eastings(zone, 10_000_002.0, 1.5).is_empty());
    }
}
