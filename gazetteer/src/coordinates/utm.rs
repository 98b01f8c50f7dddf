//! UTM references on WGS 84: a zone, perhaps a latitude band or hemisphere, an easting and a northing.

use std::ops::Range;

use terra_grid::{Crs, Hemisphere, Transform, Zone};

/// The latitude bands, from south to north.
const BANDS: &str = "CDEFGHJKLMNPQRSTUVWX";
const FIRST_BAND_SOUTH_DEGREES: f64 = -80.0;
const BAND_HEIGHT_DEGREES: f64 = 8.0;
/// The last band is taller, to take in all northern land.
const BAND_X_HEIGHT_DEGREES: f64 = 12.0;
/// A rounded reference can fall just outside its band.
const BAND_TOLERANCE_DEGREES: f64 = 0.1;

/// No zone reaches beyond these.
const EASTINGS_M: Range<f64> = 100_000.0..900_000.0;
const MAX_NORTHING_M: f64 = 10_000_000.0;
/// With no letter after the zone, a smaller last number is likelier the end of a parcel's number.
const MIN_NORTHING_WITHOUT_LETTER_M: f64 = 100_000.0;

/// The points that a reference can mean, likeliest first. `None` if `fields` is not an easting and a northing.
pub fn parse(zone: &str, letter: Option<&str>, fields: &[&str]) -> Option<Vec<[f64; 2]>> {
    let mut numbers = Vec::new();
    for &field in fields {
        let is_label = matches!(field, "M" | "E" | "N" | "ME" | "MN");
        if !is_label {
            numbers.push(field.parse::<f64>().ok()?);
        }
    }
    let [easting, northing] = numbers[..] else { return None };
    if !EASTINGS_M.contains(&easting) || northing > MAX_NORTHING_M {
        return None;
    }

    // N and S name both a band and a hemisphere. Band N is in the north, so N has one meaning. But band S is in the
    // north too, from 32° to 40°, so S has two.
    let metres = [easting, northing];
    let mut points = Vec::new();
    match letter {
        Some("N" | "NORTH") => points.extend(to_lon_lat(zone, Hemisphere::North, metres)),
        Some(letter @ ("S" | "SOUTH")) => {
            points.extend(point_in_band(zone, letter, metres));
            points.extend(to_lon_lat(zone, Hemisphere::South, metres));
        }
        Some(band) => points.extend(point_in_band(zone, band, metres)),
        None if northing < MIN_NORTHING_WITHOUT_LETTER_M => return None,
        None => {
            points.extend(to_lon_lat(zone, Hemisphere::North, metres));
            points.extend(to_lon_lat(zone, Hemisphere::South, metres));
        }
    }
    Some(points)
}

/// The point at an easting and northing. `None` if there is no such zone or band, or the point is outside the band.
pub fn point_in_band(zone: &str, band: &str, metres: [f64; 2]) -> Option<[f64; 2]> {
    if band.len() != 1 {
        return None;
    }
    let south = FIRST_BAND_SOUTH_DEGREES + BANDS.find(band)? as f64 * BAND_HEIGHT_DEGREES;
    let north = south + if band == "X" { BAND_X_HEIGHT_DEGREES } else { BAND_HEIGHT_DEGREES };
    let hemisphere = if south < 0.0 { Hemisphere::South } else { Hemisphere::North };
    let [lon, lat] = to_lon_lat(zone, hemisphere, metres)?;
    let latitudes = south - BAND_TOLERANCE_DEGREES..north + BAND_TOLERANCE_DEGREES;
    if latitudes.contains(&lat) { Some([lon, lat]) } else { None }
}

fn to_lon_lat(zone: &str, hemisphere: Hemisphere, metres: [f64; 2]) -> Option<[f64; 2]> {
    let zone = Zone::new(zone.parse().ok()?, hemisphere)?;
    Transform::between(&Crs::from(zone), &Crs::wgs84()).ok()?.point(metres)
}
