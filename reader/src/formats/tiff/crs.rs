//! The coordinate system that a GeoTIFF's keys describe.
//!
//! The most exact description wins: an EPSG code, then Esri's well-known text in a citation, then a system put together
//! from its datum, projection and unit, and last one that a citation names. Keys that contradict a code make it unusable.

use std::sync::LazyLock;

use terra_grid::{Crs, Memo, Projection, state_plane, unit_factor};
use terra_raster::geotiff::{key, method, model_type};

use super::crs_citations::Citations;
use super::geokeys::GeoKeys;
use super::{crs_agreement, crs_datum, projection};
use crate::{Error, Result};

/// As a fraction. Writers round a foot's size to seven digits, and the two kinds differ by four times this.
const SAME_LENGTH_TOLERANCE: f64 = 5e-7;
/// As a fraction, above that between any two kinds of foot.
const SIMILAR_LENGTH_TOLERANCE: f64 = 1e-4;
/// Real keys take a few kilobytes, even with well-known text among them.
const MAX_REMEMBERED_BYTES: usize = 16 << 10;

/// `None` if the keys name no system.
pub fn horizontal(keys: &GeoKeys) -> Result<Option<Crs>> {
    static READ: LazyLock<Memo<GeoKeys, Result<Option<Crs>>>> = LazyLock::new(Memo::default);
    if keys.size_bytes() <= MAX_REMEMBERED_BYTES { READ.get(keys, || read(keys)) } else { read(keys) }
}

fn read(keys: &GeoKeys) -> Result<Option<Crs>> {
    let citations = Citations::of(keys);
    let from_wkt = || citations.esri_wkt().and_then(|wkt| Crs::parse(wkt).ok());
    if keys.has_code(key::MODEL_TYPE, model_type::GEOGRAPHIC) {
        if let Some(Ok(crs)) = crs_datum::by_code(keys) {
            crs_agreement::check_datum(&crs, keys)?;
            return Ok(Some(crs));
        }
        return from_wkt().filter(Crs::is_geographic).map_or_else(|| crs_datum::geographic(keys), |crs| Ok(Some(crs)));
    }

    let by_code = keys.code(key::PROJECTED_CRS).map(Crs::epsg);
    if let Some(Ok(crs)) = by_code {
        return registered(crs, keys).map(Some);
    }
    if let Some(crs) = from_wkt() {
        return Ok(Some(crs));
    }
    if keys.has_code(key::PROJECTION_METHOD, method::MERCATOR) && citations.names_web_mercator() {
        return Ok(Some(Crs::web_mercator()));
    }
    if let Some(crs) = user_defined(keys)? {
        return Ok(Some(crs));
    }
    if let Some(crs) = cited(keys)? {
        return Ok(Some(crs));
    }

    // There is no projection. What remains is to say why, unless the system needs none.
    if let Some(Err(unknown_code)) = by_code {
        return Err(unknown_code.into());
    }
    if let Some(wkt) = citations.esri_wkt() {
        return Ok(Some(Crs::parse(wkt)?));
    }
    let has_datum = crs_datum::by_code(keys).is_some() || crs_datum::semi_axes_m(keys).is_some();
    if has_datum && !keys.is_given(key::MODEL_TYPE) && !keys.is_given(key::PROJECTED_CRS) {
        return crs_datum::geographic(keys);
    }
    // This is how GDAL writes a local grid.
    let is_local = !has_datum && keys.code(key::MODEL_TYPE).is_none() && keys.is_given(key::LINEAR_UNIT);
    match citations.title() {
        Some(name) if is_local => Err(terra_grid::Error::local_grid(name).into()),
        _ => Ok(None),
    }
}

/// A system that the keys give by its code or name.
fn registered(crs: Crs, keys: &GeoKeys) -> Result<Crs> {
    let crs = in_stated_unit(crs, keys)?;
    crs_agreement::check_datum(&crs, keys)?;
    crs_agreement::check_projection(&crs, keys)?;
    Ok(crs)
}

/// ERDAS gives the code of the international foot for both kinds, and says which it means in a citation.
fn linear_unit_m(keys: &GeoKeys) -> Option<f64> {
    match (keyed_unit_m(keys), Citations::of(keys).unit_m()) {
        (Some(keyed_m), Some(cited_m)) if are_within(SIMILAR_LENGTH_TOLERANCE, keyed_m, cited_m) => Some(cited_m),
        (keyed_m, cited_m) => keyed_m.or(cited_m),
    }
}

fn keyed_unit_m(keys: &GeoKeys) -> Option<f64> {
    let by_code = keys.code(key::LINEAR_UNIT).and_then(unit_factor);
    by_code.or(keys.number(key::LINEAR_UNIT_SIZE)).filter(|metres| *metres > 0.0)
}

fn are_within(fraction: f64, one: f64, other: f64) -> bool {
    (one / other - 1.0).abs() <= fraction
}

/// Files from before State Plane had codes in feet give the code for metres, and the unit beside it.
fn in_stated_unit(crs: Crs, keys: &GeoKeys) -> Result<Crs> {
    let Some(unit_m) = linear_unit_m(keys).filter(|_| !crs.is_geographic()) else { return Ok(crs) };
    let own_m = crs.metres_per_unit();
    let is_own = |metres: f64| are_within(SAME_LENGTH_TOLERANCE, metres, own_m);
    if is_own(unit_m) || keyed_unit_m(keys).is_some_and(is_own) {
        return Ok(crs);
    }
    // Either may be the slip, and in State Plane the difference is metres.
    if are_within(SIMILAR_LENGTH_TOLERANCE, unit_m, own_m) {
        let cause = format!("its GeoTIFF keys give {crs}, but another kind of foot than that has");
        return Err(Error::unusable_crs(cause));
    }
    Ok(crs.with_unit(unit_m)?)
}

/// `None` unless the keys give a projection.
fn user_defined(keys: &GeoKeys) -> Result<Option<Crs>> {
    let unit_m = linear_unit_m(keys).unwrap_or(1.0);
    let by_code = keys.code(key::PROJECTION).map(Projection::Epsg);
    let projection = match (by_code, keys.code(key::PROJECTION_METHOD)) {
        (Some(projection), None) => projection,
        (Some(projection), Some(_)) if projection.is_known() => projection,
        (_, Some(method)) => {
            crs_datum::require_degrees(keys)?;
            Projection::Parameters(projection::proj_string(method, keys, unit_m)?)
        }
        (None, None) => return Ok(None),
    };
    let name = Citations::of(keys).title().unwrap_or("a user-defined projection");
    Ok(Some(Crs::projected(name, &base(keys)?, &projection, unit_m)?))
}

/// The projected system that a citation names, or whose zone it gives.
fn cited(keys: &GeoKeys) -> Result<Option<Crs>> {
    let citations = Citations::of(keys);
    if let Some(crs) = citations.projected_system() {
        return registered(crs, keys).map(Some);
    }
    let unit_m = linear_unit_m(keys);
    if let Some(fips) = citations.state_plane_zone() {
        let unit_m =
            unit_m.ok_or_else(|| Error::unusable_crs("its GeoTIFF keys give a State Plane zone, but no unit"))?;
        return Ok(Some(state_plane::zone(fips, &base(keys)?, unit_m)?));
    }
    let Some(zone) = citations.utm_zone() else { return Ok(None) };
    Ok(Some(Crs::utm(&base(keys)?, zone, unit_m.unwrap_or(1.0))?))
}

fn base(keys: &GeoKeys) -> Result<Crs> {
    crs_datum::geographic(keys)?.ok_or_else(|| Error::unusable_crs("its GeoTIFF keys name no datum"))
}
