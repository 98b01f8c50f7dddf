//! A GeoTIFF's position and coordinate system.

use std::collections::HashMap;

use terra_grid::{Crs, Projection, ellipsoid_axes_m, unit_factor};

use super::directory::Directory;
use super::projection;
use crate::Fault;
use crate::affine::Affine;
use crate::format::Metadata;

const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const MATRIX: u16 = 34264;
const KEY_DIRECTORY: u16 = 34735;
const KEY_NUMBERS: u16 = 34736;
const KEY_TEXT: u16 = 34737;

mod key {
    pub const MODEL: u16 = 1024;
    pub const RASTER_TYPE: u16 = 1025;
    pub const CITATION: u16 = 1026;
    pub const GEOGRAPHIC: u16 = 2048;
    pub const DATUM: u16 = 2050;
    pub const MERIDIAN: u16 = 2051;
    pub const ANGULAR_UNIT: u16 = 2054;
    pub const ANGULAR_UNIT_SIZE: u16 = 2055;
    pub const ELLIPSOID: u16 = 2056;
    pub const MAJOR_AXIS: u16 = 2057;
    pub const MINOR_AXIS: u16 = 2058;
    pub const INVERSE_FLATTENING: u16 = 2059;
    pub const MERIDIAN_LONGITUDE: u16 = 2061;
    pub const TO_WGS84: u16 = 2062;
    pub const PROJECTED: u16 = 3072;
    pub const PROJECTED_CITATION: u16 = 3073;
    pub const PROJECTION: u16 = 3074;
    pub const METHOD: u16 = 3075;
    pub const UNIT: u16 = 3076;
    pub const UNIT_SIZE: u16 = 3077;
    pub const VERTICAL: u16 = 4096;
    pub const VERTICAL_UNIT: u16 = 4099;
}

const GEOGRAPHIC_MODEL: u32 = 2;
const PIXEL_IS_POINT: u32 = 2;
const USER_DEFINED: u32 = 32767;
const MERCATOR: u32 = 7;
/// Before Web Mercator had a code, it was written as plain Mercator, which is up to 20 km away, under these names.
const WEB_MERCATOR_NAMES: [&str; 5] = ["pseudo", "popular vis", "google", "web mercator", "web_mercator"];

#[derive(Default)]
pub struct Keys {
    codes: HashMap<u16, u32>,
    numbers: HashMap<u16, Vec<f64>>,
    texts: HashMap<u16, String>,
}

pub fn read(directory: &Directory) -> Result<Metadata, Fault> {
    let keys = Keys::read(directory)?;
    let ties = directory.floats(TIE_POINTS)?;
    let affine = match (&directory.floats(PIXEL_SCALE)?[..], &ties[..], &directory.floats(MATRIX)?[..]) {
        // As GDAL does, take a negative height for the common slip that it is: south-up files use the matrix.
        (&[width, height, ..], &[column, row, _, x, y, ..], _) if width != 0.0 && height != 0.0 => {
            Some(Affine([x, width, 0.0, y, 0.0, -height.abs()]).shifted(-column, -row))
        }
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => Some(Affine([x, a, b, y, d, e])),
        _ => None,
    };
    let shift = if keys.code(key::RASTER_TYPE) == Some(PIXEL_IS_POINT) { -0.5 } else { 0.0 };
    let vertical_system = || Crs::parse(&format!("EPSG:4326+{}", keys.code(key::VERTICAL)?)).ok()?.vertical_unit_m();
    Ok(Metadata {
        has_control_points: affine.is_none() && ties.len() > 6,
        affine: affine.map(|affine| affine.shifted(shift, shift)),
        crs: keys.crs().transpose(),
        vertical_unit_m: keys.code(key::VERTICAL_UNIT).and_then(unit_factor).or_else(vertical_system),
        ..Metadata::default()
    })
}

impl Keys {
    fn read(directory: &Directory) -> Result<Self, Fault> {
        let (numbers, text) = (directory.floats(KEY_NUMBERS)?, directory.bytes(KEY_TEXT)?);
        let mut keys = Self::default();
        for &[key, place, count, value] in directory.integers(KEY_DIRECTORY)?.as_chunks().0.iter().skip(1).take(256) {
            let (key, start) = (key as u16, value as usize);
            let end = start.saturating_add(count as usize);
            match place as u16 {
                0 => _ = keys.codes.insert(key, value as u32),
                KEY_NUMBERS => _ = keys.numbers.insert(key, numbers.get(start..end).unwrap_or_default().to_vec()),
                KEY_TEXT => {
                    let words = String::from_utf8_lossy(text.get(start..end.min(text.len())).unwrap_or_default());
                    keys.texts.insert(key, words.trim_end_matches(['|', '\0']).to_owned());
                }
                _ => {}
            }
        }
        Ok(keys)
    }

    /// A key's code, unless it is undefined or user-defined.
    fn code(&self, key: u16) -> Option<u32> {
        self.codes.get(&key).copied().filter(|code| ![0, USER_DEFINED].contains(code))
    }

    pub fn number(&self, key: u16) -> Option<f64> {
        self.numbers.get(&key)?.first().copied()
    }

    fn crs(&self) -> Result<Option<Crs>, Fault> {
        let unit_m =
            self.code(key::UNIT).and_then(unit_factor).or(self.number(key::UNIT_SIZE)).filter(|unit| *unit > 0.0);
        if self.code(key::MODEL) == Some(GEOGRAPHIC_MODEL) {
            return self.geographic();
        }
        let citations = || [key::PROJECTED_CITATION, key::CITATION].into_iter().filter_map(|key| self.texts.get(&key));
        let esri = citations().find_map(|text| Some(text.split_once("ESRI PE String = ")?.1));
        match (self.code(key::PROJECTED).map(Crs::epsg), esri) {
            // Files from before State Plane had codes in feet give the code for metres, and the unit beside it.
            (Some(Ok(crs)), _) => match unit_m.filter(|unit| (unit / crs.metres_per_unit() - 1.0).abs() > 1e-9) {
                Some(unit_m) if !crs.is_geographic() => return Ok(Some(crs.with_unit(unit_m)?)),
                _ => return Ok(Some(crs)),
            },
            (_, Some(wkt)) => return Ok(Some(Crs::parse(wkt)?)),
            (Some(Err(unknown)), _) if self.code(key::METHOD).is_none() => return Err(unknown.into()),
            _ => {}
        }
        let is_web = |text: &String| WEB_MERCATOR_NAMES.iter().any(|name| text.to_lowercase().contains(name));
        if self.code(key::METHOD) == Some(MERCATOR) && citations().any(is_web) {
            return Ok(Some(Crs::web_mercator()));
        }
        let unit_m = unit_m.unwrap_or(1.0);
        let projection = match (self.code(key::PROJECTION), self.code(key::METHOD)) {
            (Some(code), _) => Projection::Epsg(code),
            (None, Some(method)) => {
                self.require_degrees()?;
                Projection::Parameters(projection::parameters(method, self, unit_m)?)
            }
            (None, None) if self.codes.contains_key(&key::MODEL) || self.codes.contains_key(&key::PROJECTED) => {
                return Ok(None);
            }
            (None, None) => return self.geographic(),
        };
        let base = self.geographic()?.ok_or_else(|| Fault::UnusableCrs("its GeoTIFF keys name no datum".to_owned()))?;
        let name = citations().next().and_then(|text| text.lines().next()).unwrap_or("a user-defined projection");
        Ok(Some(Crs::projected(name, &base, &projection, unit_m)?))
    }

    /// Writers disagree on whether another angular unit applies to user-defined parameters, so none is guessed.
    fn require_degrees(&self) -> Result<(), Fault> {
        match self.code(key::ANGULAR_UNIT).and_then(unit_factor).or(self.number(key::ANGULAR_UNIT_SIZE)) {
            Some(radians) if (radians.to_degrees() - 1.0).abs() > 1e-6 => {
                Err(Fault::UnusableCrs("its user-defined GeoTIFF keys are not in degrees".to_owned()))
            }
            _ => Ok(()),
        }
    }

    fn geographic(&self) -> Result<Option<Crs>, Fault> {
        // EPSG numbers each classic datum 2000 above its geographic system.
        let is_greenwich = self.code(key::MERIDIAN).is_none_or(|code| code == 8901);
        let on_datum = self.code(key::DATUM).filter(|datum| (6001..7000).contains(datum) && is_greenwich);
        if let Some(code) = self.code(key::GEOGRAPHIC).or(on_datum.map(|datum| datum - 2000)) {
            return Ok(Some(Crs::epsg(code)?));
        }
        self.require_degrees()?;
        if let Some(datum) = self.code(key::DATUM).filter(|_| is_greenwich) {
            return Ok(Some(Crs::on_datum(datum)?));
        }
        let own_axes = self.number(key::MAJOR_AXIS).map(|major| {
            let flattened = self
                .number(key::INVERSE_FLATTENING)
                .filter(|inverse| *inverse != 0.0)
                .map(|inverse| major - major / inverse);
            [major, flattened.or(self.number(key::MINOR_AXIS)).unwrap_or(major)]
        });
        let Some([major, minor]) = own_axes.or_else(|| ellipsoid_axes_m(self.code(key::ELLIPSOID)?)) else {
            return Ok(None);
        };
        let mut definition = format!("+proj=longlat +a={major} +b={minor}");
        match self.number(key::MERIDIAN_LONGITUDE) {
            Some(degrees) if degrees != 0.0 => definition += &format!(" +pm={degrees}"),
            None if !is_greenwich => return Err(Fault::UnusableCrs("its prime meridian has no longitude".to_owned())),
            _ => {}
        }
        if let Some(shift) = self.numbers.get(&key::TO_WGS84).filter(|shift| matches!(shift.len(), 3 | 7)) {
            definition += &format!(" +towgs84={}", shift.iter().map(f64::to_string).collect::<Vec<_>>().join(","));
        }
        Ok(Some(Crs::parse(&definition)?))
    }
}
