//! The numbers that define Web Mercator (EPSG:3857) and its usual tiles.

use std::f64::consts::PI;

use crate::geodesy::EQUATORIAL_RADIUS_M;

/// The world is a square that reaches this far each way from its centre.
pub const HALF_WORLD_M: f64 = PI * EQUATORIAL_RADIUS_M;
/// The latitude of the square's northern edge, in degrees. The southern edge is as far south.
pub const MAX_LATITUDE: f64 = 85.051_128_779_806_6;
/// The side of a tile.
pub const TILE_PIXELS: u32 = 256;
/// A pixel of this zoom is 0.15 mm, well below the finest scale's.
pub const MAX_ZOOM: u8 = 30;
