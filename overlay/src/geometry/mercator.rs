//! World units: Web Mercator from the north-west corner, eastward and southward. One is a tile unit of the finest zoom,
//! which is 9.3 mm at the equator.

use std::f64::consts::TAU;

use terra_grid::web_mercator::{HALF_WORLD_M, MAX_LATITUDE};
use terra_grid::{Bounds, Extent};

use super::{Vertex, rounded};

/// The side of the world.
pub const WORLD: f64 = (1u64 << 32) as f64;

/// The nearest whole units. A longitude past 180° lies past the world's edge.
pub fn from_degrees([lon, lat]: [f64; 2]) -> Vertex {
    let sine = lat.clamp(-MAX_LATITUDE, MAX_LATITUDE).to_radians().sin();
    let northing = ((1.0 + sine) / (1.0 - sine)).ln() / 2.0;
    [rounded((lon / 360.0 + 0.5) * WORLD), rounded((0.5 - northing / TAU) * WORLD)]
}

/// To eight decimals, which is finer than a unit.
pub fn to_degrees([x, y]: Vertex) -> [f64; 2] {
    let lon = (x / WORLD - 0.5) * 360.0;
    let lat = ((0.5 - y / WORLD) * TAU).sinh().atan().to_degrees();
    [lon, lat].map(|degrees| rounded(degrees * 1e8) / 1e8)
}

/// The same place, within the world's edges.
pub fn wrapped([x, y]: Vertex) -> Vertex {
    [x.rem_euclid(WORLD), y.min(WORLD - 1.0)]
}

pub fn bounds(extent: &Extent) -> Bounds {
    let [min_x, max_y] = to_degrees([extent.min_x, extent.min_y]);
    let [max_x, min_y] = to_degrees([extent.max_x, extent.max_y]);
    Bounds::wrapping(&Extent { min_x, min_y, max_x, max_y })
}

pub fn units_per_metre(lat: f64) -> f64 {
    WORLD / (2.0 * HALF_WORLD_M * lat.clamp(-MAX_LATITUDE, MAX_LATITUDE).to_radians().cos())
}
