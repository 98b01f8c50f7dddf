//! Volumes, profiles, statistics and contours, held against shapes of known size and against GDAL.

mod contours;
mod routes;
mod volumes;

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::harness::{Scene, Terra};

/// As in `ground.py`.
const CONE_RADIUS_M: f64 = 80.0;
const CONE_HEIGHT_M: f64 = 30.0;
const CONE_M3: f64 = PI * CONE_RADIUS_M * CONE_RADIUS_M * CONE_HEIGHT_M / 3.0;

/// The system, longitude, latitude, pixel and unit of height of some surveys.
type Site = [&'static str; 5];
/// Where a zone's grid is 0.08% too small in area.
const ON_A_MERIDIAN: Site = ["EPSG:32612", "-111", "40.7", "1", "m"];
/// Where it is 0.19% too large. The cone's summit is 30 m from the edge.
const ACROSS_ZONES: Site = ["EPSG:32617", "-78.0003", "5", "1", "m"];
const ACROSS_180_DEGREES: Site = ["EPSG:32760", "179.9998", "-16.8", "1", "m"];
const STATE_PLANE_FEET: Site = ["EPSG:3566", "-111.9", "40.7", "3", "us-ft"];

/// A slope as `relief@2020`, and a cone on it as `relief@2021`, with `area.geojson` and `line.geojson`.
fn surveyed(site: Site) -> Terra {
    let terra = Terra::new();
    terra.python("measuring.ground.surveys", &site);
    for (file, vintage) in [("before.tif", "2020"), ("after.tif", "2021")] {
        terra.ok(&["load", file, "--kind", "relief", "--vintage", vintage, "--z-units", site[4]]);
    }
    terra
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    let is_near = found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_within_a_thousandth(found: &Value, expected: f64) {
    assert_near(found, expected, expected.abs() / 1000.0);
}

/// Loads heights by column and row on the ground of `Scene::default()`.
fn load(terra: &Terra, vintage: &str, scene: Scene, height: impl Fn(u32, u32) -> f32) {
    let file = format!("{vintage}-{}.tif", scene.pixel);
    scene.relief(&terra.path(&file), height);
    terra.ok(&["load", &file, "--kind", "relief", "--vintage", vintage]);
}

/// Writes polygons whose corners are metres east and south of the corner of `Scene::default()`.
fn write_polygons(terra: &Terra, polygons: &[(&str, &[[f64; 2]])]) {
    let feature = |(name, corners): &(&str, &[[f64; 2]])| {
        let ring: Vec<_> = corners.iter().chain(&corners[..1]).map(|[x, y]| [420_000.0 + x, 4_510_000.0 - y]).collect();
        json!({"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    let crs = json!({"type": "name", "properties": {"name": "EPSG:32612"}});
    let features: Vec<Value> = polygons.iter().map(feature).collect();
    let collection = json!({"type": "FeatureCollection", "crs": crs, "features": features});
    std::fs::write(terra.path("area.geojson"), collection.to_string()).unwrap();
}

fn rectangle(west: f64, north: f64, east: f64, south: f64) -> [[f64; 2]; 4] {
    [[west, north], [east, north], [east, south], [west, south]]
}
