//! Coordinate systems.

use std::f64::consts::{PI, TAU};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{fmt, str::FromStr};

use crate::crs_properties::CrsProperties;
use crate::crs_text::{self, CrsText};
use crate::datum::Datum;
use crate::geodesy::EQUATORIAL_RADIUS_M;
use crate::proj::{Object, ObjectType, database};
use crate::{Bounds, DatumGrids, Error, Extent, Hemisphere, Memo, Zone};

const WGS84: u32 = 4326;
const WEB_MERCATOR: u32 = 3857;
/// The code that web maps used before EPSG gave one.
const UNOFFICIAL_WEB_MERCATOR: u32 = 900_913;
/// As the EPSG registry gives it.
const WEB_MERCATOR_AREA_OF_USE: Extent = Extent { min_x: -180.0, min_y: -85.06, max_x: 180.0, max_y: 85.06 };
/// Esri's own codes start here. People give them as EPSG's, which has none so high in use.
const FIRST_ESRI_CODE: u32 = 100_000;
/// The longest well-known text of a registered system is under 10 KB.
const MAX_DEFINITION_BYTES: usize = 64 << 10;
pub(crate) const UNRECOGNISED: &str = "PROJ does not recognise it";

/// A geographic or projected coordinate system that PROJ knows. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Crs {
    properties: Arc<CrsProperties>,
    /// For transforms that are given none of their own. They play no part in which system it is.
    grids: DatumGrids,
}

impl Crs {
    fn new(properties: CrsProperties) -> Self {
        Self { properties: Arc::new(properties), grids: DatumGrids::default() }
    }

    /// The same system, reached through these grids. A view of scenes that were loaded with grids needs them too.
    pub fn using(self, grids: &DatumGrids) -> Self {
        Self { grids: grids.clone(), ..self }
    }

    pub(crate) fn grids(&self) -> &DatumGrids {
        &self.grids
    }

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
        Self::new(CrsProperties {
            definition: format!("EPSG:{code}"),
            code: Some(code),
            name,
            is_geographic,
            is_north_first: is_geographic,
            unit_factor: if is_geographic { PI / 180.0 } else { 1.0 },
            vertical_unit_m: None,
            has_depth_axis: false,
            area_of_use: Some(area),
            datum: Datum::wgs84(),
            likely_area: OnceLock::new(),
        })
    }

    pub fn epsg(code: u32) -> Result<Self, Error> {
        if let Some(zone) = Zone::from_epsg(code) {
            return Ok(zone.into());
        }
        match code {
            WGS84 => Ok(Self::wgs84()),
            WEB_MERCATOR | UNOFFICIAL_WEB_MERCATOR => Ok(Self::web_mercator()),
            _ => Self::look_up(format!("EPSG:{code}")).or_else(|error| match code {
                FIRST_ESRI_CODE.. => Self::look_up(format!("ESRI:{code}")).or(Err(error)),
                _ => Err(error),
            }),
        }
    }

    /// Reads a code (`EPSG:26910`, `26910`, `ESRI:102100`, a URN), well-known text, PROJJSON, a PROJ string, or the
    /// whole of a registered name. Part of a name is refused, because PROJ would guess at the nearest one.
    pub fn parse(text: &str) -> Result<Self, Error> {
        match crs_text::classify(text) {
            CrsText::Code(code) => Self::epsg(code),
            CrsText::Definition(definition) => Self::look_up(definition),
            CrsText::Name(name) => Self::named(name)
                .ok_or_else(|| Error::unknown_crs(name, "give a code, as in EPSG:26910, or well-known text")),
        }
    }

    fn look_up(definition: String) -> Result<Self, Error> {
        static LOOKED_UP: LazyLock<Memo<String, Result<Crs, Error>>> = LazyLock::new(Memo::default);
        if definition.len() > MAX_DEFINITION_BYTES {
            return Err(Error::unknown_crs(&definition, "past a limit: a definition may hold 64 KiB"));
        }
        LOOKED_UP.get(&definition, || Self::from_definition(&definition))
    }

    fn from_definition(definition: &str) -> Result<Self, Error> {
        let Some(object) = Object::parse(definition) else {
            return Err(match definition.strip_prefix("EPSG:").and_then(|code| code.parse().ok()) {
                Some(code) => Error::UnknownCode { code, version: database::epsg_version() },
                None => Error::unknown_crs(definition, UNRECOGNISED),
            });
        };
        if let Some(grid) = object.bare_horizontal()
            && grid.object_type() == ObjectType::EngineeringCrs
        {
            // A program that cannot look a code up writes the system as a local grid, under its proper name.
            return Self::projected_named(&grid.name()).ok_or_else(|| Error::local_grid(&grid.name()));
        }
        let properties = || {
            CrsProperties::of(&object, definition).ok_or_else(|| {
                Error::unknown_crs(definition, "it is neither geographic nor projected, so it is not tied to the Earth")
            })
        };
        let crs = Self::new(properties()?);
        if crs.has_stale_code() { Ok(Self::new(CrsProperties { code: None, ..properties()? })) } else { Ok(crs) }
    }

    /// People edit the parameters in well-known text, and leave its code as it was.
    fn has_stale_code(&self) -> bool {
        /// As a fraction. Writers round a foot's size to seven digits.
        const SAME_UNIT_TOLERANCE: f64 = 5e-7;
        if self.is_geographic() || !self.definition().contains('"') {
            return false;
        }
        let Some(Ok(registered)) = self.code().map(Self::epsg) else { return false };
        let has_other_unit = (self.metres_per_unit() / registered.metres_per_unit() - 1.0).abs() > SAME_UNIT_TOLERANCE;
        has_other_unit || registered.projects_like(self) == Some(false)
    }

    /// Text from which [`Crs::parse`] gives this system again.
    pub fn definition(&self) -> &str {
        &self.properties.definition
    }

    pub fn code(&self) -> Option<u32> {
        self.properties.code
    }

    pub fn zone(&self) -> Option<Zone> {
        Zone::from_epsg(self.code()?)
    }

    pub fn name(&self) -> &str {
        &self.properties.name
    }

    /// Well-known text on one line: version 1, or version 2 for a system that version 1 cannot express.
    pub fn wkt(&self) -> Result<String, Error> {
        self.horizontal(&DatumGrids::default())?.wkt().ok_or_else(|| self.lacks("it has no well-known text"))
    }

    /// The system as a PROJ string, which has no area of use and may have no datum.
    pub fn proj_string(&self) -> Option<String> {
        let text = self.horizontal(&DatumGrids::default()).ok()?.bare_horizontal()?.pipeline()?;
        Some(text.replace(" +no_defs", "").replace(" +type=crs", ""))
    }

    /// Whether it was given as a PROJ string.
    pub fn is_proj_string(&self) -> bool {
        self.definition().starts_with('+')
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
        self.properties.is_geographic
    }

    /// Whether the system's own convention puts northing or latitude first, as WMS 1.3.0 and WMTS then must.
    pub fn is_north_first(&self) -> bool {
        self.properties.is_north_first
    }

    /// Metres in one unit; for a geographic system, at the equator.
    pub fn metres_per_unit(&self) -> f64 {
        self.properties.unit_factor * if self.is_geographic() { EQUATORIAL_RADIUS_M } else { 1.0 }
    }

    /// Metres in one unit of height, where the system has a vertical part.
    pub fn vertical_unit_m(&self) -> Option<f64> {
        self.properties.vertical_unit_m
    }

    /// Whether it has a vertical part that counts downwards.
    pub fn has_depth_axis(&self) -> bool {
        self.properties.has_depth_axis
    }

    /// How far east the same meridian comes round again, for the systems whose pictures may run past 180°.
    pub fn full_turn(&self) -> Option<f64> {
        if !self.is_geographic() && self.code() != Some(WEB_MERCATOR) {
            return None;
        }
        Some(TAU * EQUATORIAL_RADIUS_M / self.metres_per_unit())
    }

    pub fn area_of_use(&self) -> Option<Bounds> {
        self.properties.area_of_use
    }

    /// The area of use or, if the definition gives none, what can be told of it.
    pub(crate) fn likely_area(&self) -> Option<Bounds> {
        *self.properties.likely_area.get_or_init(|| crate::area_of_use::likely(self))
    }

    pub fn datum(&self) -> &Datum {
        &self.properties.datum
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
