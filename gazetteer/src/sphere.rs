//! Quick distances on a sphere, for ranking and pruning. Distances that users see come from the ellipsoid.

use terra_grid::Bounds;

/// The Earth's mean radius.
const RADIUS_M: f64 = 6_371_008.8;
/// Along a meridian.
pub const METRES_PER_DEGREE: f64 = RADIUS_M * std::f64::consts::PI / 180.0;
/// A distance on the ellipsoid is never less than this fraction of the one on the sphere.
pub const MIN_FRACTION_ON_ELLIPSOID: f64 = 0.994;

fn haversine(degrees: f64) -> f64 {
    (degrees.to_radians() / 2.0).sin().powi(2)
}

/// The great-circle distance, by the haversine formula.
pub fn distance_m([lon, lat]: [f64; 2], [to_lon, to_lat]: [f64; 2]) -> f64 {
    let north_south = haversine(lat - to_lat);
    let east_west = lat.to_radians().cos() * to_lat.to_radians().cos() * haversine(lon - to_lon);
    2.0 * RADIUS_M * (north_south + east_west).clamp(0.0, 1.0).sqrt().asin()
}

/// The distance to the nearest point of a box that does not cross 180°, by way of 180° or a pole if that is shorter.
pub fn distance_to_box_m(from: [f64; 2], bounds: &Bounds) -> f64 {
    let [lon, lat] = from;
    let [west, south, east, north] = bounds.edges();
    if (west..=east).contains(&lon) {
        return (lat - lat.clamp(south, north)).abs() * METRES_PER_DEGREE;
    }
    let nearer_edge = if haversine(lon - west) < haversine(lon - east) { west } else { east };
    // The nearest point of a meridian is not due east or west: the great circle to it bends towards the pole.
    let (sin, cos) = lat.to_radians().sin_cos();
    let nearest_lat = sin.atan2(cos * (lon - nearer_edge).to_radians().cos()).to_degrees();
    if (south..=north).contains(&nearest_lat) {
        distance_m(from, [nearer_edge, nearest_lat])
    } else {
        distance_m(from, [nearer_edge, south]).min(distance_m(from, [nearer_edge, north]))
    }
}
