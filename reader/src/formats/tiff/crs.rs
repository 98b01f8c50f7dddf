//! The coordinate system that a GeoTIFF's keys describe.
//!
//! The most exact description wins: an EPSG code, then Esri's well-known text in a citation, then a system put together
//! from its datum, projection and unit.

use std::ops::Range;

use terra_grid::{Crs, Projection, ellipsoid_axes_m, unit_factor};
use terra_raster::geotiff::{ESRI_WKT_PREFIX, key, method, model_type};

use super::geokeys::GeoKeys;
use super::projection;
use crate::{Error, Result};

/// Before Web Mercator had a code, it was written as plain Mercator, which is up to 20 km away, under these names.
const WEB_MERCATOR_NAMES: [&str; 5] = ["pseudo", "popular vis", "google", "web mercator", "web_mercator"];
/// EPSG's code for the prime meridian of Greenwich.
const GREENWICH: u32 = 8901;
/// EPSG numbers each of these datums a fixed step above its geographic system.
const CLASSIC_DATUMS: Range<u32> = 6001..7000;
const CLASSIC_DATUM_STEP: u32 = 2000;
/// As a fraction. The two kinds of foot differ by two thousand times this.
const SAME_LENGTH_TOLERANCE: f64 = 1e-9;
/// As a fraction. Writers round the size of a degree in radians.
const SAME_ANGLE_TOLERANCE: f64 = 1e-6;

/// `None` if the keys name no system.
pub fn horizontal(keys: &GeoKeys) -> Result<Option<Crs>> {
    if keys.has_code(key::MODEL_TYPE, model_type::GEOGRAPHIC) {
        return geographic(keys);
    }
    let by_code = keys.code(key::PROJECTED_CRS).map(Crs::epsg);
    if let Some(Ok(crs)) = by_code {
        return in_stated_unit(crs, keys).map(Some);
    }
    if let Some((_, wkt)) = citations(keys).find_map(|text| text.split_once(ESRI_WKT_PREFIX)) {
        return Ok(Some(Crs::parse(wkt)?));
    }
    if let Some(Err(unknown_code)) = by_code
        && keys.code(key::PROJECTION_METHOD).is_none()
    {
        return Err(unknown_code.into());
    }
    if keys.has_code(key::PROJECTION_METHOD, method::MERCATOR) && citations(keys).any(names_web_mercator) {
        return Ok(Some(Crs::web_mercator()));
    }
    user_defined_projected(keys)
}

fn citations(keys: &GeoKeys) -> impl Iterator<Item = &str> {
    [key::PROJECTED_CITATION, key::CITATION].into_iter().filter_map(|key| keys.text(key))
}

fn names_web_mercator(citation: &str) -> bool {
    let citation = citation.to_lowercase();
    WEB_MERCATOR_NAMES.iter().any(|name| citation.contains(name))
}

fn linear_unit_m(keys: &GeoKeys) -> Option<f64> {
    let by_code = keys.code(key::LINEAR_UNIT).and_then(unit_factor);
    by_code.or(keys.number(key::LINEAR_UNIT_SIZE)).filter(|metres| *metres > 0.0)
}

/// Files from before State Plane had codes in feet give the code for metres, and the unit beside it.
fn in_stated_unit(crs: Crs, keys: &GeoKeys) -> Result<Crs> {
    if let Some(unit_m) = linear_unit_m(keys)
        && (unit_m / crs.metres_per_unit() - 1.0).abs() > SAME_LENGTH_TOLERANCE
        && !crs.is_geographic()
    {
        return Ok(crs.with_unit(unit_m)?);
    }
    Ok(crs)
}

fn user_defined_projected(keys: &GeoKeys) -> Result<Option<Crs>> {
    let unit_m = linear_unit_m(keys).unwrap_or(1.0);
    let projection = if let Some(code) = keys.code(key::PROJECTION) {
        Projection::Epsg(code)
    } else if let Some(method) = keys.code(key::PROJECTION_METHOD) {
        require_degrees(keys)?;
        Projection::Parameters(projection::proj_string(method, keys, unit_m)?)
    } else if keys.is_given(key::MODEL_TYPE) || keys.is_given(key::PROJECTED_CRS) {
        // It is projected but does not say how, so its datum alone would misplace it.
        return Ok(None);
    } else {
        return geographic(keys);
    };
    let base = geographic(keys)?.ok_or_else(|| unusable("its GeoTIFF keys name no datum"))?;
    let name = citations(keys).next().and_then(|text| text.lines().next()).unwrap_or("a user-defined projection");
    Ok(Some(Crs::projected(name, &base, &projection, unit_m)?))
}

fn geographic(keys: &GeoKeys) -> Result<Option<Crs>> {
    if let Some(code) = keys.code(key::GEOGRAPHIC_CRS) {
        return Ok(Some(Crs::epsg(code)?));
    }
    if is_from_greenwich(keys)
        && let Some(datum) = keys.code(key::DATUM)
    {
        if CLASSIC_DATUMS.contains(&datum) {
            return Ok(Some(Crs::epsg(datum - CLASSIC_DATUM_STEP)?));
        }
        require_degrees(keys)?;
        return Ok(Some(Crs::on_datum(datum)?));
    }
    require_degrees(keys)?;
    on_bare_ellipsoid(keys)
}

fn on_bare_ellipsoid(keys: &GeoKeys) -> Result<Option<Crs>> {
    let Some([major, minor]) = semi_axes_m(keys) else { return Ok(None) };
    let mut definition = format!("+proj=longlat +a={major} +b={minor}");
    match keys.number(key::PRIME_MERIDIAN_LONGITUDE) {
        Some(degrees) if degrees != 0.0 => definition += &format!(" +pm={degrees}"),
        None if !is_from_greenwich(keys) => return Err(unusable("its prime meridian has no longitude")),
        _ => {}
    }
    // A shift is three translations, perhaps with three rotations and a scale.
    let shift = keys.numbers(key::TO_WGS84);
    if matches!(shift.len(), 3 | 7) {
        let terms: Vec<String> = shift.iter().map(f64::to_string).collect();
        definition += &format!(" +towgs84={}", terms.join(","));
    }
    Ok(Some(Crs::parse(&definition)?))
}

/// The major, then the minor.
fn semi_axes_m(keys: &GeoKeys) -> Option<[f64; 2]> {
    let Some(major) = keys.number(key::SEMI_MAJOR_AXIS) else {
        return ellipsoid_axes_m(keys.code(key::ELLIPSOID)?);
    };
    let minor = match keys.number(key::INVERSE_FLATTENING) {
        Some(inverse_flattening) if inverse_flattening != 0.0 => major - major / inverse_flattening,
        _ => keys.number(key::SEMI_MINOR_AXIS).unwrap_or(major),
    };
    Some([major, minor])
}

fn is_from_greenwich(keys: &GeoKeys) -> bool {
    keys.code(key::PRIME_MERIDIAN).is_none_or(|code| code == GREENWICH)
}

/// Writers disagree on whether another angular unit applies to user-defined parameters, so none is guessed.
fn require_degrees(keys: &GeoKeys) -> Result<()> {
    let unit_radians = keys.code(key::ANGULAR_UNIT).and_then(unit_factor).or(keys.number(key::ANGULAR_UNIT_SIZE));
    if unit_radians.is_some_and(|radians| (radians.to_degrees() - 1.0).abs() > SAME_ANGLE_TOLERANCE) {
        return Err(unusable("its user-defined GeoTIFF keys are not in degrees"));
    }
    Ok(())
}

fn unusable(cause: &str) -> Error {
    Error::UnusableGeoKeys(cause.to_owned())
}
