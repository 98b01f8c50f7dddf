//! A safe handle on PROJ objects. All of Terra's calls into PROJ are here.
//!
//! Each thread has a context for each set of datum grids. A context reads only those grids and the database inside the
//! binary, so a `PROJ_DATA` left by another program changes nothing. The `proj` crate cannot pin the database or say
//! which datum shift it chose.

pub mod database;
mod files;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::ptr::{self, NonNull};
use std::rc::{Rc, Weak};

use proj_sys as sys;

use crate::{Bounds, DatumGrids};

struct ProjContext {
    raw: *mut sys::PJ_CONTEXT,
    /// PROJ holds a pointer to these.
    _grids: Rc<DatumGrids>,
}

thread_local! {
    static WITHOUT_GRIDS: Rc<ProjContext> = Rc::new(ProjContext::new(&DatumGrids::default()));
    /// Each lasts as long as some object that was made in it.
    static WITH_GRIDS: RefCell<HashMap<DatumGrids, Weak<ProjContext>>> = RefCell::default();
}

impl ProjContext {
    /// This thread's context for a set of grids.
    fn using(grids: &DatumGrids) -> Rc<Self> {
        if grids.folder().is_none() {
            return WITHOUT_GRIDS.with(Rc::clone);
        }
        WITH_GRIDS.with_borrow_mut(|contexts| {
            if let Some(context) = contexts.get(grids).and_then(Weak::upgrade) {
                return context;
            }
            contexts.retain(|_, context| context.strong_count() > 0);
            let context = Rc::new(Self::new(grids));
            contexts.insert(grids.clone(), Rc::downgrade(&context));
            context
        })
    }

    fn new(grids: &DatumGrids) -> Self {
        let folder = grids.folder().and_then(|folder| CString::new(folder.as_os_str().as_encoded_bytes()).ok());
        // With a search path set, PROJ looks neither in PROJ_DATA nor in the user's home.
        let search_path = folder.as_deref().unwrap_or(c"/dev/null");
        let grids = Rc::new(grids.clone());
        // SAFETY: the strings and the file API outlive the calls, which copy them. The grids outlive the context.
        unsafe {
            let context = sys::proj_context_create();
            sys::proj_log_level(context, sys::PJ_LOG_LEVEL_PJ_LOG_NONE);
            sys::proj_context_set_fileapi(context, &files::FILE_API, Rc::as_ptr(&grids).cast_mut().cast());
            sys::proj_context_set_search_paths(context, 1, &search_path.as_ptr());
            sys::proj_context_set_enable_network(context, 0);
            sys::proj_context_set_database_path(context, c"__embedded_proj_db__".as_ptr(), ptr::null(), ptr::null());
            Self { raw: context, _grids: grids }
        }
    }
}

impl Drop for ProjContext {
    fn drop(&mut self) {
        // SAFETY: every object holds its context, so none is left.
        unsafe { sys::proj_context_destroy(self.raw) };
    }
}

/// # Safety
/// `text` is null or points to a C string.
unsafe fn copied(text: *const c_char) -> Option<String> {
    if text.is_null() {
        return None;
    }
    // SAFETY: as the caller promises.
    Some(unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// The types of object that Terra tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectType {
    GeographicCrs,
    ProjectedCrs,
    /// A horizontal and a vertical system.
    CompoundCrs,
    /// A system with a datum shift to WGS 84 attached.
    BoundCrs,
    /// A local grid, which is not tied to the Earth.
    EngineeringCrs,
    Other,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Inverse,
}

/// One axis of a coordinate system.
pub struct CrsAxis {
    pub name: String,
    pub direction: String,
    /// Metres or radians in one unit.
    pub unit_factor: f64,
}

/// A coordinate system, an operation or a part of one. It stays on the thread that made it.
///
/// Every `unsafe` block below passes this object and its context, both alive for as long as `self` is, and
/// out-pointers to locals. Strings that PROJ returns are copied before the next call.
pub struct Object {
    raw: NonNull<sys::PJ>,
    context: Rc<ProjContext>,
}

impl Object {
    /// Takes ownership of what a call in `context` returned. Null means that the call failed.
    fn own(context: &Rc<ProjContext>, raw: *mut sys::PJ) -> Option<Self> {
        Some(Self { raw: NonNull::new(raw)?, context: Rc::clone(context) })
    }

    /// A new object that PROJ makes from this one.
    fn derive(&self, call: unsafe extern "C" fn(*mut sys::PJ_CONTEXT, *const sys::PJ) -> *mut sys::PJ) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::own(&self.context, unsafe { call(self.context.raw, self.raw.as_ptr()) })
    }

    pub fn parse(definition: &str) -> Option<Self> {
        Self::parse_using(&DatumGrids::default(), definition)
    }

    /// This object, and those derived from it, may use `grids`.
    pub fn parse_using(grids: &DatumGrids, definition: &str) -> Option<Self> {
        let definition = CString::new(definition).ok()?;
        let context = ProjContext::using(grids);
        // SAFETY: the context and the string outlive the call.
        Self::own(&context, unsafe { sys::proj_create(context.raw, definition.as_ptr()) })
    }

    /// The operations from this system to another, in east, north order. PROJ picks among them point by point.
    pub fn operations_to(&self, target: &Self) -> Option<Self> {
        let anywhere = ptr::null_mut();
        let no_options = ptr::null();
        // SAFETY: see `Object`.
        let raw = unsafe {
            sys::proj_create_crs_to_crs_from_pj(
                self.context.raw,
                self.raw.as_ptr(),
                target.raw.as_ptr(),
                anywhere,
                no_options,
            )
        };
        Self::own(&self.context, raw)?.derive(sys::proj_normalize_for_visualization)
    }

    pub fn object_type(&self) -> ObjectType {
        // SAFETY: see `Object`.
        match unsafe { sys::proj_get_type(self.raw.as_ptr()) } {
            sys::PJ_TYPE_PJ_TYPE_GEOGRAPHIC_2D_CRS | sys::PJ_TYPE_PJ_TYPE_GEOGRAPHIC_3D_CRS => {
                ObjectType::GeographicCrs
            }
            sys::PJ_TYPE_PJ_TYPE_PROJECTED_CRS => ObjectType::ProjectedCrs,
            sys::PJ_TYPE_PJ_TYPE_COMPOUND_CRS => ObjectType::CompoundCrs,
            sys::PJ_TYPE_PJ_TYPE_BOUND_CRS => ObjectType::BoundCrs,
            sys::PJ_TYPE_PJ_TYPE_ENGINEERING_CRS => ObjectType::EngineeringCrs,
            _ => ObjectType::Other,
        }
    }

    pub fn name(&self) -> String {
        // SAFETY: see `Object`.
        unsafe { copied(sys::proj_get_name(self.raw.as_ptr())) }.unwrap_or_default()
    }

    /// The authority that registered it, and its code there.
    pub fn identifier(&self) -> Option<(String, String)> {
        // SAFETY: see `Object`.
        let authority = unsafe { copied(sys::proj_get_id_auth_name(self.raw.as_ptr(), 0)) }?;
        // SAFETY: see `Object`.
        let code = unsafe { copied(sys::proj_get_id_code(self.raw.as_ptr(), 0)) }?;
        Some((authority, code))
    }

    pub fn epsg_code(&self) -> Option<u32> {
        let (authority, code) = self.identifier()?;
        if authority == "EPSG" { code.parse().ok() } else { None }
    }

    pub fn is_deprecated(&self) -> bool {
        // SAFETY: see `Object`.
        unsafe { sys::proj_is_deprecated(self.raw.as_ptr()) != 0 }
    }

    /// Of a compound system.
    pub fn horizontal_part(&self) -> Option<Self> {
        self.part(0)
    }

    /// Of a compound system.
    pub fn vertical_part(&self) -> Option<Self> {
        self.part(1)
    }

    fn part(&self, index: i32) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::own(&self.context, unsafe { sys::proj_crs_get_sub_crs(self.context.raw, self.raw.as_ptr(), index) })
    }

    /// The system without the datum shift that is bound to it.
    pub fn unbound(&self) -> Option<Self> {
        match self.object_type() {
            ObjectType::BoundCrs => self.derive(sys::proj_get_source_crs),
            _ => self.derive(sys::proj_clone),
        }
    }

    /// The geographic system on the same datum.
    pub fn geographic(&self) -> Option<Self> {
        self.derive(sys::proj_crs_get_geodetic_crs)
    }

    /// Of a geographic system. An ensemble of datums is given as one datum.
    pub fn datum(&self) -> Option<Self> {
        self.derive(sys::proj_crs_get_datum_forced)
    }

    /// Of a system or a datum.
    pub fn ellipsoid(&self) -> Option<Self> {
        self.derive(sys::proj_get_ellipsoid)
    }

    /// The horizontal part of a system, without any datum shift that is bound to it.
    pub fn bare_horizontal(&self) -> Option<Self> {
        let system = self.unbound()?;
        if system.object_type() == ObjectType::CompoundCrs { system.horizontal_part()?.unbound() } else { Some(system) }
    }

    pub fn axis(&self, index: i32) -> Option<CrsAxis> {
        let system = self.derive(sys::proj_crs_get_coordinate_system)?;
        let mut name = ptr::null();
        let mut direction = ptr::null();
        let mut unit_factor = 0.0;
        let unwanted = ptr::null_mut();
        // SAFETY: see `Object`; PROJ skips null out-pointers.
        unsafe {
            sys::proj_cs_get_axis_info(
                self.context.raw,
                system.raw.as_ptr(),
                index,
                &raw mut name,
                unwanted,
                &raw mut direction,
                &raw mut unit_factor,
                unwanted,
                unwanted,
                unwanted,
            );
            Some(CrsAxis { name: copied(name)?, direction: copied(direction)?, unit_factor })
        }
    }

    pub fn area_of_use(&self) -> Option<Bounds> {
        let mut area = [0.0; 4];
        let [west, south, east, north] = &mut area;
        // SAFETY: see `Object`.
        let found = unsafe {
            sys::proj_get_area_of_use(self.context.raw, self.raw.as_ptr(), west, south, east, north, ptr::null_mut())
        };
        if found == 0 {
            return None;
        }
        // For an area that has only a name, PROJ gives edges of -1000, which are refused here.
        Bounds::new(*west, *south, *east, *north).ok()
    }

    /// The semi-major and semi-minor axes of an ellipsoid, in metres.
    pub fn ellipsoid_axes(&self) -> Option<[f64; 2]> {
        let mut axes = [0.0; 2];
        let [major, minor] = &mut axes;
        // SAFETY: see `Object`.
        let found = unsafe {
            let raw = self.raw.as_ptr();
            sys::proj_ellipsoid_get_parameters(self.context.raw, raw, major, minor, ptr::null_mut(), ptr::null_mut())
        };
        if found == 0 { None } else { Some(axes) }
    }

    /// Well-known text, version 1 where that can express the system.
    pub fn wkt(&self) -> Option<String> {
        let options = [c"MULTILINE=NO".as_ptr(), ptr::null()];
        [sys::PJ_WKT_TYPE_PJ_WKT1_GDAL, sys::PJ_WKT_TYPE_PJ_WKT2_2019].into_iter().find_map(|version| {
            // SAFETY: see `Object`; the options end with a null.
            unsafe { copied(sys::proj_as_wkt(self.context.raw, self.raw.as_ptr(), version, options.as_ptr())) }
        })
    }

    pub fn json(&self) -> Option<serde_json::Value> {
        // SAFETY: see `Object`.
        let text = unsafe { copied(sys::proj_as_projjson(self.context.raw, self.raw.as_ptr(), ptr::null())) };
        serde_json::from_str(&text?).ok()
    }

    pub fn pipeline(&self) -> Option<String> {
        let version = sys::PJ_PROJ_STRING_TYPE_PJ_PROJ_5;
        // SAFETY: see `Object`.
        unsafe { copied(sys::proj_as_proj_string(self.context.raw, self.raw.as_ptr(), version, ptr::null())) }
    }

    pub fn accuracy_m(&self) -> Option<f64> {
        // SAFETY: see `Object`.
        let metres = unsafe { sys::proj_coordoperation_get_accuracy(self.context.raw, self.raw.as_ptr()) };
        if metres >= 0.0 { Some(metres) } else { None }
    }

    /// Whether every grid file that this operation needs can be found.
    pub fn has_its_grids(&self) -> bool {
        // SAFETY: see `Object`.
        unsafe { sys::proj_coordoperation_is_instantiable(self.context.raw, self.raw.as_ptr()) != 0 }
    }

    /// The operation that PROJ picked for the latest point.
    pub fn last_used(&self) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::own(&self.context, unsafe { sys::proj_trans_get_last_used_operation(self.raw.as_ptr()) })
    }

    /// Transforms points in place. Those that cannot be transformed become NaN.
    pub fn apply(&self, direction: Direction, points: &mut [[f64; 2]]) {
        const HEIGHT: f64 = 0.0;
        const NO_EPOCH: f64 = f64::INFINITY;
        let direction = match direction {
            Direction::Forward => sys::PJ_DIRECTION_PJ_FWD,
            Direction::Inverse => sys::PJ_DIRECTION_PJ_INV,
        };
        for point in points {
            let coordinate = sys::PJ_COORD { v: [point[0], point[1], HEIGHT, NO_EPOCH] };
            // SAFETY: see `Object`; all views of the coordinate union are four doubles.
            let [x, y, ..] = unsafe {
                sys::proj_errno_reset(self.raw.as_ptr());
                sys::proj_trans(self.raw.as_ptr(), direction, coordinate).v
            };
            *point = if x.is_finite() && y.is_finite() { [x, y] } else { [f64::NAN; 2] };
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this is the object's only owner.
        unsafe { sys::proj_destroy(self.raw.as_ptr()) };
    }
}
