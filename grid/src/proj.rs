//! A safe handle on PROJ objects. All of Terra's calls into PROJ are here.
//!
//! Each thread has a context that reads only the database inside the binary, so a `PROJ_DATA` left by another
//! program changes nothing. The `proj` crate cannot pin the database or say which datum shift it chose.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::OnceLock;

use proj_sys as sys;

static GRIDS: OnceLock<CString> = OnceLock::new();

/// Lets PROJ use the datum grids in `folder`. Call it once, before any other use of this crate.
pub fn use_grids(folder: &Path) {
    if let Ok(folder) = CString::new(folder.as_os_str().as_encoded_bytes()) {
        GRIDS.get_or_init(|| folder);
    }
}

struct Context(*mut sys::PJ_CONTEXT);

impl Context {
    fn new() -> Self {
        // With a search path set, PROJ looks neither in PROJ_DATA nor in the user's home.
        let search_path = GRIDS.get().map_or(c"/dev/null", CString::as_c_str);
        // SAFETY: the strings outlive the calls, which copy them.
        unsafe {
            let context = sys::proj_context_create();
            sys::proj_log_level(context, sys::PJ_LOG_LEVEL_PJ_LOG_NONE);
            sys::proj_context_set_search_paths(context, 1, &search_path.as_ptr());
            sys::proj_context_set_enable_network(context, 0);
            sys::proj_context_set_database_path(context, c"__embedded_proj_db__".as_ptr(), ptr::null(), ptr::null());
            Self(context)
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object holds its context, so none is left.
        unsafe { sys::proj_context_destroy(self.0) };
    }
}

thread_local! {
    static CONTEXT: Rc<Context> = Rc::new(Context::new());
}

/// # Safety
/// `text` is null or points to a C string.
unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// One axis of a coordinate system.
pub struct Axis {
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
    context: Rc<Context>,
}

impl Object {
    fn make(create: impl FnOnce(*mut sys::PJ_CONTEXT) -> *mut sys::PJ) -> Option<Self> {
        let context = CONTEXT.with(Rc::clone);
        NonNull::new(create(context.0)).map(|raw| Self { raw, context })
    }

    fn derive(&self, call: unsafe extern "C" fn(*mut sys::PJ_CONTEXT, *const sys::PJ) -> *mut sys::PJ) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::make(|context| unsafe { call(context, self.raw.as_ptr()) })
    }

    pub fn parse(definition: &str) -> Option<Self> {
        let definition = CString::new(definition).ok()?;
        // SAFETY: see `Object`.
        Self::make(|context| unsafe { sys::proj_create(context, definition.as_ptr()) })
    }

    /// The operations between two systems, in east, north order. PROJ picks among them point by point.
    pub fn between(from: &Self, to: &Self) -> Option<Self> {
        // SAFETY: see `Object`.
        let operations = Self::make(|context| unsafe {
            sys::proj_create_crs_to_crs_from_pj(
                context,
                from.raw.as_ptr(),
                to.raw.as_ptr(),
                ptr::null_mut(),
                ptr::null(),
            )
        });
        operations?.derive(sys::proj_normalize_for_visualization)
    }

    pub fn kind(&self) -> sys::PJ_TYPE {
        // SAFETY: see `Object`.
        unsafe { sys::proj_get_type(self.raw.as_ptr()) }
    }

    pub fn name(&self) -> String {
        // SAFETY: see `Object`.
        unsafe { copied(sys::proj_get_name(self.raw.as_ptr())) }.unwrap_or_default()
    }

    pub fn epsg_code(&self) -> Option<u32> {
        let raw = self.raw.as_ptr();
        // SAFETY: see `Object`.
        let (authority, code) =
            unsafe { (copied(sys::proj_get_id_auth_name(raw, 0))?, copied(sys::proj_get_id_code(raw, 0))?) };
        code.parse().ok().filter(|_| authority == "EPSG")
    }

    /// A part of a compound system: 0 is horizontal, 1 vertical.
    pub fn part(&self, index: i32) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::make(|context| unsafe { sys::proj_crs_get_sub_crs(context, self.raw.as_ptr(), index) })
    }

    /// The system without the datum shift that is bound to it.
    pub fn unbound(&self) -> Option<Self> {
        self.derive(if self.kind() == sys::PJ_TYPE_PJ_TYPE_BOUND_CRS {
            sys::proj_get_source_crs
        } else {
            sys::proj_clone
        })
    }

    /// The geographic system on the same datum.
    pub fn geographic(&self) -> Option<Self> {
        self.derive(sys::proj_crs_get_geodetic_crs)
    }

    pub fn axis(&self, index: i32) -> Option<Axis> {
        let system = self.derive(sys::proj_crs_get_coordinate_system)?;
        let (mut name, mut direction, mut unit_factor, none) = (ptr::null(), ptr::null(), 0.0, ptr::null_mut());
        // SAFETY: see `Object`; PROJ skips null out-pointers.
        unsafe {
            let (context, raw) = (self.context.0, system.raw.as_ptr());
            let (name_out, direction_out) = (&raw mut name, &raw mut direction);
            sys::proj_cs_get_axis_info(
                context,
                raw,
                index,
                name_out,
                none,
                direction_out,
                &mut unit_factor,
                none,
                none,
                none,
            );
            Some(Axis { name: copied(name)?, direction: copied(direction)?, unit_factor })
        }
    }

    /// West, south, east, north.
    pub fn area_of_use(&self) -> Option<[f64; 4]> {
        let mut area = [0.0; 4];
        let [west, south, east, north] = &mut area;
        // SAFETY: see `Object`.
        let found = unsafe {
            sys::proj_get_area_of_use(self.context.0, self.raw.as_ptr(), west, south, east, north, ptr::null_mut())
        };
        (found != 0 && area[0] >= -180.0).then_some(area)
    }

    /// The semi-major and semi-minor axes of an ellipsoid, in metres.
    pub fn ellipsoid_axes(&self) -> Option<[f64; 2]> {
        let mut axes = [0.0; 2];
        let [major, minor] = &mut axes;
        // SAFETY: see `Object`.
        let found = unsafe {
            let raw = self.raw.as_ptr();
            sys::proj_ellipsoid_get_parameters(self.context.0, raw, major, minor, ptr::null_mut(), ptr::null_mut())
        };
        (found != 0).then_some(axes)
    }

    /// Well-known text, version 1 where that can express the system.
    pub fn wkt(&self) -> Option<String> {
        let options = [c"MULTILINE=NO".as_ptr(), ptr::null()];
        [sys::PJ_WKT_TYPE_PJ_WKT1_GDAL, sys::PJ_WKT_TYPE_PJ_WKT2_2019].into_iter().find_map(|version| {
            // SAFETY: see `Object`; the options end with a null.
            unsafe { copied(sys::proj_as_wkt(self.context.0, self.raw.as_ptr(), version, options.as_ptr())) }
        })
    }

    pub fn json(&self) -> Option<serde_json::Value> {
        // SAFETY: see `Object`.
        let text = unsafe { copied(sys::proj_as_projjson(self.context.0, self.raw.as_ptr(), ptr::null())) };
        serde_json::from_str(&text?).ok()
    }

    pub fn pipeline(&self) -> Option<String> {
        let version = sys::PJ_PROJ_STRING_TYPE_PJ_PROJ_5;
        // SAFETY: see `Object`.
        unsafe { copied(sys::proj_as_proj_string(self.context.0, self.raw.as_ptr(), version, ptr::null())) }
    }

    pub fn accuracy_m(&self) -> Option<f64> {
        // SAFETY: see `Object`.
        Some(unsafe { sys::proj_coordoperation_get_accuracy(self.context.0, self.raw.as_ptr()) }).filter(|m| *m >= 0.0)
    }

    /// The operation that PROJ picked for the latest point.
    pub fn last_used(&self) -> Option<Self> {
        // SAFETY: see `Object`.
        Self::make(|_| unsafe { sys::proj_trans_get_last_used_operation(self.raw.as_ptr()) })
    }

    /// Transforms points in place. Those that cannot be transformed become NaN.
    pub fn apply(&self, direction: sys::PJ_DIRECTION, points: &mut [[f64; 2]]) {
        for point in points {
            // SAFETY: see `Object`; all views of the coordinate union are four doubles.
            let [x, y, ..] = unsafe {
                sys::proj_errno_reset(self.raw.as_ptr());
                sys::proj_trans(
                    self.raw.as_ptr(),
                    direction,
                    sys::PJ_COORD { v: [point[0], point[1], 0.0, f64::INFINITY] },
                )
                .v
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

/// Metres or radians in the unit with this EPSG code.
pub fn unit_factor(code: u32) -> Option<f64> {
    let (code, mut factor) = (CString::new(code.to_string()).ok()?, 0.0);
    // SAFETY: the context is this thread's, and the strings outlive the call.
    CONTEXT.with(|context| unsafe {
        let none = ptr::null_mut();
        sys::proj_uom_get_info_from_database(context.0, c"EPSG".as_ptr(), code.as_ptr(), none, &mut factor, none)
    });
    (factor > 0.0).then_some(factor)
}
