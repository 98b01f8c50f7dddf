//! Quick distances on a sphere, for ranking and pruning. Distances that users see come from the ellipsoid.

use terra_grid::Bounds;

const RADIUS_M: f64 = 6_371_008.8;
pub const METRES_PER_DEGREE: f64 = RADIUS_M * std::f64::consts::PI / 180.0;
/// A distance on the ellipsoid is never less than this share of the one on the sphere.
pub const LEAST_SHARE_ON_ELLIPSOID: f64 = 0.994;

fn haversine(degrees: f64) -> f64 {
    (degrees.to_radians() / 2.0).sin().powi(2)
}

pub fn distance_m([lon, lat]: [f64; 2], [to_lon, to_lat]: [f64; 2]) -> f64 {
    let across = lat.to_radians().cos() * to_lat.to_radians().cos() * haversine(lon - to_lon);
    2.0 * RADIUS_M * (haversine(lat - to_lat) + across).clamp(0.0, 1.0).sqrt().asin()
}

/// The distance to the nearest point of a box that does not cross 180°, by way of 180° or a pole if that is shorter.
pub fn distance_to_box_m(from: [f64; 2], bounds: &Bounds) -> f64 {
    let [lon, lat] = from;
    if (bounds.west..=bounds.east).contains(&lon) {
        return (lat - lat.clamp(bounds.south, bounds.north)).abs() * METRES_PER_DEGREE;
    }
    let edge = if haversine(lon - bounds.west) < haversine(lon - bounds.east) { bounds.west } else { bounds.east };
    // The nearest point of a meridian is not due east or west: the great circle to it bends towards the pole.
    let (sin, cos) = lat.to_radians().sin_cos();
    let closest = sin.atan2(cos * (lon - edge).to_radians().cos()).to_degrees();
    if (bounds.south..=bounds.north).contains(&closest) {
        distance_m(from, [edge, closest])
    } else {
        distance_m(from, [edge, bounds.south]).min(distance_m(from, [edge, bounds.north]))
    }
}
