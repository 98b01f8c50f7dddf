//! Points from one coordinate system into another.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::proj::{Direction, Object};
use crate::realisations::FixedShift;
use crate::{Crs, DatumGrids, Error, Extent, Operation};

/// Requests may name any number of systems, so a thread's cache starts again when it holds this many transforms.
const MAX_CACHED: usize = 512;
/// The points along each side of a box by which its curved image is found.
const OUTLINE_STEPS: u32 = 16;

#[derive(PartialEq, Eq, Hash)]
enum CacheKey {
    Between { grids: DatumGrids, from: Crs, to: Crs },
    Pinned { grids: DatumGrids, pipeline: String },
}

thread_local! {
    /// Making a transform takes up to 50 ms, and PROJ's objects cannot cross threads.
    static CACHE: RefCell<HashMap<CacheKey, Rc<Transform>>> = RefCell::default();
}

/// A transform for use on the thread that asked for it.
pub struct Transform(Route);

enum Route {
    /// Between a system and itself.
    Identity,
    /// PROJ picks among these operations point by point.
    Proj(Object),
    /// To WGS 84, from a datum whose shift is Terra's choice.
    Fixed { operation: Object, shift: FixedShift },
    /// Forward along the first and back along the second, which both lead to WGS 84.
    ThroughWgs84(Rc<Transform>, Rc<Transform>),
}

impl Route {
    fn between(grids: &DatumGrids, from: &Crs, to: &Crs) -> Result<Self, Error> {
        if from == to {
            return Ok(Self::Identity);
        }
        let no_transform = || Error::NoTransform { from: from.to_string(), to: to.to_string() };
        if let (Some(from), Some(to)) = (from.step_from_wgs84(), to.step_from_wgs84()) {
            let pipeline = format!("+proj=pipeline +step +inv {from} +step {to}");
            return Object::parse(&pipeline).map(Self::Proj).ok_or_else(no_transform);
        }

        let wgs84 = Crs::wgs84();
        match (FixedShift::of(from.datum(), grids), FixedShift::of(to.datum(), grids)) {
            (None, None) => {
                let operations = from.horizontal(grids)?.operations_to(&to.horizontal(grids)?);
                operations.map(Self::Proj).ok_or_else(no_transform)
            }
            (Some(shift), _) if *to == wgs84 => {
                let operation = shift.operation_from(from).ok_or_else(no_transform)?;
                Ok(Self::Fixed { operation, shift })
            }
            _ => {
                let there = Transform::between_using(grids, from, &wgs84)?;
                let back = Transform::between_using(grids, to, &wgs84)?;
                Ok(Self::ThroughWgs84(there, back))
            }
        }
    }
}

impl Transform {
    /// The datum shift is picked for each point, and needs no grid unless either system [uses some](Crs::using).
    pub fn between(from: &Crs, to: &Crs) -> Result<Rc<Self>, Error> {
        let grids = if from.grids().folder().is_some() { from.grids() } else { to.grids() };
        Self::between_using(grids, from, to)
    }

    /// The datum shift is picked for each point, and may use `grids`.
    pub fn between_using(grids: &DatumGrids, from: &Crs, to: &Crs) -> Result<Rc<Self>, Error> {
        let key = CacheKey::Between { grids: grids.clone(), from: from.clone(), to: to.clone() };
        cached(key, || Route::between(grids, from, to).map(Self))
    }

    /// One operation to WGS 84 for every point, so that a scene is never torn between two datum shifts.
    pub fn pinned_using(grids: &DatumGrids, operation: &Operation) -> Result<Rc<Self>, Error> {
        cached(CacheKey::Pinned { grids: grids.clone(), pipeline: operation.pipeline.clone() }, || {
            let needs_grid = operation.uses_grid();
            let source = || operation.datum_shift.clone().unwrap_or_else(|| "the scene's system".to_owned());
            match Object::parse_using(grids, &operation.pipeline) {
                // Once PROJ has opened a grid of some name, it takes that name on trust in every context. So ask.
                Some(object) if !needs_grid || object.has_its_grids() => Ok(Self(Route::Proj(object))),
                _ if needs_grid => Err(Error::MissingDatumGrid { datum_shift: source() }),
                _ => Err(Error::NoTransform { from: source(), to: "WGS 84".to_owned() }),
            }
        })
    }

    /// The operation that a transform to WGS 84 uses at a point, or `None` if it cannot transform the point.
    pub fn operation_at(&self, point: [f64; 2]) -> Option<Operation> {
        self.point(point)?;
        match &self.0 {
            Route::Identity => Some(Operation::identity()),
            Route::Proj(operations) => Operation::of(&operations.last_used()?),
            Route::Fixed { operation, shift } => Some(Operation {
                pipeline: operation.last_used()?.pipeline()?,
                datum_shift: Some(shift.name.clone()),
                accuracy_m: Some(shift.accuracy_m),
            }),
            Route::ThroughWgs84(..) => None,
        }
    }

    /// Transforms points in place. Those that cannot be transformed become NaN.
    pub fn apply(&self, points: &mut [[f64; 2]]) {
        match &self.0 {
            Route::Identity => {}
            Route::Proj(operation) | Route::Fixed { operation, .. } => operation.apply(Direction::Forward, points),
            Route::ThroughWgs84(there, back) => {
                there.apply(points);
                back.apply_inverse(points);
            }
        }
    }

    /// As [`Transform::apply`], the other way.
    pub fn apply_inverse(&self, points: &mut [[f64; 2]]) {
        match &self.0 {
            Route::Identity => {}
            Route::Proj(operation) | Route::Fixed { operation, .. } => operation.apply(Direction::Inverse, points),
            Route::ThroughWgs84(there, back) => {
                back.apply(points);
                there.apply_inverse(points);
            }
        }
    }

    pub fn point(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let mut points = [point];
        self.apply(&mut points);
        let [[x, y]] = points;
        if x.is_finite() && y.is_finite() { Some([x, y]) } else { None }
    }

    /// The box around a box's transformed outline. It knows nothing of 180° or the poles.
    pub fn extent(&self, extent: &Extent) -> Option<Extent> {
        let mut outline = extent.outline(OUTLINE_STEPS);
        self.apply(&mut outline);
        Extent::around(outline)
    }
}

/// `make` may ask for other transforms, so the cache is not borrowed meanwhile.
fn cached(key: CacheKey, make: impl FnOnce() -> Result<Transform, Error>) -> Result<Rc<Transform>, Error> {
    if let Some(transform) = CACHE.with_borrow(|cache| cache.get(&key).cloned()) {
        return Ok(transform);
    }
    let transform = Rc::new(make()?);
    CACHE.with_borrow_mut(|cache| {
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(key, Rc::clone(&transform));
    });
    Ok(transform)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Zone;

    #[test]
    fn built_in_pipelines_agree_with_the_epsg_database() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20 {
            let lon_lat = [random.f64() * 360.0 - 180.0, random.f64() * 160.0 - 79.0];
            for crs in [Zone::at(lon_lat[0], lon_lat[1]).unwrap().into(), Crs::web_mercator()] {
                let from_database = Crs::parse(&format!("urn:ogc:def:crs:EPSG::{}", crs.code().unwrap())).unwrap();
                let [ours, theirs] = [crs, from_database]
                    .map(|crs| Transform::between(&Crs::wgs84(), &crs).unwrap().point(lon_lat).unwrap());
                assert!((ours[0] - theirs[0]).hypot(ours[1] - theirs[1]) < 1e-6, "{lon_lat:?}");
            }
        }
    }

    #[test]
    fn a_pinned_operation_repeats_the_choice_and_states_its_accuracy() {
        for (code, point, shifted) in
            [(26716, [606_000.0, 4_430_000.0], true), (32616, [606_000.0, 4_430_000.0], false)]
        {
            let transform = Transform::between(&Crs::epsg(code).unwrap(), &Crs::wgs84()).unwrap();
            let operation = transform.operation_at(point).unwrap();
            assert_eq!(operation.datum_shift.is_some(), shifted, "{operation:?}");
            assert_eq!(operation.accuracy_m.unwrap() > 1.0, shifted);
            let pinned = Transform::pinned_using(&DatumGrids::default(), &operation).unwrap();
            assert_eq!(pinned.point(point), transform.point(point));
        }
    }

    /// A folder with an NTv2 grid, called `name`, that moves everything in the United States north.
    fn folder_with_grid(name: &str, north_seconds: f32) -> tempfile::TempDir {
        let text = |text: &str| format!("{text:8}").into_bytes();
        let count = |count: u64| count.to_le_bytes().to_vec();
        let seconds = |degrees: f64| (degrees * 3600.0).to_le_bytes().to_vec();
        let records = [
            ("NUM_OREC", count(11)),
            ("NUM_SREC", count(11)),
            ("NUM_FILE", count(1)),
            ("GS_TYPE", text("SECONDS")),
            ("VERSION", text("")),
            ("SYSTEM_F", text("")),
            ("SYSTEM_T", text("")),
            ("MAJOR_F", count(0)),
            ("MINOR_F", count(0)),
            ("MAJOR_T", count(0)),
            ("MINOR_T", count(0)),
            ("SUB_NAME", text("ALL")),
            ("PARENT", text("NONE")),
            ("CREATED", text("")),
            ("UPDATED", text("")),
            ("S_LAT", seconds(20.0)),
            ("N_LAT", seconds(50.0)),
            ("E_LONG", seconds(60.0)),
            ("W_LONG", seconds(130.0)),
            ("LAT_INC", seconds(30.0)),
            ("LONG_INC", seconds(70.0)),
            ("GS_COUNT", count(4)),
        ];
        let mut bytes = Vec::new();
        for (key, value) in records {
            bytes.extend(text(key));
            bytes.extend(value);
        }
        let node = [north_seconds, 0.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
        bytes.extend(node.repeat(4));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder
    }

    #[test]
    fn a_system_cannot_lead_to_a_grid_outside_the_folder_of_grids() {
        let elsewhere = folder_with_grid("local.gsb", 36.0);
        let path = elsewhere.path().join("local.gsb");
        let crs = Crs::parse(&format!("+proj=longlat +ellps=clrk66 +nadgrids={}", path.display())).unwrap();
        let latitude_using = |grids: &DatumGrids| {
            let transform = Transform::between_using(grids, &crs, &Crs::wgs84()).ok()?;
            transform.point([-100.0, 40.0]).map(|[_, lat]| lat)
        };
        assert!(latitude_using(&DatumGrids::default()).is_none_or(|lat| (lat - 40.0).abs() < 1e-3));

        let given = folder_with_grid("local.gsb", 72.0);
        let lat = latitude_using(&DatumGrids::in_folder(given.path())).unwrap();
        assert!((lat - 40.02).abs() < 1e-4, "{lat}");
    }

    #[test]
    fn two_sets_of_grids_and_none_work_side_by_side_on_one_thread() {
        let named_in_the_system = ("+proj=longlat +ellps=clrk66 +nadgrids=local.gsb", "local.gsb");
        let named_in_the_database = ("EPSG:4267", "us_noaa_conus.tif");
        let point = [-100.0, 40.0];
        for (definition, file) in [named_in_the_system, named_in_the_database] {
            let crs = Crs::parse(definition).unwrap();
            assert!(crs.wkt().is_ok() && crs.geographic().is_ok());
            let sets = [36.0, 72.0].map(|seconds| (seconds, folder_with_grid(file, seconds)));
            for (seconds, folder) in sets.iter().cycle().take(4) {
                let grids = DatumGrids::in_folder(folder.path());
                let transform = Transform::between_using(&grids, &crs, &Crs::wgs84()).unwrap();
                let [_, lat] = transform.point(point).unwrap();
                assert!((lat - 40.0 - f64::from(*seconds) / 3600.0).abs() < 1e-4, "{definition}: {lat}");

                let operation = transform.operation_at(point).unwrap();
                assert_eq!(Transform::pinned_using(&grids, &operation).unwrap().point(point), transform.point(point));
                let without = Transform::pinned_using(&DatumGrids::default(), &operation);
                assert!(matches!(without, Err(Error::MissingDatumGrid { .. })), "{definition}");
            }
        }
        let without = Transform::between(&Crs::epsg(4267).unwrap(), &Crs::wgs84()).unwrap();
        assert!(!without.operation_at(point).unwrap().pipeline.contains("grids="));
    }

    #[test]
    fn a_point_off_the_earth_has_no_image() {
        let transform = Transform::between(&Crs::wgs84(), &Crs::web_mercator()).unwrap();
        assert_eq!(transform.point([0.0, 95.0]), None);
        assert!(transform.point([0.0, 45.0]).is_some());
    }
}
