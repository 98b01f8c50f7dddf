//! Distances and angles on the WGS 84 ellipsoid.

use geographiclib_rs::{Geodesic, InverseGeodesic};

/// The semi-major axis.
pub const EQUATORIAL_RADIUS_M: f64 = 6_378_137.0;
/// Along the equator, and to within 1% along a meridian.
pub const METRES_PER_DEGREE: f64 = 111_320.0;
/// The international foot.
pub const FOOT_M: f64 = 0.3048;
pub const US_SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// Metres from one `[lon, lat]` to another, and the bearing to set out on, in degrees clockwise from north (0 to 360).
pub fn distance_and_bearing([from_lon, from_lat]: [f64; 2], [to_lon, to_lat]: [f64; 2]) -> (f64, f64) {
    let (metres, bearing, _, _): (f64, f64, f64, f64) = Geodesic::wgs84().inverse(from_lat, from_lon, to_lat, to_lon);
    (metres, bearing.rem_euclid(360.0))
}

/// A longitude, or a difference of two, brought within ±180°.
pub fn wrap_longitude(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_degree_of_the_equator_is_the_same_across_the_antimeridian() {
        let (metres, bearing) = distance_and_bearing([-179.5, 0.0], [179.5, 0.0]);
        assert!((metres - 111_319.491).abs() < 1e-3 && bearing == 270.0, "{metres} m at {bearing}");
    }
}
