//! GeoTIFF's user-defined projections as PROJ parameters.

use super::geokeys::Keys;
use crate::Fault;

const FIRST_PARALLEL: u16 = 3078;
const SECOND_PARALLEL: u16 = 3079;
const AZIMUTH: u16 = 3094;
const GRID_ANGLE: u16 = 3096;
// Writers disagree on whether the origin is natural, false or a centre, so any of its keys will do.
const LONGITUDE: [u16; 4] = [3080, 3084, 3088, 3095];
const LATITUDE: [u16; 3] = [3081, 3085, 3089];
const EASTING: [u16; 3] = [3082, 3086, 3090];
const NORTHING: [u16; 3] = [3083, 3087, 3091];
const SCALE: [u16; 2] = [3092, 3093];

/// `method` is a ProjCoordTransGeoKey. False eastings and northings are in the system's own unit.
pub fn parameters(method: u32, keys: &Keys, unit_m: f64) -> Result<String, Fault> {
    // Where a file has several, the one that was filled in wins over a zero.
    let any = |candidates: &[u16]| candidates.iter().filter_map(|key| keys.number(*key)).find(|value| *value != 0.0);
    let [lon, lat, x, y] = [&LONGITUDE[..], &LATITUDE, &EASTING, &NORTHING].map(|keys| any(keys).unwrap_or(0.0));
    let [first, second, azimuth] = [FIRST_PARALLEL, SECOND_PARALLEL, AZIMUTH].map(|key| any(&[key]).unwrap_or(0.0));
    let scale = any(&SCALE).unwrap_or(1.0);
    let centred = |name: &str| format!("{name} +lat_0={lat} +lon_0={lon}");
    let scaled = |name: &str| format!("{} +k={scale}", centred(name));
    let conic = |name: &str| format!("{} +lat_1={first} +lat_2={second}", centred(name));
    let projection = match method {
        1 => scaled("tmerc"),
        3 | 9815 => {
            let (angle, origin) =
                (keys.number(GRID_ANGLE).unwrap_or(azimuth), if method == 3 { " +no_uoff" } else { "" });
            format!("omerc +lat_0={lat} +lonc={lon} +alpha={azimuth} +gamma={angle} +k={scale}{origin}")
        }
        7 if first != 0.0 => format!("merc +lon_0={lon} +lat_ts={first}"),
        7 if lat != 0.0 && scale == 1.0 => format!("merc +lon_0={lon} +lat_ts={lat}"),
        7 => format!("merc +lon_0={lon} +k={scale}"),
        8 => conic("lcc"),
        9 => format!("{} +lat_1={lat} +k_0={scale}", centred("lcc")),
        10 => centred("laea"),
        11 => conic("aea"),
        12 => centred("aeqd"),
        13 => conic("eqdc"),
        14 => scaled("stere"),
        15 if lat.abs() == 90.0 => scaled("stere"),
        15 => format!("stere +lat_0={} +lat_ts={lat} +lon_0={lon}", 90f64.copysign(lat)),
        16 => scaled("sterea"),
        17 => format!("{} +lat_ts={first}", centred("eqc")),
        18 => centred("cass"),
        19 => centred("gnom"),
        20 => format!("mill +R_A +lon_0={lon}"),
        21 => centred("ortho"),
        22 => centred("poly"),
        23 => format!("robin +lon_0={lon}"),
        24 => format!("sinu +lon_0={lon}"),
        25 => format!("vandg +R_A +lon_0={lon}"),
        26 => centred("nzmg"),
        28 => format!("cea +lon_0={lon} +lat_ts={first}"),
        _ => {
            return Err(Fault::UnusableCrs(format!(
                "its GeoTIFF keys use projection method {method}, which Terra lacks"
            )));
        }
    };
    Ok(format!("+proj={projection} +x_0={} +y_0={}", x * unit_m, y * unit_m))
}
