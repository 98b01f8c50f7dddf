//! Where a coordinate system is meant to be used, and how far beyond that people really use it.

use serde_json::Value;

use crate::geodesy::{METRES_PER_DEGREE, distance_and_bearing, wrap_longitude};
use crate::proj::database::{self, Among, NameMatch};
use crate::{Bounds, Crs, Extent, UTM_NORTH_LIMIT, UTM_SOUTH_LIMIT};

/// A whole state may be mapped in one of its State Plane zones.
const MIN_MARGIN_M: f64 = 250_000.0;
/// Puerto Rico is mapped in the Albers projection of the 48 states.
const MAX_MARGIN_M: f64 = 1_000_000.0;
/// All of Norway, Ontario or Greenland may be mapped in one zone of UTM.
const ZONE_MARGIN_M: f64 = 1_050_000.0;
const ZONE_WIDTH_DEGREES: f64 = 6.0;
/// A zone goes on past its datum's own area, as ETRS89's does to the Canaries.
const ZONE_EXTENSION_DEGREES: f64 = 7.0;
/// A conic projection whose parallels are closer than this is for one state or province.
const MAX_REGIONAL_CONE_DEGREES: f64 = 5.0;
const REGIONAL_CONE_HALF_WIDTH_DEGREES: f64 = 6.0;
/// The USGS gives Guam and Samoa in NAD83, though they lie only in the area of NAD83(HARN).
const NAD83_AREA: Extent = Extent { min_x: 140.0, min_y: -15.0, max_x: 320.0, max_y: 87.0 };

// EPSG's codes for methods and their parameters.
const TRANSVERSE_MERCATOR: u64 = 9807;
const LAMBERT_CONFORMAL_CONIC_2SP: u64 = 9802;
const NATURAL_ORIGIN_LONGITUDE: u64 = 8802;
const FALSE_ORIGIN_LONGITUDE: u64 = 8822;
const STANDARD_PARALLELS: [u64; 2] = [8823, 8824];

pub struct AreaOfUse {
    bounds: Bounds,
    /// How far outside its bounds a scene may rightly lie.
    pub margin_m: f64,
}

impl AreaOfUse {
    /// `None` for a system that may be used anywhere, as far as can be told.
    pub fn of(crs: &Crs) -> Option<Self> {
        let bounds = crs.likely_area()?;
        let mut area = bounds.unwrapped();
        if crs.is_geographic() && crs.name().starts_with("NAD83") {
            return Some(Self { bounds: Bounds::wrapping(&NAD83_AREA), margin_m: MIN_MARGIN_M });
        }
        let is_zone = (area.width() - ZONE_WIDTH_DEGREES).abs() < 0.1 && area.height() > ZONE_WIDTH_DEGREES;
        if crs.is_geographic() || !is_zone && !crs.name().contains("UTM") {
            let half_side_m = area.width().min(area.height()) * METRES_PER_DEGREE / 2.0;
            return Some(Self { bounds, margin_m: half_side_m.clamp(MIN_MARGIN_M, MAX_MARGIN_M) });
        }

        if area.min_y == 0.0 || area.max_y == 0.0 {
            // Landsat gives the southern hemisphere in northern zones.
            area.min_y = UTM_SOUTH_LIMIT;
            area.max_y = UTM_NORTH_LIMIT;
        } else {
            area.min_y -= ZONE_EXTENSION_DEGREES;
            area.max_y += ZONE_EXTENSION_DEGREES;
        }
        Some(Self { bounds: Bounds::wrapping(&area), margin_m: ZONE_MARGIN_M })
    }

    /// From a longitude and latitude to the area. It is zero within it.
    pub fn distance_m(&self, [lon, lat]: [f64; 2]) -> f64 {
        let area = self.bounds.unwrapped();
        let [middle_lon, _] = area.centre();
        let half_width = area.width() / 2.0;
        let nearest_lon = middle_lon + wrap_longitude(lon - middle_lon).clamp(-half_width, half_width);
        let nearest_lat = lat.clamp(area.min_y, area.max_y);
        let (metres, _) = distance_and_bearing([lon, lat], [nearest_lon, nearest_lat]);
        metres
    }
}

/// Well-known text of version 1 and GeoTIFF's keys have no area of use. Their code, name or projection may tell it.
pub(crate) fn likely(crs: &Crs) -> Option<Bounds> {
    let by_code = || Crs::epsg(crs.code()?).ok()?.area_of_use();
    let by_name = || {
        let among = if crs.is_geographic() { Among::GeographicSystems } else { Among::ProjectedSystems };
        database::search(crs.name(), among, NameMatch::Whole).first()?.area_of_use()
    };
    crs.area_of_use().or_else(by_code).or_else(by_name).or_else(|| suited_to_projection(&crs.json().ok()?))
}

/// For the two projections that only ever serve a narrow area.
fn suited_to_projection(json: &Value) -> Option<Bounds> {
    let system = json.get("source_crs").unwrap_or(json);
    if system.pointer("/base_crs/datum/prime_meridian").is_some() {
        return None;
    }
    let conversion = system.get("conversion")?;
    let degrees = |code: u64| {
        let parameter = conversion["parameters"].as_array()?.iter().find(|one| one["id"]["code"] == code)?;
        let unit = parameter["unit"].get("name").unwrap_or(&parameter["unit"]).as_str()?;
        if unit.eq_ignore_ascii_case("degree") { parameter["value"].as_f64() } else { None }
    };
    let around = |lon: f64, half_width: f64, min_y: f64, max_y: f64| {
        Bounds::wrapping(&Extent { min_x: lon - half_width, min_y, max_x: lon + half_width, max_y })
    };
    match conversion.pointer("/method/id/code")?.as_u64()? {
        TRANSVERSE_MERCATOR => Some(around(degrees(NATURAL_ORIGIN_LONGITUDE)?, ZONE_WIDTH_DEGREES / 2.0, -90.0, 90.0)),
        LAMBERT_CONFORMAL_CONIC_2SP => {
            let first = degrees(STANDARD_PARALLELS[0])?;
            let second = degrees(STANDARD_PARALLELS[1])?;
            let spread = (first - second).abs();
            // Weather grids span a continent on one parallel.
            if spread == 0.0 || spread > MAX_REGIONAL_CONE_DEGREES {
                return None;
            }
            let south = first.min(second) - spread;
            let north = first.max(second) + spread;
            Some(around(degrees(FALSE_ORIGIN_LONGITUDE)?, REGIONAL_CONE_HALF_WIDTH_DEGREES, south, north))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_within_reach(definition: &str, place: [f64; 2]) -> bool {
        AreaOfUse::of(&Crs::parse(definition).unwrap()).is_none_or(|area| area.distance_m(place) <= area.margin_m)
    }

    #[test]
    fn systems_are_used_some_way_outside_their_areas() {
        for (what, definition, place) in [
            ("Vardø in zone 33", "EPSG:25833", [31.1, 70.4]),
            ("El Paso in zone 14", "EPSG:26914", [-106.5, 31.8]),
            ("the Canaries in zone 28", "EPSG:25828", [-18.0, 27.7]),
            ("Santiago in a northern zone", "EPSG:32619", [-70.6, -33.4]),
            ("Bellingham in Washington South", "EPSG:2927", [-122.5, 48.8]),
            ("Puerto Rico in the Albers of the 48 states", "EPSG:5070", [-66.1, 18.2]),
            ("Guam in NAD83", "EPSG:4269", [144.8, 13.4]),
            ("across 180°", "EPSG:32660", [-178.0, 52.0]),
            ("anywhere in a sinusoidal projection", "+proj=sinu +R=6371007.181", [150.0, -30.0]),
        ] {
            assert!(is_within_reach(definition, place), "{what}");
        }
    }

    #[test]
    fn far_places_are_out_of_reach_with_or_without_a_code() {
        let by_wkt = Crs::epsg(2227).unwrap().wkt().unwrap();
        let by_parameters = Crs::epsg(2227).unwrap().proj_string().unwrap();
        for (definition, place) in [
            ("EPSG:2227", [-136.0, 32.0]),
            (&by_wkt, [-136.0, 32.0]),
            (&by_parameters, [-136.0, 32.0]),
            ("EPSG:32610", [-90.0, 4.0]),
            ("+proj=utm +zone=10 +datum=NAD27", [-90.0, 4.0]),
            ("EPSG:4269", [111.9, 40.7]),
        ] {
            assert!(!is_within_reach(definition, place), "{definition}");
        }
    }
}
