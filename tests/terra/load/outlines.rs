//! Where the server says that there is imagery, for scenes that are partly transparent.

use geo::{Contains, Point, Polygon};
use serde_json::Value;
use terra_warehouse::{Action, DataOutline, Report, Scene, SceneQuery, Warehouse};

use super::load_each;
use crate::harness::{Server, Terra};

const THEMES: [&str; 6] = ["alpha", "internal", "nodata", "sidecar", "sparse", "voids"];
/// Each point that outlines.py names, and the themes with imagery there.
const POINTS: [(&str, &[&str]); 4] = [("Corner", &[]), ("Hole", &[]), ("Ground", &THEMES), ("Line", &THEMES)];

fn loaded() -> (Terra, Value) {
    let terra = Terra::new();
    let points = terra.python("load.outlines.each_kind_of_transparency", &[]);
    load_each(&terra, &THEMES);
    terra.ok(&["places", "import", "places.csv"]);
    (terra, points)
}

/// One text from each feature of a collection, sorted.
fn texts<'a>(features: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Vec<&'a str> {
    let mut texts: Vec<_> = features.into_iter().map(|one| one.pointer(pointer).unwrap().as_str().unwrap()).collect();
    texts.sort();
    texts
}

fn features(server: &Server, path: &str) -> Vec<Value> {
    server.json(path)["features"].as_array().unwrap().clone()
}

fn holds(feature: &Value, point: [f64; 2]) -> bool {
    let polygons: Vec<Vec<Vec<[f64; 2]>>> = serde_json::from_value(feature["geometry"]["coordinates"].clone()).unwrap();
    polygons.into_iter().any(|mut rings| {
        let exterior = rings.remove(0).into();
        Polygon::new(exterior, rings.into_iter().map(Into::into).collect()).contains(&Point::from(point))
    })
}

fn assert_identify_and_places_are_right(server: &Server, points: &Value) {
    for (name, themes) in POINTS {
        let identified = features(server, &format!("/api/coverage?lon={}&lat={}", points[name][0], points[name][1]));
        assert_eq!(texts(&identified, "/properties/theme"), themes, "{name}");
        let place = &features(server, &format!("/api/places?q={name}"))[0];
        assert_eq!(texts(place["properties"]["themes"].as_array().unwrap(), ""), themes, "{name}");
        assert_eq!(features(server, &format!("/api/places?q={name}&imagery=true")).is_empty(), themes.is_empty());
    }
}

#[test]
fn no_imagery_is_claimed_in_a_transparent_corner_or_hole_and_none_is_missed() {
    let (terra, points) = loaded();
    let server = terra.serve(&[]);
    assert_identify_and_places_are_right(&server, &points);

    let coverage = features(&server, "/api/coverage");
    let items = features(&server, "/stac/search");
    for (name, themes) in POINTS {
        let point @ [lon, lat] = serde_json::from_value(points[name].clone()).unwrap();
        assert_eq!(texts(coverage.iter().filter(|theme| holds(theme, point)), "/properties/theme"), themes, "{name}");
        assert_eq!(texts(items.iter().filter(|item| holds(item, point)), "/collection"), themes, "{name}");
        let found = features(&server, &format!("/stac/search?bbox={lon},{lat},{},{}", lon + 1e-6, lat + 1e-6));
        assert_eq!(texts(&found, "/collection"), themes, "{name}");
    }
}

#[test]
fn scenes_that_were_stored_with_no_outline_answer_for_a_point_from_their_tiles() {
    let (terra, points) = loaded();
    let warehouse = Warehouse::open_or_create(&terra.path("warehouse").as_path().into()).unwrap();
    let change = warehouse.begin(|| ()).unwrap();
    for scene in change.base().scenes(&SceneQuery::default()).unwrap() {
        change.put_scene(Scene { data_outline: DataOutline::Unknown, ..scene });
    }
    change.commit(Report::new(Action::Load)).unwrap();
    drop(warehouse);
    assert_identify_and_places_are_right(&terra.serve(&[]), &points);
}
