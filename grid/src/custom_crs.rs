//! Coordinate systems that have no code of their own, put together from parts as GeoTIFF keys give them.

use serde::Serialize;
use serde_json::Value;

use crate::crs::UNRECOGNISED;
use crate::proj::Object;
use crate::{Crs, Error, Hemisphere, Transform, Zone};

/// EPSG numbers the projections of UTM's zones up from these.
const UTM_NORTH_PROJECTIONS: u32 = 16_000;
const UTM_SOUTH_PROJECTIONS: u32 = 16_100;
/// Two statements of one projection may differ by this much, since writers round its parameters.
const SAME_PROJECTION_TOLERANCE_M: f64 = 2.0;

/// A map projection, without its datum or unit.
pub enum Projection {
    /// The EPSG code of a conversion, such as 16018 for UTM zone 18N.
    Epsg(u32),
    /// PROJ parameters in degrees and metres, such as `+proj=tmerc +lon_0=9 +x_0=500000`.
    Parameters(String),
    /// That of another system.
    Of(Crs),
}

/// A system in PROJJSON. The parts that are plain values are as PROJ wrote them.
#[derive(Serialize)]
#[serde(tag = "type")]
enum CrsJson<'a> {
    #[serde(rename = "GeographicCRS")]
    Geographic { name: &'a Value, datum: &'a Value, coordinate_system: AxesJson },
    #[serde(rename = "ProjectedCRS")]
    Projected { name: &'a str, base_crs: &'a Value, conversion: &'a Value, coordinate_system: AxesJson },
    #[serde(rename = "CompoundCRS")]
    Compound { name: &'a str, components: [Value; 2] },
}

#[derive(Serialize)]
struct AxesJson {
    subtype: &'static str,
    axis: [AxisJson; 2],
}

#[derive(Serialize)]
struct AxisJson {
    name: &'static str,
    abbreviation: &'static str,
    direction: &'static str,
    unit: Value,
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct LinearUnit {
    name: &'static str,
    /// Metres in the unit.
    conversion_factor: f64,
}

impl AxisJson {
    fn new(name: &'static str, direction: &'static str, unit: Value) -> Self {
        Self { name, abbreviation: "", direction, unit }
    }
}

fn linear_unit(unit_m: f64) -> Value {
    to_json(LinearUnit { name: "unit", conversion_factor: unit_m })
}

fn to_json(part: impl Serialize) -> Value {
    serde_json::to_value(part).expect("every key is text")
}

impl Projection {
    pub fn is_known(&self) -> bool {
        self.conversion().is_some()
    }

    /// The projection as a PROJJSON conversion.
    fn conversion(&self) -> Option<Value> {
        match self {
            Self::Epsg(code) => Object::parse(&format!("urn:ogc:def:coordinateOperation:EPSG::{code}"))?.json(),
            Self::Of(crs) => crs.json().ok()?.get("conversion").cloned(),
            Self::Parameters(text) => {
                let on_any_ellipsoid = Object::parse(&format!("{text} +ellps=WGS84 +type=crs"))?;
                on_any_ellipsoid.json()?.get("conversion").cloned()
            }
        }
    }
}

impl Crs {
    /// Longitude and latitude on the datum with this EPSG code.
    pub fn on_datum(code: u32) -> Result<Self, Error> {
        if let Some(registered) = Self::registered_on_datum("EPSG", &code.to_string()) {
            return Ok(registered);
        }
        let datum = Object::parse(&format!("urn:ogc:def:datum:EPSG::{code}")).and_then(|found| found.json());
        let datum = datum.ok_or_else(|| Error::unknown_crs(&format!("datum {code}"), UNRECOGNISED))?;
        let latitude = AxisJson::new("Latitude", "north", "degree".into());
        let longitude = AxisJson::new("Longitude", "east", "degree".into());
        let coordinate_system = AxesJson { subtype: "ellipsoidal", axis: [latitude, longitude] };
        let system = CrsJson::Geographic { name: &datum["name"], datum: &datum, coordinate_system };
        Self::parse(&to_json(system).to_string())
    }

    /// A projected system on the geographic system `base`, measured in units of `unit_m` metres.
    pub fn projected(name: &str, base: &Crs, projection: &Projection, unit_m: f64) -> Result<Self, Error> {
        let Some(conversion) = projection.conversion() else {
            return Err(Error::unknown_crs(name, "PROJ does not recognise its projection"));
        };
        let easting = AxisJson::new("Easting", "east", linear_unit(unit_m));
        let northing = AxisJson::new("Northing", "north", linear_unit(unit_m));
        let coordinate_system = AxesJson { subtype: "Cartesian", axis: [easting, northing] };

        // A datum shift that is bound to the base moves out, to be bound to the whole.
        let mut whole = base.json()?;
        let system = if whole["type"] == "BoundCRS" { &mut whole["source_crs"] } else { &mut whole };
        *system = to_json(CrsJson::Projected { name, base_crs: system, conversion: &conversion, coordinate_system });
        Self::parse(&whole.to_string())
    }

    /// A zone of UTM on the geographic system `base`, under its code if it has one.
    pub fn utm(base: &Crs, zone: Zone, unit_m: f64) -> Result<Self, Error> {
        let name = format!("{} / UTM zone {zone}", base.name());
        if unit_m == 1.0
            && let Some(registered) = Self::projected_named(&name)
        {
            return Ok(registered);
        }
        let first_code = match zone.hemisphere() {
            Hemisphere::North => UTM_NORTH_PROJECTIONS,
            Hemisphere::South => UTM_SOUTH_PROJECTIONS,
        };
        Self::projected(&name, base, &Projection::Epsg(first_code + u32::from(zone.number())), unit_m)
    }

    /// Whether another projected system puts the middle of this one's area at the same easting and northing, leaving
    /// aside datums and units. `None` if that cannot be told.
    pub fn projects_like(&self, other: &Self) -> Option<bool> {
        let degrees = self.likely_area()?.unwrapped().centre();
        let project = |crs: &Self| {
            let base = crs.geographic().ok()?;
            let units_per_degree = base.full_turn()? / 360.0;
            let point = Transform::between(&base, crs).ok()?.point(degrees.map(|angle| angle * units_per_degree))?;
            Some(point.map(|length| length * crs.metres_per_unit()))
        };
        let [easting, northing] = project(self)?;
        let Some([other_easting, other_northing]) = project(other) else { return Some(false) };
        Some((easting - other_easting).hypot(northing - other_northing) <= SAME_PROJECTION_TOLERANCE_M)
    }

    /// Whether its longitudes are counted from Greenwich.
    pub fn is_from_greenwich(&self) -> bool {
        let json = self.geographic().and_then(|system| system.json());
        json.is_ok_and(|json| json.pointer("/datum/prime_meridian").is_none())
    }

    /// This geographic system's ellipsoid, under the name of a datum and with no shift of its own.
    pub fn with_datum_name(&self, name: &str) -> Result<Self, Error> {
        let mut system = self.geographic()?.json()?;
        system["name"] = name.into();
        system["datum"]["name"] = name.into();
        Self::parse(&system.to_string())
    }

    /// The same system, with heights in units of `unit_m` metres above an unknown datum.
    pub fn with_heights_in(&self, unit_m: f64) -> Result<Self, Error> {
        let heights = serde_json::json!({
            "type": "VerticalCRS",
            "name": "unknown",
            "datum": { "type": "VerticalReferenceFrame", "name": "unknown" },
            "coordinate_system": { "subtype": "vertical", "axis": [AxisJson::new("Height", "up", linear_unit(unit_m))] },
        });
        Self::parse(&to_json(CrsJson::Compound { name: self.name(), components: [self.json()?, heights] }).to_string())
    }

    /// The same projected system, measured in another unit.
    pub fn with_unit(&self, unit_m: f64) -> Result<Self, Error> {
        let mut system = self.json()?;
        if let Some(Value::Array(axes)) = system.pointer_mut("/coordinate_system/axis") {
            for axis in axes {
                axis["unit"] = linear_unit(unit_m);
            }
        }
        // It is no longer the system that its code names.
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
