//! Coordinate systems.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{fmt, str::FromStr};

use crate::geodesy::EQUATORIAL_RADIUS_M;
use crate::proj::{Object, ObjectType};
use crate::{Bounds, DatumGrids, Error, Extent, Hemisphere, Zone};

const WGS84: u32 = 4326;
const WEB_MERCATOR: u32 = 3857;
/// The code that web maps used before EPSG gave one.
const UNOFFICIAL_WEB_MERCATOR: u32 = 900_913;
/// As the EPSG registry gives it.
const WEB_MERCATOR_AREA_OF_USE: Extent = Extent { min_x: -180.0, min_y: -85.06, max_x: 180.0, max_y: 85.06 };
/// Requests may name any number of systems, so the cache starts again when it holds this many.
const MAX_CACHED: usize = 1024;
pub(crate) const UNRECOGNISED: &str = "PROJ does not recognise it";

/// A geographic or projected coordinate system that PROJ knows. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Crs(Arc<CrsProperties>);

#[derive(Debug)]
struct CrsProperties {
    definition: String,
    code: Option<u32>,
    name: String,
    is_geographic: bool,
    is_north_first: bool,
    /// Metres or radians.
    unit_factor: f64,
    vertical_unit_m: Option<f64>,
    has_depth_axis: bool,
    area_of_use: Option<Bounds>,
}

impl Crs {
    pub fn wgs84() -> Self {
        Self::built_in(WGS84, "WGS 84".to_owned(), Bounds::WORLD)
    }

    pub fn web_mercator() -> Self {
        let area = Bounds::wrapping(&WEB_MERCATOR_AREA_OF_USE);
        Self::built_in(WEB_MERCATOR, "WGS 84 / Pseudo-Mercator".to_owned(), area)
    }

    /// The systems that every request uses need no look-up in PROJ's database.
    fn built_in(code: u32, name: String, area: Bounds) -> Self {
        let is_geographic = code == WGS84;
        Self(Arc::new(CrsProperties {
            definition: format!("EPSG:{code}"),
            code: Some(code),
            name,
            is_geographic,
            is_north_first: is_geographic,
            unit_factor: if is_geographic { PI / 180.0 } else { 1.0 },
            vertical_unit_m: None,
            has_depth_axis: false,
            area_of_use: Some(area),
        }))
    }

    pub fn epsg(code: u32) -> Result<Self, Error> {
        if let Some(zone) = Zone::from_epsg(code) {
            return Ok(zone.into());
        }
        match code {
            WGS84 => Ok(Self::wgs84()),
            WEB_MERCATOR | UNOFFICIAL_WEB_MERCATOR => Ok(Self::web_mercator()),
            _ => Self::look_up(format!("EPSG:{code}")),
        }
    }

    /// Reads a code (`EPSG:26910`, `26910`, `ESRI:102100`, a URN), well-known text, PROJJSON or a PROJ string.
    /// Names are refused, because PROJ would guess at the nearest one.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if let Some(code) = epsg_code_in(text) {
            return Self::epsg(code);
        }
        if text.starts_with('+') && !text.contains("+type=crs") {
            return Self::look_up(format!("{text} +type=crs"));
        }
        let is_definition = text.contains(['[', '{', '=']);
        let is_authority_code = text.contains(':') && !text.contains(' ');
        if !is_definition && !is_authority_code {
            return Err(Error::unknown_crs(text, "give a code, as in EPSG:26910, or well-known text"));
        }
        Self::look_up(text.to_owned())
    }

    fn look_up(definition: String) -> Result<Self, Error> {
        if let Some(crs) = cache().get(&definition) {
            return Ok(crs.clone());
        }
        let object = Object::parse(&definition).ok_or_else(|| Error::unknown_crs(&definition, UNRECOGNISED))?;
        let properties = CrsProperties::of(&object, &definition).ok_or_else(|| {
            Error::unknown_crs(&definition, "it is neither geographic nor projected, so it is not tied to the Earth")
        })?;
        let crs = Self(Arc::new(properties));
        let mut cache = cache();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(definition, crs.clone());
        Ok(crs)
    }

    /// Text from which [`Crs::parse`] gives this system again.
    pub fn definition(&self) -> &str {
        &self.0.definition
    }

    pub fn code(&self) -> Option<u32> {
        self.0.code
    }

    pub fn zone(&self) -> Option<Zone> {
        Zone::from_epsg(self.code()?)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Well-known text on one line: version 1, or version 2 for a system that version 1 cannot express.
    pub fn wkt(&self) -> Result<String, Error> {
        self.horizontal(&DatumGrids::default())?.wkt().ok_or_else(|| self.lacks("it has no well-known text"))
    }

    /// The system as PROJJSON.
    pub fn json(&self) -> Result<serde_json::Value, Error> {
        self.horizontal(&DatumGrids::default())?.json().ok_or_else(|| self.lacks("it has no PROJJSON"))
    }

    /// Longitude and latitude on this system's own datum.
    pub fn geographic(&self) -> Result<Self, Error> {
        let geographic = self.horizontal(&DatumGrids::default())?.geographic();
        let json = geographic.and_then(|system| system.json()).ok_or_else(|| self.lacks("it has no datum"))?;
        Self::parse(&json.to_string())
    }

    pub fn is_geographic(&self) -> bool {
        self.0.is_geographic
    }

    /// Whether the system's own convention puts northing or latitude first, as WMS 1.3.0 and WMTS then must.
    pub fn is_north_first(&self) -> bool {
        self.0.is_north_first
    }

    /// Metres in one unit; for a geographic system, at the equator.
    pub fn metres_per_unit(&self) -> f64 {
        self.0.unit_factor * if self.is_geographic() { EQUATORIAL_RADIUS_M } else { 1.0 }
    }

    /// Metres in one unit of height, where the system has a vertical part.
    pub fn vertical_unit_m(&self) -> Option<f64> {
        self.0.vertical_unit_m
    }

    /// Whether it has a vertical part that counts downwards.
    pub fn has_depth_axis(&self) -> bool {
        self.0.has_depth_axis
    }

    /// How far east the same meridian comes round again, for the systems whose pictures may run past 180°.
    pub fn full_turn(&self) -> Option<f64> {
        if !self.is_geographic() && self.code() != Some(WEB_MERCATOR) {
            return None;
        }
        Some(TAU * EQUATORIAL_RADIUS_M / self.metres_per_unit())
    }

    pub fn area_of_use(&self) -> Option<Bounds> {
        self.0.area_of_use
    }

    /// The horizontal system as PROJ's object, for transforms that may use `grids`.
    pub(crate) fn horizontal(&self, grids: &DatumGrids) -> Result<Object, Error> {
        let whole = Object::parse_using(grids, self.definition()).ok_or_else(|| self.lacks(UNRECOGNISED))?;
        if whole.object_type() != ObjectType::CompoundCrs {
            return Ok(whole);
        }
        whole.horizontal_part().ok_or_else(|| self.lacks(UNRECOGNISED))
    }

    /// For a built-in system, the pipeline step that reaches it from WGS 84 in radians.
    pub(crate) fn step_from_wgs84(&self) -> Option<String> {
        match self.definition().strip_prefix("EPSG:")?.parse().ok()? {
            WGS84 => Some("+proj=unitconvert +xy_in=rad +xy_out=deg".to_owned()),
            WEB_MERCATOR => Some("+proj=webmerc +ellps=WGS84".to_owned()),
            _ => {
                let zone = self.zone()?;
                let south = if zone.hemisphere() == Hemisphere::South { " +south" } else { "" };
                Some(format!("+proj=utm +zone={}{south} +ellps=WGS84", zone.number()))
            }
        }
    }

    fn lacks(&self, cause: &'static str) -> Error {
        Error::unknown_crs(self.definition(), cause)
    }
}

impl CrsProperties {
    /// `None` unless the object is a geographic or projected system, perhaps with a vertical part.
    fn of(object: &Object, definition: &str) -> Option<Self> {
        let mut horizontal = object.unbound()?;
        let mut vertical = None;
        if horizontal.object_type() == ObjectType::CompoundCrs {
            vertical = horizontal.vertical_part()?.unbound();
            horizontal = horizontal.horizontal_part()?.unbound()?;
        }
        let is_geographic = match horizontal.object_type() {
            ObjectType::GeographicCrs => true,
            ObjectType::ProjectedCrs => false,
            _ => return None,
        };
        let first = horizontal.axis(0)?;
        let second = horizontal.axis(1)?;
        let vertical_axis = vertical.and_then(|system| system.axis(0));
        // Both axes of a polar system point north, or both south, so only their names tell them apart.
        let is_polar = first.direction == second.direction;
        Some(Self {
            definition: definition.to_owned(),
            code: horizontal.epsg_code(),
            name: horizontal.name(),
            is_geographic,
            is_north_first: if is_polar { first.name.starts_with("North") } else { first.direction == "north" },
            unit_factor: first.unit_factor,
            vertical_unit_m: vertical_axis.as_ref().map(|axis| axis.unit_factor),
            has_depth_axis: vertical_axis.is_some_and(|axis| axis.direction == "down"),
            area_of_use: horizontal.area_of_use(),
        })
    }
}

/// The number in `EPSG:26910`, in any letter case, or in `26910`.
fn epsg_code_in(text: &str) -> Option<u32> {
    match text.split_once(':') {
        Some((authority, digits)) if authority.eq_ignore_ascii_case("EPSG") => digits.trim().parse().ok(),
        _ => text.parse().ok(),
    }
}

/// The systems that have been looked up, by their definitions.
fn cache() -> MutexGuard<'static, HashMap<String, Crs>> {
    static CACHE: LazyLock<Mutex<HashMap<String, Crs>>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<Zone> for Crs {
    fn from(zone: Zone) -> Self {
        Self::built_in(zone.epsg(), format!("WGS 84 / UTM zone {zone}"), zone.bounds())
    }
}

impl FromStr for Crs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

/// The EPSG code where there is one, else the name.
impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.code() {
            Some(code) => write!(f, "EPSG:{code}"),
            None => f.write_str(self.name()),
        }
    }
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        self.definition() == other.definition()
    }
}

impl Eq for Crs {}

impl Hash for Crs {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.definition().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_read_as_people_type_them() {
        for text in ["EPSG:2927", "epsg:2927", " 2927\n", "EPSG: 2927", "urn:ogc:def:crs:EPSG::2927"] {
            let crs = Crs::parse(text).unwrap();
            assert_eq!(crs.code(), Some(2927), "{text}");
            assert!((crs.metres_per_unit() - 1200.0 / 3937.0).abs() < 1e-12);
        }
    }

    #[test]
    fn names_and_systems_not_tied_to_the_earth_are_refused() {
        for text in ["", "utm", "NAD83 Utah", "EPSG:1", "EPSG:5703", "EPSG:4978", r#"LOCAL_CS["site",UNIT["metre",1]]"#]
        {
            assert!(Crs::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_system_that_names_a_grid_is_read_without_it() {
        for text in [
            "+proj=utm +zone=12 +ellps=clrk66 +nadgrids=absent.gsb",
            "+proj=utm +zone=12 +datum=WGS84 +geoidgrids=absent.gtx",
            "+init=nad27:4302",
            r#"GEOGCS["Old",DATUM["Old",SPHEROID["Clarke",6378206.4,294.98],EXTENSION["PROJ4_GRIDS","absent.gsb"]],
                PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#,
        ] {
            let crs = Crs::parse(text).unwrap();
            assert!(crs.geographic().unwrap().is_geographic(), "{text}");
        }
    }

    #[test]
    fn axis_order_follows_the_epsg_registry() {
        for (code, north_first) in
            [(4326, true), (4269, true), (2193, true), (26910, false), (3031, false), (32661, true)]
        {
            assert_eq!(Crs::epsg(code).unwrap().is_north_first(), north_first, "{code}");
        }
    }

    #[test]
    fn a_compound_system_gives_its_vertical_unit() {
        let crs = Crs::parse("EPSG:26910+6360").unwrap();
        assert_eq!(crs.code(), Some(26910));
        assert!((crs.vertical_unit_m().unwrap() - 1200.0 / 3937.0).abs() < 1e-12);
    }
}
