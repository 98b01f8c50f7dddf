//! Searches of the registry in PROJ's database.

use std::ffi::{CString, c_int};
use std::ptr;
use std::rc::Rc;

use proj_sys as sys;

use super::{Object, ProjContext, copied};
use crate::{Bounds, DatumGrids};

/// What a search by name looks among.
#[derive(Clone, Copy)]
pub enum Among {
    Datums,
    GeographicSystems,
    ProjectedSystems,
}

/// How closely a name or an alias must match. Letter case never matters.
#[derive(Clone, Copy)]
pub enum NameMatch {
    Whole,
    /// It holds the text, whatever its spaces and punctuation. This reads every name, and gives the shortest few.
    Part,
}

/// Above the number of systems on any one State Plane zone.
const MAX_FOUND: usize = 40;

/// Deprecated objects are given only if there is no other.
pub fn search(name: &str, among: Among, name_match: NameMatch) -> Vec<Object> {
    let Ok(name) = CString::new(name) else { return Vec::new() };
    let context = ProjContext::using(&DatumGrids::default());
    let object_type = match among {
        Among::Datums => sys::PJ_TYPE_PJ_TYPE_GEODETIC_REFERENCE_FRAME,
        Among::GeographicSystems => sys::PJ_TYPE_PJ_TYPE_GEOGRAPHIC_2D_CRS,
        Among::ProjectedSystems => sys::PJ_TYPE_PJ_TYPE_PROJECTED_CRS,
    };
    let is_approximate = c_int::from(matches!(name_match, NameMatch::Part));
    let any_authority = ptr::null();
    let no_options = ptr::null();
    // SAFETY: the context, the name and the one type outlive the call, and the list is new.
    unsafe {
        let list = sys::proj_create_from_name(
            context.raw,
            any_authority,
            name.as_ptr(),
            &object_type,
            1,
            is_approximate,
            MAX_FOUND,
            no_options,
        );
        take_objects(&context, list)
    }
}

/// The systems of longitude and latitude on a datum, from the datum's own authority.
pub fn geographic_systems_on(authority: &str, datum_code: &str) -> Vec<Object> {
    let Ok(authority) = CString::new(authority) else { return Vec::new() };
    let Ok(datum_code) = CString::new(datum_code) else { return Vec::new() };
    let context = ProjContext::using(&DatumGrids::default());
    // SAFETY: the context and the strings outlive the call, and the list is new.
    unsafe {
        let list = sys::proj_query_geodetic_crs_from_datum(
            context.raw,
            authority.as_ptr(),
            authority.as_ptr(),
            datum_code.as_ptr(),
            c"geographic 2D".as_ptr(),
        );
        take_objects(&context, list)
    }
}

/// # Safety
/// `list` is null, or was made in `context` and has no other owner.
unsafe fn take_objects(context: &Rc<ProjContext>, list: *mut sys::PJ_OBJ_LIST) -> Vec<Object> {
    if list.is_null() {
        return Vec::new();
    }
    // SAFETY: as the caller promises. Each object outlives the list.
    unsafe {
        let indexes = 0..sys::proj_list_get_count(list);
        let objects = indexes.filter_map(|index| Object::own(context, sys::proj_list_get(context.raw, list, index)));
        let objects = objects.collect();
        sys::proj_list_destroy(list);
        objects
    }
}

/// The code and area of use of each of EPSG's current systems of longitude and latitude.
pub fn all_geographic_systems() -> Vec<(u32, Bounds)> {
    let context = ProjContext::using(&DatumGrids::default());
    let mut systems = Vec::new();
    let mut count = 0;
    let current_only = ptr::null();
    // SAFETY: PROJ gives `count` entries, which are read before the list is destroyed.
    unsafe {
        let list = sys::proj_get_crs_info_list_from_database(context.raw, c"EPSG".as_ptr(), current_only, &mut count);
        if list.is_null() {
            return systems;
        }
        for index in 0..count as usize {
            let entry = &**list.add(index);
            let area = Bounds::new(
                entry.west_lon_degree,
                entry.south_lat_degree,
                entry.east_lon_degree,
                entry.north_lat_degree,
            );
            if entry.type_ == sys::PJ_TYPE_PJ_TYPE_GEOGRAPHIC_2D_CRS
                && entry.deprecated == 0
                && entry.bbox_valid != 0
                && let Ok(area) = area
                && let Some(code) = copied(entry.code).and_then(|code| code.parse().ok())
            {
                systems.push((code, area));
            }
        }
        sys::proj_crs_info_list_destroy(list);
    }
    systems
}

/// The version of the EPSG registry, as in "v12.013".
pub fn epsg_version() -> String {
    let context = ProjContext::using(&DatumGrids::default());
    // SAFETY: the context outlives the call, and the text is copied at once.
    unsafe { copied(sys::proj_context_get_database_metadata(context.raw, c"EPSG.VERSION".as_ptr())) }
        .unwrap_or_default()
}

/// Metres or radians in the unit with this EPSG code.
pub fn unit_factor(code: u32) -> Option<f64> {
    let code = CString::new(code.to_string()).ok()?;
    let context = ProjContext::using(&DatumGrids::default());
    let mut factor = 0.0;
    let unwanted = ptr::null_mut();
    // SAFETY: the context and the strings outlive the call, and PROJ skips null out-pointers.
    unsafe {
        sys::proj_uom_get_info_from_database(
            context.raw,
            c"EPSG".as_ptr(),
            code.as_ptr(),
            unwanted,
            &mut factor,
            unwanted,
        )
    };
    if factor > 0.0 { Some(factor) } else { None }
}
