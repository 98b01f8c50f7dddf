//! Coordinate systems that have no code of their own, put together from parts as GeoTIFF keys give them.

use serde_json::json;

use crate::crs::unknown;
use crate::proj::Object;
use crate::{Crs, Error};

pub use crate::proj::unit_factor;

/// A map projection, without its datum or unit.
pub enum Projection {
    /// The EPSG code of a conversion, such as 16018 for UTM zone 18N.
    Epsg(u32),
    /// PROJ parameters in degrees and metres, such as `+proj=tmerc +lon_0=9 +x_0=500000`.
    Parameters(String),
}

impl Crs {
    /// Longitude and latitude in degrees on the datum with this EPSG code.
    pub fn on_datum(code: u32) -> Result<Self, Error> {
        let datum = Object::parse(&format!("urn:ogc:def:datum:EPSG::{code}")).and_then(|found| found.json());
        let datum = datum.ok_or_else(|| unknown(&format!("datum {code}"), "PROJ does not recognise it"))?;
        let axis =
            |name, direction| json!({ "name": name, "abbreviation": "", "direction": direction, "unit": "degree" });
        let axes = json!({ "subtype": "ellipsoidal", "axis": [axis("Latitude", "north"), axis("Longitude", "east")] });
        Self::parse(
            &json!({ "type": "GeographicCRS", "name": datum["name"], "datum": datum, "coordinate_system": axes })
                .to_string(),
        )
    }

    /// A projected system on the geographic system `base`, measured in units of `unit_m` metres.
    pub fn projected(name: &str, base: &Crs, projection: &Projection, unit_m: f64) -> Result<Self, Error> {
        let conversion = match projection {
            Projection::Epsg(code) => {
                Object::parse(&format!("urn:ogc:def:coordinateOperation:EPSG::{code}")).and_then(|found| found.json())
            }
            Projection::Parameters(text) => Object::parse(&format!("{text} +ellps=WGS84 +type=crs"))
                .and_then(|found| found.json()?.get("conversion").cloned()),
        };
        let conversion = conversion.ok_or_else(|| unknown(name, "PROJ does not recognise its projection"))?;
        let unit = json!({ "type": "LinearUnit", "name": "unit", "conversion_factor": unit_m });
        let axis = |name, direction| json!({ "name": name, "abbreviation": "", "direction": direction, "unit": unit });

        // A datum shift that is bound to the base moves out, to be bound to the whole.
        let mut whole = base.json()?;
        let system = if whole["type"] == "BoundCRS" { &mut whole["source_crs"] } else { &mut whole };
        *system = json!({
            "type": "ProjectedCRS",
            "name": name,
            "base_crs": system,
            "conversion": conversion,
            "coordinate_system": { "subtype": "Cartesian", "axis": [axis("Easting", "east"), axis("Northing", "north")] },
        });
        Self::parse(&whole.to_string())
    }

    /// The same projected system, measured in another unit.
    pub fn with_unit(&self, unit_m: f64) -> Result<Self, Error> {
        let mut system = self.json()?;
        let axes = system.pointer_mut("/coordinate_system/axis").and_then(|axes| axes.as_array_mut());
        for axis in axes.into_iter().flatten() {
            axis["unit"] = json!({ "type": "LinearUnit", "name": "unit", "conversion_factor": unit_m });
        }
        if let Some(fields) = system.as_object_mut() {
            fields.remove("id");
        }
        Self::parse(&system.to_string())
    }
}

/// The semi-major and semi-minor axes of the ellipsoid with this EPSG code.
pub fn ellipsoid_axes_m(code: u32) -> Option<[f64; 2]> {
    Object::parse(&format!("urn:ogc:def:ellipsoid:EPSG::{code}"))?.ellipsoid_axes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Transform;

    #[test]
    fn a_system_made_of_parts_agrees_with_its_code() {
        let nad27 = Crs::epsg(4267).unwrap();
        let to_lon_lat = |crs: &Crs, point| Transform::between(crs, &Crs::wgs84()).unwrap().point(point).unwrap();
        let expected = to_lon_lat(&Crs::epsg(26716).unwrap(), [606_000.0, 4_430_000.0]);
        let spelled_out = Projection::Parameters("+proj=tmerc +lon_0=-87 +k=0.9996 +x_0=500000".to_owned());
        for crs in [
            Crs::projected("by code", &nad27, &Projection::Epsg(16016), 0.5),
            Crs::projected("spelled out", &nad27, &spelled_out, 0.5),
            Crs::epsg(26716).unwrap().with_unit(0.5),
        ] {
            let [lon, lat] = to_lon_lat(&crs.unwrap(), [1_212_000.0, 8_860_000.0]);
            assert!((lon - expected[0]).abs() < 1e-9 && (lat - expected[1]).abs() < 1e-9);
        }
    }
}
