//! Holds a GeoTIFF's code against the keys that spell the system out beside it.
//!
//! GDAL lets those keys override the code, and most other programs read only the code. Nothing says which the writer
//! meant, so a file is usable only if both put it in the same place.

use terra_grid::geodesy::distance_and_bearing;
use terra_grid::{Crs, EARTH_CENTRED_DOUBT_M, Projection, Transform};
use terra_raster::geotiff::{key, method};

use super::crs_citations::Citations;
use super::geokeys::GeoKeys;
use super::{crs_datum, projection};
use crate::{Error, Result};

/// Datums that are no further apart than this are realisations of one.
const SAME_DATUM_TOLERANCE_M: f64 = 0.5;
/// Writers agree on what the keys of these methods mean. Of Mercator's and the oblique ones they do not.
const PLAIN_METHODS: [u16; 3] =
    [method::TRANSVERSE_MERCATOR, method::LAMBERT_CONFORMAL_CONIC_2SP, method::ALBERS_EQUAL_AREA];

pub fn check_datum(crs: &Crs, keys: &GeoKeys) -> Result<()> {
    let by_datum_key = keys.code(key::DATUM).and_then(|code| Crs::on_datum(code).ok());
    let by_system_key = keys.code(key::GEOGRAPHIC_CRS).and_then(|code| Crs::epsg(code).ok());
    for stated in [by_system_key, by_datum_key].into_iter().flatten() {
        if stated.is_geographic() && !has_datum_of(crs, &stated) {
            return Err(contradiction(crs, &format!("the datum of {}", stated.name())));
        }
    }
    match crs_datum::semi_axes_m(keys) {
        Some([major, _]) if !crs.datum().has_semi_major_axis(major) && is_in_metres(keys) => {
            Err(contradiction(crs, "another ellipsoid"))
        }
        _ => Ok(()),
    }
}

/// Whether the ellipsoid's axes are.
fn is_in_metres(keys: &GeoKeys) -> bool {
    const METRE: u32 = 9001;
    keys.code(key::ELLIPSOID_UNIT).is_none_or(|code| code == METRE)
}

fn has_datum_of(crs: &Crs, stated: &Crs) -> bool {
    if crs.datum().name() == stated.datum().name() {
        return true;
    }
    if !crs.datum().has_ellipsoid_of(stated.datum()) {
        return false;
    }
    // Writers that know only WGS 84 give it for any datum that is near it.
    let is_wgs84 = stated.datum().name() == Crs::wgs84().datum().name();
    let tolerance_m = if is_wgs84 { EARTH_CENTRED_DOUBT_M } else { SAME_DATUM_TOLERANCE_M };
    !stated.datum().is_specified() || distance_between_datums_m(crs, stated).is_none_or(|metres| metres <= tolerance_m)
}

/// In the middle of the system's area. `None` if that cannot be told, as where one counts from Paris.
fn distance_between_datums_m(crs: &Crs, stated: &Crs) -> Option<f64> {
    if !crs.is_from_greenwich() || !stated.is_from_greenwich() {
        return None;
    }
    let place = crs.area_of_use()?.unwrapped().centre();
    let to_wgs84 = |system: &Crs| Transform::between(system, &Crs::wgs84()).ok()?.point(place);
    let (metres, _) = distance_and_bearing(to_wgs84(&crs.geographic().ok()?)?, to_wgs84(stated)?);
    Some(metres)
}

pub fn check_projection(crs: &Crs, keys: &GeoKeys) -> Result<()> {
    if crs.is_geographic() || *crs == Crs::web_mercator() {
        return Ok(());
    }
    let differs = |projection: Projection| {
        let stated = crs.geographic().and_then(|base| Crs::projected("keys", &base, &projection, 1.0));
        stated.is_ok_and(|stated| crs.projects_like(&stated) == Some(false))
    };
    let has_plain_method = PLAIN_METHODS.iter().any(|method| keys.has_code(key::PROJECTION_METHOD, *method));
    let by_code = keys.code(key::PROJECTION).map(Projection::Epsg);
    if by_code.is_some_and(differs) {
        return Err(contradiction(crs, "another projection"));
    }
    if let Some(method) = keys.code(key::PROJECTION_METHOD)
        && has_plain_method
        && projection::has_parameters(keys)
        && crs_datum::require_degrees(keys).is_ok()
    {
        // Some writers give the false origin in metres, whatever the system's unit.
        let in_unit = |unit_m: f64| projection::proj_string(method, keys, unit_m).map(Projection::Parameters);
        if differs(in_unit(crs.metres_per_unit())?) && differs(in_unit(1.0)?) {
            return Err(contradiction(crs, "the parameters of another projection"));
        }
    }
    if let Some(Ok(cited)) = Citations::of(keys).esri_wkt().map(Crs::parse)
        && !cited.is_geographic()
        && crs.projects_like(&cited) == Some(false)
    {
        return Err(contradiction(crs, &format!("the well-known text of {}", cited.name())));
    }
    Ok(())
}

fn contradiction(crs: &Crs, stated: &str) -> Error {
    Error::unusable_crs(format!("its GeoTIFF keys contradict each other: they give {crs}, but also {stated}"))
}
