//! Each format holds the right pixels in the right place.

use std::collections::HashSet;

use serde_json::json;

use super::{compare, export, number};
use crate::harness::{Scene, Terra, ground};

fn loaded(scene: Scene, options: &[&str]) -> Terra {
    let terra = Terra::new();
    scene.photo(&terra.path("scene.tif"), ground(1));
    terra.ok(&[&["load", "scene.tif"], options].concat());
    terra
}

fn blobs(terra: &Terra, file: &str, table: &str) -> Vec<Vec<u8>> {
    let database = rusqlite::Connection::open(terra.path(file)).unwrap();
    let mut query = database.prepare(&format!("SELECT tile_data FROM {table}")).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_format_matches_gdal_and_carries_the_credit() {
    let scene = Scene { corner: [420_064.0, 4_510_032.0], width: 720, height: 560, ..Scene::default() };
    let terra = loaded(scene, &["--attribution", "Smith & <Sons>"]);
    let names = ["photo.tif", "photo.GPKG", "photo.mbtiles", "photo.pmtiles"];
    let reports = names.map(|name| export(&terra, &format!("photo {name}")));
    let found = compare(&terra, names, &["scene.tif"]);

    for (name, found) in names.iter().zip(&found) {
        let overview = &found["overview"];
        // In the tile formats, GDAL moves an overview's corner to a whole pixel.
        let allowed = if name.ends_with(".tif") { 0.3 } else { 0.9 };
        assert!(number(overview, "shift") < allowed && number(overview, "holes") == 0.0, "{name}: {overview}");
    }
    let [cog, geopackage, mbtiles, pmtiles] = found;
    for native in [&cog, &geopackage] {
        assert_eq!(native["code"], "32612");
        assert_eq!(native["size"], json!([720, 560]));
        assert_eq!(native["transform"], json!([420_064.0, 1.0, 0.0, 4_510_032.0, 0.0, -1.0]));
    }
    assert_eq!(cog["layout"], "COG");
    assert_eq!(cog["metadata"]["TIFFTAG_COPYRIGHT"], "Smith & <Sons>");
    assert_eq!(geopackage["metadata"]["DESCRIPTION"], "Smith & <Sons>");
    for web in [&mbtiles, &pmtiles] {
        assert_eq!(web["metadata"]["minzoom"], "0");
        assert_eq!(web["metadata"]["maxzoom"], "17");
        assert_eq!(web["metadata"]["attribution"], "Smith &amp; &lt;Sons&gt;");
    }

    let stored: HashSet<_> = terra.tiles().into_values().map(|tile| terra_tile::jpeg(&tile).to_vec()).collect();
    let copied = blobs(&terra, "photo.GPKG", "photo").into_iter().filter(|tile| stored.contains(tile)).count();
    assert_eq!(copied, 4, "the scene fills 2 × 2 tiles");
    assert_eq!(reports[1]["copied"], 4);
}

#[test]
fn a_state_plane_scene_comes_back_in_its_own_system_and_in_others() {
    let terra = loaded(Scene { epsg: 3566, corner: [1_520_000.0, 7_450_000.0], width: 300, ..Scene::default() }, &[]);
    export(&terra, "photo feet.tif --crs EPSG:3566 --resolution 1");
    export(&terra, "photo feet.gpkg --crs EPSG:3566 --resolution 1");
    export(&terra, "photo degrees.tif --crs EPSG:4326 --resolution 30cm --encoding lossless");
    let custom = "+proj=laea +lat_0=40 +lon_0=-112 +datum=WGS84 +units=ft";
    terra.ok(&["export", "photo", "custom.tif", "--crs", custom]);
    terra.ok(&["export", "photo", "custom.gpkg", "--crs", custom, "--encoding", "webp"]);

    let names = ["feet.tif", "feet.gpkg", "degrees.tif", "custom.tif", "custom.gpkg"];
    let [cog, geopackage, degrees, custom @ ..] = compare(&terra, names, &["scene.tif"]);
    for feet in [cog, geopackage] {
        assert_eq!(feet["code"], "3566");
        assert_eq!(feet["size"], json!([300, 400]));
        assert_eq!(feet["transform"], json!([1_520_000.0, 1.0, 0.0, 7_450_000.0, 0.0, -1.0]));
    }
    assert_eq!(degrees["code"], "4326");
    for found in custom {
        assert!(found["proj"].as_str().unwrap().starts_with("+proj=laea +lat_0=40 +lon_0=-112"), "{found}");
    }
}

#[test]
fn relief_keeps_its_heights_and_its_voids() {
    let terra = Terra::new();
    let terrain = |x: u32, y: u32| 1500.0 + 40.0 * (x as f32 / 23.0).sin() * (y as f32 / 17.0).cos();
    let scene = Scene { width: 600, height: 200, ..Scene::default() };
    scene.relief(&terra.path("raw.tif"), |x, y| if x + y < 90 { -9999.0 } else { terrain(x, y) });
    terra.gdal("gdal_translate", &["-q", "-a_nodata", "-9999", "raw.tif", "scene.tif"]);
    terra.ok(&["load", "scene.tif"]);
    export(&terra, "relief native.tif");
    export(&terra, "relief web.tif --crs EPSG:3857");

    let [native, web] = compare(&terra, ["native.tif", "web.tif"], &["scene.tif"]);
    assert_eq!(native["type"], "Float32");
    assert!(number(&native, "worst_error") < 0.006, "{native}");
    assert!(number(&web, "worst_error") < 0.25, "{web}");
}

#[test]
fn grey_photos_and_topo_maps_make_readable_jpeg_blocks() {
    let terra = Terra::new();
    let half_grey = |x, y| if x < 560 { [ground(2)(x, y)[0]; 3] } else { ground(2)(x, y) };
    Scene { width: 700, height: 100, ..Scene::default() }.photo(&terra.path("scene.tif"), half_grey);
    for kind in ["photo", "topo"] {
        terra.ok(&["load", "scene.tif", "--kind", kind]);
        export(&terra, &format!("{kind} {kind}.tif"));
    }
    compare(&terra, ["photo.tif", "topo.tif"], &["scene.tif"]);
}

#[test]
fn an_encoding_applies_to_every_tile() {
    let terra = loaded(Scene { width: 500, ..Scene::default() }, &[]);
    let signatures = |encoding: &str| {
        export(&terra, &format!("photo {encoding}.gpkg --encoding {encoding}"));
        let tiles = blobs(&terra, &format!("{encoding}.gpkg"), "photo");
        tiles.iter().map(|tile| tile[..3].to_vec()).collect::<HashSet<_>>()
    };
    let jpeg = b"\xff\xd8\xff".to_vec();
    let png = b"\x89PN".to_vec();
    let webp = b"RIF".to_vec();
    assert_eq!(signatures("auto"), [jpeg.clone(), png.clone()].into());
    assert_eq!(signatures("jpeg"), [jpeg].into());
    assert_eq!(signatures("lossless"), [png].into());
    assert_eq!(signatures("webp"), [webp].into());
}

#[test]
fn nothing_outside_the_box_is_exported() {
    let terra = loaded(Scene { epsg: 4326, corner: [-111.004, 40.004], pixel: 1e-5, width: 800, height: 800 }, &[]);
    for name in ["part.gpkg", "part.mbtiles"] {
        export(&terra, &format!("photo {name} --bbox -111.003,39.997,-110.997,40.003 --encoding lossless"));
    }
    let box_m2 = 512.4 * 666.2;
    for (name, table, pixel_m) in [("part.gpkg", "photo", 1.0), ("part.mbtiles", "tiles", 0.915)] {
        let pixels = terra.python("exports.compare.count_opaque_pixels", &[name, table]).as_f64().unwrap();
        let fraction = pixels * pixel_m * pixel_m / box_m2;
        assert!((0.99..1.01).contains(&fraction), "{name} holds {fraction} of the box's area");
    }
}
