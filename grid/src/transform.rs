//! Points from one coordinate system into another.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use proj_sys::{PJ_DIRECTION_PJ_FWD as FORWARD, PJ_DIRECTION_PJ_INV as INVERSE};
use serde::{Deserialize, Serialize};

use crate::proj::Object;
use crate::{Crs, Error, Extent};

const MOST_REMEMBERED: usize = 512;

#[derive(PartialEq, Eq, Hash)]
enum Recipe {
    Between(Crs, Crs),
    Pinned(String),
}

thread_local! {
    /// Making a transform takes up to 50 ms, and PROJ's objects cannot cross threads.
    static MADE: RefCell<HashMap<Recipe, Rc<Transform>>> = RefCell::default();
}

/// A transform for use on the thread that asked for it.
pub struct Transform(Option<Object>);

/// The one operation that PROJ chose for some place, in a form that can be stored and made again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub pipeline: String,
    /// The name of the datum shift within it, if the datums differ.
    pub datum_shift: Option<String>,
    /// `None` where PROJ knows no shift between the datums and so applies none.
    pub accuracy_m: Option<f64>,
}

impl Transform {
    /// PROJ picks the datum shift for each point.
    pub fn between(from: &Crs, to: &Crs) -> Result<Rc<Self>, Error> {
        remembered(Recipe::Between(from.clone(), to.clone()), || {
            if from == to {
                return Ok(Self(None));
            }
            let object = match (from.step_from_wgs84(), to.step_from_wgs84()) {
                (Some(from), Some(to)) => Object::parse(&format!("+proj=pipeline +step +inv {from} +step {to}")),
                _ => Object::between(&from.object()?, &to.object()?),
            };
            let cause = "PROJ knows none".to_owned();
            Ok(Self(Some(object.ok_or(Error::NoTransform { from: from.to_string(), to: to.to_string(), cause })?)))
        })
    }

    /// One operation for every point, so that a scene is never torn between two datum shifts.
    pub fn pinned(operation: &Operation) -> Result<Rc<Self>, Error> {
        remembered(Recipe::Pinned(operation.pipeline.clone()), || {
            let object = Object::parse(&operation.pipeline).ok_or_else(|| Error::NoTransform {
                from: operation.datum_shift.clone().unwrap_or_else(|| "the scene's system".to_owned()),
                to: "WGS 84".to_owned(),
                cause: "its grid file is missing; name the folder with --grids".to_owned(),
            });
            Ok(Self(Some(object?)))
        })
    }

    /// The operation that this transform uses at a point, or `None` if it cannot transform the point.
    pub fn operation_at(&self, point: [f64; 2]) -> Option<Operation> {
        self.point(point)?;
        let Some(object) = &self.0 else {
            return Some(Operation { pipeline: "+proj=noop".to_owned(), datum_shift: None, accuracy_m: Some(0.0) });
        };
        let used = object.last_used()?;
        let name = used.name();
        let is_shift = |step: &&str| step.contains(" to ") && !step.contains("Null geographic offset");
        let shifts: Vec<&str> = name.split(" + ").filter(is_shift).collect();
        let datum_shift = (!shifts.is_empty())
            .then(|| shifts.join(" + ").replace(" (with axis order normalized for visualization)", ""));
        let accuracy_m = if datum_shift.is_some() { used.accuracy_m() } else { Some(0.0) };
        Some(Operation { pipeline: used.pipeline()?, datum_shift, accuracy_m })
    }

    /// Transforms points in place. Those that cannot be transformed become NaN.
    pub fn apply(&self, points: &mut [[f64; 2]]) {
        if let Some(object) = &self.0 {
            object.apply(FORWARD, points);
        }
    }

    /// As [`Transform::apply`], the other way.
    pub fn apply_inverse(&self, points: &mut [[f64; 2]]) {
        if let Some(object) = &self.0 {
            object.apply(INVERSE, points);
        }
    }

    pub fn point(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let mut points = [point];
        self.apply(&mut points);
        points[0].iter().all(|value| value.is_finite()).then_some(points[0])
    }

    /// The box around a box's transformed outline. It knows nothing of 180° or the poles.
    pub fn extent(&self, extent: &Extent) -> Option<Extent> {
        let mut outline = extent.outline(16);
        self.apply(&mut outline);
        Extent::around(outline)
    }
}

fn remembered(recipe: Recipe, make: impl FnOnce() -> Result<Transform, Error>) -> Result<Rc<Transform>, Error> {
    MADE.with_borrow_mut(|made| {
        if let Some(transform) = made.get(&recipe) {
            return Ok(Rc::clone(transform));
        }
        let transform = Rc::new(make()?);
        if made.len() >= MOST_REMEMBERED {
            made.clear();
        }
        made.insert(recipe, Rc::clone(&transform));
        Ok(transform)
    })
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
            assert_eq!(Transform::pinned(&operation).unwrap().point(point), transform.point(point));
        }
    }

    #[test]
    fn a_point_off_the_earth_has_no_image() {
        let transform = Transform::between(&Crs::wgs84(), &Crs::web_mercator()).unwrap();
        assert_eq!(transform.point([0.0, 95.0]), None);
        assert!(transform.point([0.0, 45.0]).is_some());
    }
}
