//! Coordinate systems, in the spellings and the axis order that clients use.

use terra_grid::{Crs, Extent};

use crate::reply::{ApiError, Result};

/// Google's and Esri's numbers for Web Mercator, from before it had an EPSG code.
const WEB_MERCATOR_ALIASES: [u32; 2] = [900_913, 102_100];

/// A system named by its EPSG code. Nothing else from a request reaches PROJ, whose own strings can name files.
pub fn parse(parameter: &'static str, text: &str) -> Result<Crs> {
    if is_crs84(text) {
        return Ok(Crs::wgs84());
    }
    let not_a_code = || ApiError::invalid(parameter, "expected an EPSG code, as in EPSG:3857");
    let last_part = text.rsplit([':', '/']).next().unwrap_or_default();
    let code: u32 = last_part.parse().map_err(|_| not_a_code())?;
    if WEB_MERCATOR_ALIASES.contains(&code) {
        return Ok(Crs::web_mercator());
    }
    let is_bare_number = text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_bare_number && !text.to_ascii_uppercase().contains("EPSG") {
        return Err(not_a_code());
    }
    Crs::epsg(code).map_err(|_| ApiError::invalid(parameter, format!("EPSG:{code} is not a known system for maps")))
}

/// Whether this names WGS 84 with longitude first.
pub fn is_crs84(text: &str) -> bool {
    let upper = text.to_ascii_uppercase();
    upper == "CRS:84" || upper.ends_with("CRS84")
}

/// How OGC API names the system with an EPSG code.
pub fn uri(code: u32) -> String {
    format!("http://www.opengis.net/def/crs/EPSG/0/{code}")
}

/// An east, north point in the order in which the system's own convention writes it.
pub fn in_axis_order(crs: &Crs, [x, y]: [f64; 2]) -> [f64; 2] {
    if crs.is_north_first() { [y, x] } else { [x, y] }
}

/// The lower corner and then the upper one, each [in axis order](in_axis_order).
pub fn edges_in_axis_order(crs: &Crs, Extent { min_x, min_y, max_x, max_y }: Extent) -> [f64; 4] {
    if crs.is_north_first() { [min_y, min_x, max_y, max_x] } else { [min_x, min_y, max_x, max_y] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn systems_are_read_in_every_spelling_but_only_by_code() {
        for (text, code) in [
            ("32610", 32610),
            ("EPSG:32610", 32610),
            ("epsg:32610", 32610),
            ("urn:ogc:def:crs:EPSG::32610", 32610),
            ("http://www.opengis.net/def/crs/EPSG/0/32610", 32610),
            ("ESRI:102100", 3857),
            ("CRS:84", 4326),
        ] {
            assert_eq!(parse("crs", text).unwrap().code(), Some(code), "{text}");
        }
        for text in ["+proj=utm +zone=10", "EPSG:1", "ESRI:32610", "EPSG:"] {
            assert_eq!(parse("crs", text).unwrap_err().parameter(), Some("crs"), "{text}");
        }
    }
}
