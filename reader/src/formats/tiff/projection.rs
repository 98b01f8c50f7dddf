//! GeoTIFF's user-defined projections as PROJ parameters.

use terra_raster::geotiff::{key, method};

use super::geokeys::GeoKeys;
use crate::{Error, Result};

// Writers disagree on whether the origin is natural, false or a centre, so any of its keys will do.
const LONGITUDE_KEYS: &[u16] = &[
    key::NATURAL_ORIGIN_LONGITUDE,
    key::FALSE_ORIGIN_LONGITUDE,
    key::CENTRE_LONGITUDE,
    key::STRAIGHT_VERTICAL_POLE_LONGITUDE,
];
const LATITUDE_KEYS: &[u16] = &[key::NATURAL_ORIGIN_LATITUDE, key::FALSE_ORIGIN_LATITUDE, key::CENTRE_LATITUDE];
const EASTING_KEYS: &[u16] = &[key::FALSE_EASTING, key::FALSE_ORIGIN_EASTING, key::CENTRE_EASTING];
const NORTHING_KEYS: &[u16] = &[key::FALSE_NORTHING, key::FALSE_ORIGIN_NORTHING, key::CENTRE_NORTHING];
const SCALE_KEYS: &[u16] = &[key::SCALE_AT_NATURAL_ORIGIN, key::SCALE_AT_CENTRE];
const POLE_LATITUDE: f64 = 90.0;

/// The keys give false eastings and northings in the system's own unit, which is `unit_m` metres.
pub fn proj_string(method_code: u32, keys: &GeoKeys, unit_m: f64) -> Result<String> {
    let Some(projection) = u16::try_from(method_code).ok().and_then(|method| projection(method, keys)) else {
        let cause = format!("its GeoTIFF keys use projection method {method_code}, which Terra lacks");
        return Err(Error::UnusableCrs(cause));
    };
    let easting_m = first_nonzero(keys, EASTING_KEYS).unwrap_or(0.0) * unit_m;
    let northing_m = first_nonzero(keys, NORTHING_KEYS).unwrap_or(0.0) * unit_m;
    Ok(format!("+proj={projection} +x_0={easting_m} +y_0={northing_m}"))
}

/// Whether the keys go on from the method to its parameters.
pub fn has_parameters(keys: &GeoKeys) -> bool {
    first_nonzero(keys, LONGITUDE_KEYS).is_some()
}

/// PROJ's name for the method, with its angles and its scale.
fn projection(method: u16, keys: &GeoKeys) -> Option<String> {
    let lon = first_nonzero(keys, LONGITUDE_KEYS).unwrap_or(0.0);
    let lat = first_nonzero(keys, LATITUDE_KEYS).unwrap_or(0.0);
    let parallel_1 = first_nonzero(keys, &[key::STANDARD_PARALLEL_1]).unwrap_or(0.0);
    let parallel_2 = first_nonzero(keys, &[key::STANDARD_PARALLEL_2]).unwrap_or(0.0);
    let azimuth = first_nonzero(keys, &[key::AZIMUTH]).unwrap_or(0.0);
    let grid_angle = keys.number(key::RECTIFIED_GRID_ANGLE).unwrap_or(azimuth);
    let scale = first_nonzero(keys, SCALE_KEYS).unwrap_or(1.0);

    let origin = format!("+lat_0={lat} +lon_0={lon}");
    let parallels = format!("+lat_1={parallel_1} +lat_2={parallel_2}");
    let centre_line = format!("+lat_0={lat} +lonc={lon} +alpha={azimuth} +gamma={grid_angle}");
    Some(match method {
        method::TRANSVERSE_MERCATOR => format!("tmerc {origin} +k={scale}"),
        method::OBLIQUE_MERCATOR => format!("omerc {centre_line} +k={scale} +no_uoff"),
        method::OBLIQUE_MERCATOR_AT_CENTRE => format!("omerc {centre_line} +k={scale}"),
        method::MERCATOR if parallel_1 != 0.0 => format!("merc +lon_0={lon} +lat_ts={parallel_1}"),
        // Some writers give the latitude of true scale as that of the origin.
        method::MERCATOR if lat != 0.0 && scale == 1.0 => format!("merc +lon_0={lon} +lat_ts={lat}"),
        method::MERCATOR => format!("merc +lon_0={lon} +k={scale}"),
        method::LAMBERT_CONFORMAL_CONIC_2SP => format!("lcc {origin} {parallels}"),
        method::LAMBERT_CONFORMAL_CONIC_1SP => format!("lcc {origin} +lat_1={lat} +k_0={scale}"),
        method::LAMBERT_AZIMUTHAL_EQUAL_AREA => format!("laea {origin}"),
        method::ALBERS_EQUAL_AREA => format!("aea {origin} {parallels}"),
        method::AZIMUTHAL_EQUIDISTANT => format!("aeqd {origin}"),
        method::EQUIDISTANT_CONIC => format!("eqdc {origin} {parallels}"),
        method::STEREOGRAPHIC => format!("stere {origin} +k={scale}"),
        method::POLAR_STEREOGRAPHIC if lat.abs() == POLE_LATITUDE => format!("stere {origin} +k={scale}"),
        method::POLAR_STEREOGRAPHIC => {
            format!("stere +lat_0={} +lat_ts={lat} +lon_0={lon}", POLE_LATITUDE.copysign(lat))
        }
        method::OBLIQUE_STEREOGRAPHIC => format!("sterea {origin} +k={scale}"),
        method::EQUIRECTANGULAR => format!("eqc {origin} +lat_ts={parallel_1}"),
        method::CASSINI_SOLDNER => format!("cass {origin}"),
        method::GNOMONIC => format!("gnom {origin}"),
        method::MILLER_CYLINDRICAL => format!("mill +R_A +lon_0={lon}"),
        method::ORTHOGRAPHIC => format!("ortho {origin}"),
        method::POLYCONIC => format!("poly {origin}"),
        method::ROBINSON => format!("robin +lon_0={lon}"),
        method::SINUSOIDAL => format!("sinu +lon_0={lon}"),
        method::VAN_DER_GRINTEN => format!("vandg +R_A +lon_0={lon}"),
        method::NEW_ZEALAND_MAP_GRID => format!("nzmg {origin}"),
        method::CYLINDRICAL_EQUAL_AREA => format!("cea +lon_0={lon} +lat_ts={parallel_1}"),
        _ => return None,
    })
}

/// Where a file has several keys for one parameter, the one that was filled in wins over a zero.
fn first_nonzero(keys: &GeoKeys, candidates: &[u16]) -> Option<f64> {
    candidates.iter().filter_map(|key| keys.number(*key)).find(|value| *value != 0.0)
}
