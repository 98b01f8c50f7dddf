//! An export that cannot be made says why, and changes nothing.

use std::fs;

use crate::harness::{Scene, Terra, ground};

fn loaded() -> Terra {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("scene.tif"), ground(1));
    terra.ok(&["load", "scene.tif"]);
    terra
}

#[test]
fn a_file_is_replaced_only_when_asked_and_only_by_a_whole_one() {
    let terra = loaded();
    let path = terra.path("out.tif");
    fs::write(&path, "precious").unwrap();
    terra.run(&["export", "photo", "out.tif"]).exits(1).says("--overwrite");
    terra.run(&["export", "photo", "out.tif", "--overwrite", "--bbox", "0,0,1,1"]).exits(1).says("no imagery");
    assert_eq!(fs::read(&path).unwrap(), b"precious");
    terra.ok(&["export", "photo", "out.tif", "--overwrite"]);
    assert!(fs::read(&path).unwrap().starts_with(b"II*\0"));
}

#[test]
fn a_bad_request_names_its_cause_and_leaves_no_file() {
    let terra = loaded();
    let folder = terra.path("out/file").with_file_name("");
    for (arguments, status, words) in [
        ("photo out/a.png", 2, ".tif, .gpkg, .mbtiles or .pmtiles"),
        ("photo out/a.tif --bbox -111,41,-110,40", 2, "south below north"),
        ("photo out/a.tif --crs EPSG:1", 2, "unknown coordinate system"),
        ("photo out/a.tif --resolution -1", 2, "above zero"),
        ("topo out/a.tif", 1, "no imagery is loaded as topo"),
        ("photo@1999 out/a.gpkg", 1, "no imagery is loaded as photo@1999"),
        ("photo out/a.pmtiles --bbox 10,10,11,11", 1, "no imagery in that area"),
        ("photo out/a.mbtiles --crs EPSG:3566", 1, "always in Web Mercator"),
        ("photo out/a.tif --crs EPSG:4326 --resolution 2", 1, "write 2m"),
        ("photo out/a.tif --encoding webp", 1, "jpeg or lossless"),
        ("photo out/a.tif --resolution 0.0001", 1, "coarser --resolution"),
        ("photo out/a.gpkg --resolution 0.0001", 1, "coarser --resolution"),
        ("photo out/missing/a.tif", 1, "cannot write out/missing/a.tif"),
    ] {
        terra.run(&["export"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).exits(status).says(words);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0, "{arguments}");
    }
}

#[test]
fn imagery_that_no_mirror_can_read_fails_the_export_rather_than_leave_a_hole() {
    let terra = loaded();
    terra.lose_every_copy(&terra.stored().jpeg("10/12N/2100/22548"));
    terra.run(&["export", "photo", "out.tif"]).exits(1).says("mirror");
    assert!(!terra.path("out.tif").exists());
}
