//! `/api/places` and `/api/places/nearest`.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{TOWNS, property, with_towns};
use crate::harness::Terra;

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
    terra.ok(&["init"]);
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
        assert_eq!(reply.status, 400, "{query}");
        assert_eq!(problem["parameter"], parameter, "{query}");
    }
}

#[test]
fn a_running_server_follows_an_import_and_its_undo() {
    let terra = Terra::new();
    terra.ok(&["init"]);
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
    assert!(coordinates["notice"].as_str().unwrap().contains("No place names are imported"));

    fs::write(terra.path("towns.csv"), TOWNS).unwrap();
    terra.ok(&["places", "import", "towns.csv"]);
    await_count(2);
    terra.ok(&["undo"]);
    await_count(0);
}

#[test]
fn the_status_page_tells_of_an_import_without_naming_its_folder() {
    let terra = Terra::new();
    let towns = terra.path("a client/towns.csv");
    fs::write(&towns, format!("{TOWNS}Nowhere,,,0,0\n")).unwrap();
    terra.run(&["places", "import", towns.to_str().unwrap()]).exits(3);

    let status = terra.serve(&[]).status().to_string();
    assert!(status.contains("towns.csv: table, 3 imported, 1 rejected"), "{status}");
    assert!(status.contains("the position is 0, 0"), "{status}");
    assert!(!status.contains("a client"), "{status}");
}
