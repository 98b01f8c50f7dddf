//! Which of a file's own tags are served, and which can be searched for.

use serde_json::json;
use terra_warehouse::{Action, DataOutline, Location, Report, SceneQuery, Warehouse};

use super::*;

const POINT: &str = "lon=-111.9455&lat=40.735";
/// Each holds the word that no reply may.
const HIDDEN: [(&str, &str); 4] = [
    ("TIFFTAG_ARTIST", "Jane Hidden"),
    ("TIFFTAG_IMAGEDESCRIPTION", "For the Hidden estate"),
    ("SOURCE", "C:/Users/Hidden/ortho.tif"),
    ("FLIGHT", "copied from C:/Users/Hidden"),
];

/// The default scene as the first release stored it: with every tag, an escape left on one, and no outline.
fn tagged_photo() -> Terra {
    let terra = one_photo();
    let warehouse = Warehouse::open(&Location::from(terra.path("warehouse").as_path())).unwrap();
    let mut scene = warehouse.snapshot().scenes(&SceneQuery::default()).unwrap().remove(0);
    for (name, value) in HIDDEN.into_iter().chain([("Sensor", "UltraCam"), ("COPYRIGHT", "Smith &amp; Sons")]) {
        scene.tags.insert(name.to_owned(), value.to_owned());
    }
    scene.data_outline = DataOutline::Unknown;
    let change = warehouse.begin(|| ()).unwrap();
    change.put_scene(scene);
    change.commit(Report::new(Action::Load)).unwrap();
    terra
}

#[test]
fn a_new_scene_serves_its_public_tags_just_as_gdal_reads_them() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("plain.tif"), ground(1));
    let tags = ["-mo", "SENSOR=<A> & &amp;", "-mo", "TIFFTAG_ARTIST=Jane", "-mo", "ROLL=C:/Users/jane"];
    terra.gdal("gdal_translate", &[&tags[..], &["plain.tif", "tagged.tif"]].concat());
    terra.ok(&["load", "tagged.tif"]);
    let found = terra.serve(&[]).json("/stac/search");
    assert_eq!(found["features"][0]["properties"]["terra:tags"], json!({"SENSOR": "<A> & &amp;"}));
}

#[test]
fn only_listed_tags_without_paths_are_served() {
    let terra = tagged_photo();
    let server = terra.serve(&[]);
    let public = json!({"COPYRIGHT": "Smith & Sons", "Sensor": "UltraCam"});
    assert_eq!(server.json("/stac/search")["features"][0]["properties"]["terra:tags"], public);
    assert_eq!(server.json(&format!("/api/coverage?{POINT}"))["features"][0]["properties"]["tags"], public);
}

#[test]
fn no_route_or_export_holds_a_hidden_tag() {
    let terra = tagged_photo();
    let server = terra.serve(&[]);
    let id = server.json("/stac/search")["features"][0]["id"].as_str().unwrap().to_owned();
    let identify = "REQUEST=GetFeatureInfo&QUERY_LAYERS=photo&CRS=EPSG:32612&BBOX=420000,4509600,420400,4510000\
        &WIDTH=9&HEIGHT=9&I=4&J=4";
    let query = format!("{POINT}&theme=photo&scale=10&width=50");
    let mut paths = vec![format!("/wms?{identify}")];
    for route in server.json("/openapi.json")["paths"].as_object().unwrap().keys() {
        paths.push(format!("{}?{query}", route.replace("{theme}", "photo").replace("{scene}", &id)));
    }
    paths.retain(|path| !path.contains('{'));
    let replies: Vec<_> = paths.iter().map(|path| text(&server.get(path))).collect();
    for (path, reply) in paths.iter().zip(&replies) {
        assert!(!reply.contains("Hidden"), "{path}");
    }
    let describing_the_scene = replies.iter().filter(|reply| reply.contains(&id)).count();
    assert!(describing_the_scene >= 5, "only {describing_the_scene} requests reached the scene");

    for name in ["out.tif", "out.gpkg", "out.mbtiles"] {
        terra.ok(&["export", "photo", name]);
        assert!(!String::from_utf8_lossy(&std::fs::read(terra.path(name)).unwrap()).contains("Hidden"), "{name}");
    }
}

#[test]
fn a_search_finds_a_tag_only_as_it_is_served() {
    let terra = tagged_photo();
    let server = terra.serve(&[]);
    let found = |name: &str, value: &str| {
        let tag = format!("{name}={value}").replace('&', "%26").replace(' ', "+");
        let counts = ["/stac/search?", "/stac/search?bbox=-112,40,-111,41&", "/stac/collections/photo/items?"]
            .map(|path| server.json(&format!("{path}tag={tag}"))["numberReturned"].as_u64().unwrap());
        counts.iter().sum::<u64>()
    };
    assert_eq!(found("Sensor", "UltraCam"), 3);
    assert_eq!(found("COPYRIGHT", "Smith & Sons"), 3);
    assert_eq!(found("COPYRIGHT", "Smith & Daughters"), 0);
    for (name, value) in HIDDEN {
        assert_eq!(found(name, value), 0, "{name}");
    }
}
