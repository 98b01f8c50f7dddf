//! Zones, vintages and scales make one picture.

use super::{compare, export, number};
use crate::harness::{Scene, Terra, ground};

/// In levels. No pixel of a seam, a fringe or a wrong layer would be this close to GDAL's.
const MAX_ERROR: f64 = 25.0;

fn flat(colour: [u8; 3]) -> impl Fn(u32, u32) -> [u8; 3] {
    move |_, _| colour
}

/// The red, green, blue and alpha at some positions in a file's own system.
fn colours(terra: &Terra, file: &str, places: &[[f64; 2]]) -> Vec<[u8; 4]> {
    let at = |[x, y]: &[f64; 2]| {
        let values = terra.gdal("gdallocationinfo", &["-valonly", "-geoloc", file, &x.to_string(), &y.to_string()]);
        values.lines().map(|value| value.parse().unwrap()).collect::<Vec<u8>>().try_into().unwrap()
    };
    places.iter().map(at).collect()
}

#[track_caller]
fn assert_near(found: &[[u8; 4]], expected: &[[u8; 4]]) {
    let is_near = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) < 12);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[test]
fn there_is_no_seam_where_four_zones_meet_at_the_equator_and_180_degrees() {
    let terra = Terra::new();
    // An older vintage shows through any crack in the newer one.
    let scene = Scene { epsg: 32660, corner: [833_700.0, 256.0], pixel: 1.0, width: 560, height: 512 };
    scene.photo(&terra.path("old.tif"), flat([250, 20, 250]));
    let gentle = |x: u32, y: u32| ground(3)(x, y).map(|level| level / 2 + 64);
    scene.photo(&terra.path("new.tif"), gentle);
    terra.ok(&["load", "old.tif", "--vintage", "2001"]);
    terra.ok(&["load", "new.tif", "--vintage", "2002"]);
    assert_eq!(terra.json(&["status"])["themes"][0]["vintages"][1]["zones"].as_array().unwrap().len(), 4);

    let options = [
        "--crs EPSG:32660",
        "--crs EPSG:32701 --resolution 0.7",
        "--crs EPSG:3832 --resolution 4",
        "--crs EPSG:4326",
        "--crs EPSG:3857 --resolution 0.2 --bbox 179.9997,-0.0003,-179.9997,0.0003",
    ];
    let names = ["north.tif", "south.tif", "coarse.tif", "degrees.tif", "enlarged.tif"];
    for (name, options) in names.iter().zip(options) {
        export(&terra, &format!("photo {name} --encoding lossless {options}"));
    }
    for (name, found) in names.iter().zip(compare(&terra, names, &["new.tif"])) {
        assert!(number(&found, "worst_error") < MAX_ERROR, "{name}: {found}");
    }

    export(&terra, "photo both.mbtiles");
    let database = rusqlite::Connection::open(terra.path("both.mbtiles")).unwrap();
    let corners =
        "SELECT count(*) FROM tiles WHERE zoom_level = 10 AND tile_column IN (0, 1023) AND tile_row IN (511, 512)";
    assert_eq!(database.query_row(corners, [], |row| row.get(0)), Ok(4));
}

#[test]
fn a_fine_scene_just_past_a_zones_edge_is_not_hidden_by_the_other_zones_coarse_tile() {
    let terra = Terra::new();
    // 78° W is at easting 767,990 here.
    let coarse = Scene { epsg: 32617, corner: [767_200.0, 4_066_400.0], pixel: 16.0, width: 100, height: 100 };
    coarse.photo(&terra.path("in/coarse.tif"), flat([200, 60, 60]));
    let fine = Scene { corner: [768_200.0, 4_065_800.0], pixel: 1.0, width: 200, height: 200, ..coarse };
    fine.photo(&terra.path("in/fine.tif"), flat([60, 60, 200]));
    terra.ok(&["load", "in", "--vintage", "2020"]);
    export(&terra, "photo out.tif --crs EPSG:32617 --resolution 16 --encoding lossless");
    let found = colours(&terra, "out.tif", &[[768_300.0, 4_065_700.0], [767_990.0, 4_065_700.0]]);
    assert_near(&found, &[[60, 60, 200, 255], [200, 60, 60, 255]]);
}

#[test]
fn the_newest_vintage_is_on_top_even_if_it_is_coarser() {
    let terra = Terra::new();
    let old = Scene::default();
    old.photo(&terra.path("old.tif"), flat([200, 60, 60]));
    Scene { corner: [420_200.0, 4_510_000.0], pixel: 4.0, width: 100, height: 50, ..old }
        .photo(&terra.path("new.tif"), flat([60, 200, 60]));
    terra.ok(&["load", "new.tif", "--vintage", "2021-06-14"]);
    terra.ok(&["load", "old.tif", "--vintage", "2021"]);

    let report = export(&terra, "photo all.gpkg");
    assert_eq!(report["copied"], 3, "three of the older vintage's four tiles are uncovered: {report}");
    let places = [[420_100.0, 4_509_900.0], [420_300.0, 4_509_900.0], [420_500.0, 4_509_700.0]];
    assert_near(&colours(&terra, "all.gpkg", &places), &[[200, 60, 60, 255], [60, 200, 60, 255], [0; 4]]);
    export(&terra, "photo@2021 old.gpkg");
    assert_near(&colours(&terra, "old.gpkg", &places[1..2]), &[[200, 60, 60, 255]]);
}

#[test]
fn a_coarse_scene_is_enlarged_but_a_fine_scene_grows_no_fringe() {
    let terra = Terra::new();
    // The fine scene hangs over the coarse one's edge, and its own edges cut through coarse pixels.
    let coarse = Scene { corner: [420_000.0, 4_510_016.0], pixel: 8.0, width: 40, height: 56, ..Scene::default() };
    coarse.photo(&terra.path("in/coarse.tif"), |x, y| [100 + x as u8, 120, 90 + y as u8]);
    let fine = Scene { corner: [420_219.0, 4_509_889.0], width: 263, height: 202, ..Scene::default() };
    fine.photo(&terra.path("in/fine.tif"), ground(4));
    terra.ok(&["load", "in", "--vintage", "2020"]);
    export(&terra, "photo out.tif --encoding lossless");
    compare(&terra, ["out.tif"], &["in/coarse.tif", "in/fine.tif"]);
}

#[test]
fn a_scene_of_the_whole_world_has_no_gap_in_any_zone() {
    let terra = Terra::new();
    let world = Scene { epsg: 4326, corner: [-180.0, 78.0], pixel: 0.5, width: 720, height: 312 };
    world.photo(&terra.path("world.tif"), |x, y| ground(5)(x, y).map(|level| level / 2 + 64));
    terra.ok(&["load", "world.tif"]);
    export(&terra, "photo degrees.tif --resolution 0.5 --encoding lossless");
    export(&terra, "photo web.mbtiles --resolution 80000m --encoding lossless");
    let [degrees, _] = compare(&terra, ["degrees.tif", "web.mbtiles"], &["world.tif"]);
    assert_eq!(degrees["code"], "4326");
    assert_eq!(degrees["size"][0], 720);
}

#[test]
fn a_view_is_the_same_with_the_pixel_cache_and_without() {
    let terra = Terra::new();
    for (year, shift) in [(2001, 0.0), (2002, 130.5), (2003, 131.5)] {
        let name = format!("in/{year}/scene.tif");
        Scene { corner: [420_000.0 + shift, 4_510_000.0 - shift], ..Scene::default() }
            .photo(&terra.path(&name), ground(year));
    }
    terra.ok(&["load", "in"]);
    let cached = terra.serve(&[]);
    let uncached = terra.serve(&["--cache", "0"]);
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..30 {
        let west = -111.9475 + random.f64() * 0.003;
        let south = 40.7342 + random.f64() * 0.002;
        let side = 0.0002 + random.f64() * 0.003;
        let bbox = format!("{west},{south},{},{}", west + side, south + side);
        let path = format!("/api/cutout?theme=photo&crs=EPSG:3857&format=png&bbox={bbox}");
        let with = cached.get(&path);
        let without = uncached.get(&path);
        assert_eq!((with.status, without.status), (200, 200), "{path}");
        assert!(with.body == without.body, "{path}");
    }
}
