//! The gazetteer from outside: the commands, the routes, and how both meet the warehouse and its imagery.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Scene, Server, Terra, ground};

/// The small Springfield lies under the default scene.
const TOWNS: &str = "name,state,population,lat,lon
Springfield,MO,20000,37.215,-93.298
Springfield,UT,2000,40.735,-111.945
Rockford,IA,844,43.05219,-92.94853
";

fn with_towns() -> Terra {
    let terra = Terra::new();
    fs::write(terra.path("towns.csv"), TOWNS).unwrap();
    terra.ok(&["places", "import", "towns.csv", "--credit", "County GIS"]);
    terra
}

fn property(server: &Server, path: &str, name: &str) -> Value {
    server.json(path)["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(|feature| feature["properties"][name].clone())
        .collect()
}

#[test]
fn search_and_reverse_answer_in_geojson() {
    let terra = with_towns();
    let server = terra.serve(&[]);
    let properties = json!({
        "name": "Rockford", "label": "Rockford, Iowa, United States", "kind": "town", "population": 844, "zoom": 14,
        "themes": [], "credit": "County GIS",
    });
    let geometry = json!({"type": "Point", "coordinates": [-92.94853, 43.05219]});
    let feature = json!({"type": "Feature", "id": "towns.csv:3", "geometry": geometry, "properties": properties});
    assert_eq!(server.json("/api/places?q=rokford,+ia"), json!({"type": "FeatureCollection", "features": [feature]}));

    let nearest = "/api/places/nearest?lon=-93&lat=43";
    assert_eq!(server.json(nearest)["caption"], "7 km SW of Rockford, Iowa, United States");
    for (path, populations) in [
        (nearest, json!([844, 20000, 2000])),
        (&format!("{nearest}&radius=7000"), json!([])),
        (&format!("{nearest}&radius=1000000&order=importance"), json!([20000, 844])),
        ("/api/places?bbox=-120,39,-90,45", json!([2000, 844])),
        ("/api/places?q=s&limit=1", json!([20000])),
        ("/api/places?q=springfield&near=-112,41", json!([2000, 20000])),
        ("/api/places?q=springfield&kind=lake", json!([])),
        ("/api/places?q=", json!([])),
    ] {
        assert_eq!(property(&server, path, "population"), populations, "{path}");
    }
}

#[test]
fn a_bad_parameter_is_a_400_that_names_it() {
    let terra = Terra::new();
    let server = terra.serve(&[]);
    for (query, parameter) in [
        (&*format!("?q={}", "a".repeat(201)), "q"),
        ("?q=a&limit=501", "limit"),
        ("?q=a&near=40,-111", "near"),
        ("?q=a&near=NaN,0", "near"),
        ("?bbox=0,1,1,0", "bbox"),
        ("?q=a&imagery=maybe", "imagery"),
        ("/nearest?lon=1", "lat"),
        ("/nearest?lon=1&lat=1&radius=-1", "radius"),
        ("/nearest?lon=1&lat=1&order=importance", "radius"),
    ] {
        let reply = server.get(&format!("/api/places{query}"));
        let problem: Value = serde_json::from_slice(&reply.body).unwrap();
        assert_eq!((reply.status, problem["parameter"].as_str()), (400, Some(parameter)), "{query}");
    }
}

#[test]
fn a_running_server_follows_an_import_and_its_undo() {
    let terra = Terra::new();
    let server = terra.serve(&[]);
    let await_count = |count: usize| {
        let start = Instant::now();
        while server.json("/api/places?q=springfield")["features"].as_array().unwrap().len() != count {
            assert!(start.elapsed() < Duration::from_secs(30), "the server never saw the change");
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    let coordinates = server.json("/api/places?q=15T+500000+4760815");
    assert_eq!(coordinates["features"][0]["properties"]["name"], "43.00000° N, 93.00000° W");
    assert!(coordinates["notice"].as_str().unwrap().contains("terra places import"));

    fs::write(terra.path("towns.csv"), TOWNS).unwrap();
    terra.ok(&["places", "import", "towns.csv"]);
    await_count(2);
    terra.ok(&["undo"]);
    await_count(0);
}

#[test]
fn imagery_lifts_a_place_only_for_those_who_may_see_it() {
    let terra = with_towns();
    Scene::default().photo(&terra.path("site.tif"), ground(1));
    terra.ok(&["load", "site.tif", "--theme", "acme", "--private"]);
    let output = terra.ok(&["token", "create", "client", "--theme", "acme"]);
    let token = output.split_whitespace().find(|word| word.starts_with("terra_")).unwrap();
    let server = terra.serve(&[]);
    for (path, with_token, without) in [
        ("/api/places?q=springfield", json!([["acme"], []]), json!([[], []])),
        ("/api/places?q=springfield&imagery=true", json!([["acme"]]), json!([])),
        ("/api/places?q=40.735,-111.945", json!([["acme"]]), json!([[]])),
        ("/api/places/nearest?lon=0&lat=0&imagery=true", json!([["acme"]]), json!([])),
    ] {
        assert_eq!(property(&server, &format!("{path}&token={token}"), "themes"), with_token, "{path}");
        assert_eq!(property(&server, path, "themes"), without, "{path}");
    }
    assert_eq!(property(&server, "/api/places?q=springfield", "population"), json!([20000, 2000]));
}

#[test]
fn rejected_rows_change_the_exit_status_and_reach_the_log() {
    let terra = Terra::new();
    fs::write(terra.path("in/towns.csv"), format!("{TOWNS}Nowhere,,,0,0\n")).unwrap();
    fs::write(terra.path("in/readme.txt"), "About these names").unwrap();
    terra.run(&["places", "import", "in"]).exits(3).says("towns.csv:5: the position is 0, 0");
    terra.run(&["log"]).exits(0).says("towns.csv:5");

    terra.run(&["places", "import", "in/readme.txt"]).exits(1).says("`latitude`");
    terra.run(&["places", "import", "absent.csv"]).exits(1).says("absent.csv");
    terra.run(&["places", "search", "springfield", "ut"]).exits(0).says("Springfield, Utah, United States");
    assert_eq!(terra.json(&["places", "search", "-93, 43"])["places"][0]["lat"], 43.0);
}

#[test]
fn names_outlive_a_damaged_copy_and_scrub_repairs_it() {
    let terra = with_towns();
    let copy = fs::read_dir(terra.path("warehouse/mirror-1/attachments")).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&copy).unwrap();
    fs::remove_file(&copy).unwrap();
    fs::write(&copy, vec![0; whole.len()]).unwrap();
    terra.run(&["places", "search", "rockford"]).exits(0).says("Rockford, Iowa");
    terra.run(&["scrub"]);
    assert!(fs::read(&copy).unwrap() == whole);
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let terra = Terra::new();
    assert!(terra.ok(&["completions", "bash"]).contains("--near"));
    terra.ok(&["man", "."]);
    assert!(fs::read_to_string(terra.path("terra-places-import.1")).unwrap().contains("GeoNames"));
}

#[test]
fn imagery_is_found_among_thousands_of_scenes_in_one_town() {
    use terra_gazetteer::{Filter, Gazetteer, Imagery, Search};
    use terra_warehouse::{Scene, SceneId};

    use crate::storage::toy;

    let folder = tempfile::tempdir().unwrap();
    let (location, corner) =
        (folder.path().into(), |x: u32, y: u32| [x, y].map(|step| 40.0 + f64::from(step) * 0.0003));
    let change = toy::begin(&location);
    change.set_theme(toy::theme(false));
    for (x, y) in (0..3600).map(|at| (at % 60, at / 60)).filter(|(x, y)| (x + y) % 2 == 0) {
        let ([west, south], [east, north]) = (corner(x, y), corner(x + 1, y + 1));
        change.put_scene(Scene {
            id: SceneId::of(format!("{x} {y}").as_bytes()),
            bounds: terra_grid::Bounds { west, south, east, north },
            footprint: geo::Rect::new((west, south), (east, north)).to_polygon().into(),
            zones: vec!["37N".parse().unwrap()],
            ..toy::scene(1)
        });
    }
    change.commit(toy::report("load")).unwrap();

    let snapshot = terra_warehouse::Warehouse::open(&location).unwrap().snapshot();
    let (imagery, mut random) = (Imagery::all(&snapshot), fastrand::Rng::with_seed(9));
    for (x, y) in std::iter::repeat_with(|| (random.u32(..60), random.u32(..60))).take(200) {
        let [lon, lat] = corner(x, y).map(|degrees| degrees + 0.00015);
        let search = Search { text: &format!("{lat:.5} N {lon:.5} E"), near: None, limit: 1 };
        let found = Gazetteer::default().search(&search, &Filter::default(), &imagery).unwrap();
        assert_eq!(found[0].themes.is_empty(), (x + y) % 2 == 1, "{x}, {y}");
    }
}
