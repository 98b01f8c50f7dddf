//! The datum that a GeoTIFF's keys describe: by a code, by a name in a citation, or as just an ellipsoid.

use terra_grid::{Crs, ellipsoid_axes_m, unit_factor};
use terra_raster::geotiff::key;

use super::crs_citations::Citations;
use super::geokeys::GeoKeys;
use crate::{Error, Result};

/// EPSG's code for the prime meridian of Greenwich.
const GREENWICH: u32 = 8901;
/// As a fraction. Writers round the size of a degree in radians.
const SAME_ANGLE_TOLERANCE: f64 = 1e-6;

/// Longitude and latitude on the datum. `None` if the keys say nothing of one.
pub fn geographic(keys: &GeoKeys) -> Result<Option<Crs>> {
    match by_code(keys) {
        Some(Ok(crs)) => Ok(Some(crs)),
        // A code may be newer than the registry, and the other keys may spell it out.
        Some(Err(unknown_code)) => Ok(Some(without_code(keys)?.ok_or(unknown_code)?)),
        None => without_code(keys),
    }
}

pub fn by_code(keys: &GeoKeys) -> Option<Result<Crs, terra_grid::Error>> {
    if let Some(code) = keys.code(key::GEOGRAPHIC_CRS) {
        return Some(Crs::epsg(code));
    }
    keys.code(key::DATUM).filter(|_| is_from_greenwich(keys)).map(Crs::on_datum)
}

fn without_code(keys: &GeoKeys) -> Result<Option<Crs>> {
    require_degrees(keys)?;
    let Some(named) = named(keys) else { return on_bare_ellipsoid(keys) };
    if let Some([major, _]) = semi_axes_m(keys)
        && !named.datum().has_semi_major_axis(major)
    {
        // County grids enlarge their datum's ellipsoid, and keep its longitudes and latitudes.
        if let Some(enlarged) = on_bare_ellipsoid(keys)?
            && enlarged.datum().is_on_modern_ellipsoid()
            && named.datum().is_on_modern_ellipsoid()
        {
            return Ok(Some(enlarged.with_datum_name(named.datum().name())?));
        }
        let cause = format!("its GeoTIFF keys name the datum {}, but give another ellipsoid", named.name());
        return Err(Error::unusable_crs(cause));
    }
    // A file's own shift for a classical datum was chosen for its area, so it is better than the name.
    let has_own_shift = keys.numbers(key::TO_WGS84).iter().any(|term| *term != 0.0);
    if has_own_shift && !named.datum().is_on_modern_ellipsoid() && semi_axes_m(keys).is_some() {
        return on_bare_ellipsoid(keys);
    }
    Ok(Some(named))
}

/// Names are not followed to or from another prime meridian, since the projection's longitudes depend on it.
fn named(keys: &GeoKeys) -> Option<Crs> {
    let has_other_meridian = keys.number(key::PRIME_MERIDIAN_LONGITUDE).is_some_and(|degrees| degrees != 0.0);
    if has_other_meridian || !is_from_greenwich(keys) {
        return None;
    }
    Citations::of(keys).datum().filter(|crs| crs.datum().is_specified() && crs.is_from_greenwich())
}

fn on_bare_ellipsoid(keys: &GeoKeys) -> Result<Option<Crs>> {
    let Some([major, minor]) = semi_axes_m(keys) else { return Ok(None) };
    let mut definition = format!("+proj=longlat +a={major} +b={minor}");
    match keys.number(key::PRIME_MERIDIAN_LONGITUDE) {
        Some(degrees) if degrees != 0.0 => definition += &format!(" +pm={degrees}"),
        None if !is_from_greenwich(keys) => return Err(Error::unusable_crs("its prime meridian has no longitude")),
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
pub fn semi_axes_m(keys: &GeoKeys) -> Option<[f64; 2]> {
    let Some(major) = keys.number(key::SEMI_MAJOR_AXIS).filter(|metres| *metres > 0.0) else {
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
pub fn require_degrees(keys: &GeoKeys) -> Result<()> {
    let unit_radians = keys.code(key::ANGULAR_UNIT).and_then(unit_factor).or(keys.number(key::ANGULAR_UNIT_SIZE));
    if unit_radians.is_some_and(|radians| (radians.to_degrees() - 1.0).abs() > SAME_ANGLE_TOLERANCE) {
        return Err(Error::unusable_crs("its user-defined GeoTIFF keys are not in degrees"));
    }
    Ok(())
}
