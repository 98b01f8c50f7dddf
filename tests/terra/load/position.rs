//! A spot in a scene lands where GDAL and PROJ say that it is.

use serde::Deserialize;
use terra_raster::Pixel;

use crate::harness::{Ran, Scene, Stored, Terra, Window, drawn, ground};

const MAX_MISS_PIXELS: f64 = 0.125;
/// The spot is looked for this many pixels either side of where it should be.
const SEARCH_PIXELS: u32 = 25;
/// Above the scenes' background of 60, with room for JPEG's noise.
const MIN_SPOT_LEVEL: f64 = 80.0;

/// A scene with a bright spot, and where GDAL finds that in a zone's metres.
#[derive(Deserialize)]
struct Spot {
    path: String,
    zone: String,
    at: [f64; 2],
}

/// How many pixels the centre of brightness of the stored spot is from where it should be.
fn miss(stored: &Stored, scale: u8, zone: &str, [easting, northing]: [f64; 2]) -> f64 {
    let pixel_m = 2f64.powi(i32::from(scale) - 10);
    let west = ((easting / pixel_m).round() - f64::from(SEARCH_PIXELS)) * pixel_m;
    let north = ((northing / pixel_m).round() + f64::from(SEARCH_PIXELS)) * pixel_m;
    let side = 2 * SEARCH_PIXELS;
    let picture = stored.picture(Window { theme: "photo", scale, zone, corner: [west, north], size: [side, side] });

    let mut total_weight = 0.0;
    let mut weighted_columns = 0.0;
    let mut weighted_rows = 0.0;
    for row in 0..side {
        for column in 0..side {
            let weight = (f64::from(picture.get(column, row).0[0]) - MIN_SPOT_LEVEL).max(0.0);
            total_weight += weight;
            weighted_columns += weight * (f64::from(column) + 0.5);
            weighted_rows += weight * (f64::from(row) + 0.5);
        }
    }
    let across = weighted_columns / total_weight - (easting - west) / pixel_m;
    let down = weighted_rows / total_weight - (north - northing) / pixel_m;
    across.hypot(down)
}

/// Loads the scenes that a Python function writes, and finds the spot of each.
#[track_caller]
fn assert_placed(terra: &Terra, function: &str) {
    let spots: Vec<Spot> = serde_json::from_value(terra.python(function, &[])).unwrap();
    let loaded = terra.json(&["load", "in"]);
    let scenes = loaded["scenes"].as_array().unwrap();
    assert_eq!(scenes.len(), spots.len());
    let stored = terra.stored();
    for Spot { path, zone, at } in spots {
        let scene = scenes.iter().find(|scene| scene["path"].as_str().unwrap().ends_with(&path)).unwrap();
        let miss = miss(&stored, scene["scale"].as_u64().unwrap() as u8, &zone, at);
        assert!(miss < MAX_MISS_PIXELS, "{path} is {miss} pixels out: {scene}");
    }
}

#[test]
fn coded_systems_datums_and_odd_grids_are_placed() {
    assert_placed(&Terra::new(), "load.position.coded_systems_and_odd_grids");
}

#[test]
fn user_defined_geokeys_are_placed() {
    assert_placed(&Terra::new(), "load.position.user_defined_systems");
}

#[test]
fn web_mercator_from_before_it_had_a_code_is_not_taken_for_mercator() {
    let terra = Terra::new();
    let expected = terra.python("load.position.web_mercator_known_only_by_name", &[]);
    terra.ok(&["load", "old.tif"]);
    let at = serde_json::from_value(expected).unwrap();
    assert!(miss(&terra.stored(), 9, "10N", at) < MAX_MISS_PIXELS);
}

#[test]
fn sidecars_place_a_scene() {
    assert_placed(&Terra::new(), "load.position.scenes_placed_by_sidecars");
}

#[test]
fn a_scene_goes_into_every_zone_that_it_touches() {
    let terra = Terra::new();
    assert_placed(&terra, "load.position.scenes_on_zone_edges");
    let stored = terra.stored();
    let mut zones: Vec<String> =
        stored.keys().filter(|key| key.scale().get() == 23).map(|key| key.zone().to_string()).collect();
    zones.dedup();
    assert_eq!(zones, ["1N", "1S", "17N", "18N", "36N", "36S", "60N", "60S"]);
}

#[test]
fn land_beyond_the_zones_is_left_out_and_the_load_says_so() {
    let terra = Terra::new();
    Scene { epsg: 4326, corner: [7.0, 86.0], pixel: 0.02, width: 200, height: 200 }
        .photo(&terra.path("north.tif"), ground(0));
    Scene { epsg: 4326, corner: [7.0, 89.0], pixel: 0.02, width: 20, height: 20 }
        .photo(&terra.path("pole.tif"), ground(0));
    terra
        .run(&["load", "north.tif", "pole.tif"])
        .exits(3)
        .says("84° N or 80° S is left out")
        .says("pole.tif: it lies wholly beyond");
    assert!(terra.stored().keys().all(|key| key.extent().min_y < 9_330_000.0));
}

#[test]
fn a_scene_with_no_system_is_rejected_until_one_is_named() {
    let terra = Terra::new();
    terra.python("load.position.scene_with_no_system", &[]);
    terra.run(&["load", "bare.tif"]).exits(3).says("bare.tif: no coordinate system").says("--crs");
    terra.run(&["load", "bare.tif", "--crs", "Utah"]).exits(1).says("--crs");
    terra.ok(&["load", "bare.tif", "--crs", "epsg:32612"]);
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 400 * 400);
}

#[test]
fn a_foreign_proj_data_changes_nothing() {
    let plain = Terra::new();
    let foreign = Terra::new();
    for terra in [&plain, &foreign] {
        Scene { epsg: 26712, ..Scene::default() }.photo(&terra.path("scene.tif"), ground(0));
    }
    plain.ok(&["load", "scene.tif"]);
    std::fs::write(foreign.path("proj/proj.db"), "another version's database").unwrap();
    let variables = ["PROJ_DATA", "PROJ_LIB", "PROJ_USER_WRITABLE_DIRECTORY"].map(|name| (name, foreign.path("proj")));
    Ran::of(foreign.command(&["load", "scene.tif"]).envs(variables).env("PROJ_NETWORK", "ON")).exits(0);
    plain.stored().assert_same(&foreign.stored());
    assert!(plain.stored().picture(Window::of("photo")).get(200, 300).is_empty(), "NAD27 moves it some 200 m north");
}

#[test]
fn a_datum_grid_is_used_in_either_of_its_forms() {
    for folder in ["old", "new"] {
        let terra = Terra::new();
        let expected = terra.python("load.position.german_scene_and_datum_grids", &[]);
        let expected = serde_json::from_value(expected).unwrap();
        terra.ok(&["load", "scene.tif", "--grids", folder]);
        assert!(miss(&terra.stored(), 9, "32N", expected) < MAX_MISS_PIXELS, "{folder}");
    }
}

#[test]
fn an_export_goes_back_through_the_grid_that_its_scene_came_by() {
    let terra = Terra::new();
    terra.python("load.position.german_scene_and_datum_grids", &[]);
    terra.ok(&["load", "scene.tif", "--grids", "new"]);
    terra.ok(&["export", "photo", "out.tif", "--crs", "EPSG:4314", "--grids", "new", "--encoding", "lossless"]);
    let [lon, lat]: [f64; 2] = serde_json::from_value(terra.python("load.position.brightest", &["out.tif"])).unwrap();
    assert!((lon - 9.0).abs() < 2e-5 && (lat - 50.0).abs() < 2e-5, "{lon}, {lat}");
}
