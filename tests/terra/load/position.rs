//! A spot in a scene lands where GDAL and PROJ say that it is.

use serde_json::Value;
use terra_raster::Pixel;

use super::{Stored, Window, drawn};
use crate::harness::{Scene, Terra, ground};

/// `spot(path, lon, lat, crs, ...)` writes a scene with a bright spot at that place, and prints where GDAL finds it.
const SPOT: &str = r#"
def spot(path, lon, lat, crs, step=(1, 0, 0, -1), after=lambda path: None, own_crs=True, **how):
    x, y, _ = osr.CoordinateTransformation(system("EPSG:4326"), system(crs)).TransformPoint(lon, lat)
    at = (x - 40 * (step[0] + step[1]), step[0], step[1], y - 40 * (step[2] + step[3]), step[2], step[3])
    rows, columns = np.mgrid[:80, :80] + 0.5
    pixels = (60 + 180 * np.exp(-((rows - 40) ** 2 + (columns - 40) ** 2) / 30)).astype("u1")[None]
    write(path, pixels, crs=crs if own_crs else None, at=at, **how)
    after(path)
    scene = gdal.Open(path)
    epsg = (32601 if lat >= 0 else 32701) + int((lon + 180) // 6)
    source = scene.GetSpatialRef() or system(crs)
    found = osr.CoordinateTransformation(source, system(f"EPSG:{epsg}")).TransformPoint(*gdal.ApplyGeoTransform(scene.GetGeoTransform(), 40, 40))
    print(json.dumps({"path": path, "zone": f"{epsg % 100}{'N' if lat >= 0 else 'S'}", "at": found[:2]}))
"#;

/// How many pixels the stored spot is from `expected`.
fn miss(stored: &Stored, scale: u8, zone: &str, expected: [f64; 2]) -> f64 {
    let pixel_m = 2f64.powi(i32::from(scale) - 10);
    let corner =
        [(expected[0] / pixel_m).round() - 25.0, (expected[1] / pixel_m).round() + 25.0].map(|pixels| pixels * pixel_m);
    let picture = stored.picture(Window { theme: "photo", scale, zone, corner, size: [50, 50] });
    let mut sums = [0.0; 3];
    for (x, y) in picture.rect().cells(1, 1) {
        let weight = (f64::from(picture.get(x as u32, y as u32).0[0]) - 80.0).max(0.0);
        sums = [sums[0] + weight, sums[1] + weight * (x as f64 + 0.5), sums[2] + weight * (y as f64 + 0.5)];
    }
    (sums[1] / sums[0] - (expected[0] - corner[0]) / pixel_m)
        .hypot(sums[2] / sums[0] - (corner[1] - expected[1]) / pixel_m)
}

#[track_caller]
fn assert_placed(terra: &Terra, script: &str, options: &[&str]) {
    let spots = terra.python(&format!("{SPOT}\n{script}"));
    let (loaded, stored) = (terra.json(&[&["load", "in"], options].concat()), terra.stored());
    assert_eq!(loaded["scenes"].as_array().unwrap().len(), spots.lines().count());
    for spot in spots.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let path = spot["path"].as_str().unwrap();
        let scene = loaded["scenes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|scene| scene["path"].as_str().unwrap().ends_with(path))
            .unwrap();
        let at = [0, 1].map(|axis| spot["at"][axis].as_f64().unwrap());
        let miss = miss(&stored, scene["scale"].as_u64().unwrap() as u8, spot["zone"].as_str().unwrap(), at);
        assert!(miss < 0.125, "{path} is {miss} pixels out: {scene}");
    }
}

#[test]
fn coded_systems_datums_and_odd_grids_are_placed() {
    let script = r#"
spot("in/utm.tif", -111.9, 40.7, "EPSG:26912", (0.6, 0, 0, -0.6))
spot("in/us-feet.tif", -111.8, 40.7, "EPSG:3566")
spot("in/feet.tif", -122.7, 45.5, "EPSG:2913", (3, 0, 0, -3))
spot("in/nad27.tif", -85.7, 40.0, "EPSG:26716", (2.4384, 0, 0, -2.4384))
spot("in/britain.tif", -1.5, 52.0, "EPSG:27700")
spot("in/north-first.tif", 174.8, -41.3, "EPSG:2193")
spot("in/degrees.tif", 11.5, 43.0, "EPSG:4326", (1e-5, 0, 0, -1e-5))
spot("in/mercator.tif", -122.3, 37.9, "EPSG:3857")
spot("in/rotated.tif", -111.7, 40.7, "EPSG:32612", (0.8, 0.6, 0.6, -0.8))
spot("in/south-up.tif", -111.6, 40.7, "EPSG:32612", (1, 0, 0, 1))
spot("in/point.tif", -111.5, 40.7, "EPSG:32612", edit=lambda scene: scene.SetMetadataItem("AREA_OR_POINT", "Point"))
spot("in/polar.tif", -50.0, 75.0, "EPSG:3413", (10, 0, 0, -10))
"#;
    assert_placed(&Terra::new(), script, &[]);
}

#[test]
fn user_defined_geokeys_are_placed() {
    let script = r#"
for index, projection in enumerate([
    "tmerc +lat_0=38 +lon_0=-79 +k=0.9999 +x_0=200000 +units=us-ft", "lcc +lat_0=36 +lon_0=-79.5 +lat_1=37 +lat_2=39.5 +y_0=1000 +units=ft",
    "lcc +lat_0=38 +lat_1=38 +lon_0=-79 +k_0=0.999", "aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5", "laea +lat_0=45 +lon_0=-100",
    "omerc +lat_0=38 +lonc=-79 +alpha=323.13 +gamma=323.13 +k=0.9999 +no_uoff", "omerc +lat_0=38 +lonc=-79 +alpha=30 +gamma=20",
    "merc +lon_0=-70 +lat_ts=30", "merc +lon_0=-70 +k=0.9", "stere +lat_0=90 +lat_ts=70 +lon_0=-45", "sterea +lat_0=40 +lon_0=-80 +k=0.9999",
    "poly +lat_0=37 +lon_0=-79", "cass +lat_0=37 +lon_0=-79", "eqdc +lat_1=33 +lat_2=45 +lon_0=-96", "sinu +lon_0=-70", "aeqd +lat_0=37 +lon_0=-79",
]):
    spot(f"in/{index}.tif", -79 + index / 50, 38, f"+proj={projection} +datum=NAD83")
spot("in/bound.tif", 9, 50, "+proj=tmerc +lon_0=9.1 +x_0=3500000 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7")
spot("in/esri.tif", -100, 40, "ESRI:54009", (10, 0, 0, -10))
"#;
    assert_placed(&Terra::new(), script, &[]);
}

#[test]
fn web_mercator_from_before_it_had_a_code_is_not_taken_for_mercator() {
    let terra = Terra::new();
    let expected = terra.python(&format!(
        r#"{SPOT}
spot("coded.tif", -122.3, 37.9, "EPSG:3857")
old, coded = system("+proj=merc +datum=WGS84"), gdal.Open("coded.tif")
old.SetProjCS("Google Maps Global Mercator")
write("old.tif", coded.ReadAsArray()[None], crs=old.ExportToWkt(), at=coded.GetGeoTransform())
"#
    ));
    terra.ok(&["load", "old.tif"]);
    let at = serde_json::from_value(serde_json::from_str::<Value>(&expected).unwrap()["at"].take()).unwrap();
    assert!(miss(&terra.stored(), 9, "10N", at) < 0.125);
}

#[test]
fn sidecars_place_a_scene() {
    let script = r#"
def prj(form):
    return lambda path: text(path[:-4] + ".PRJ", "\ufeff" + system("EPSG:2927").ExportToWkt([f"FORMAT={form}", "MULTILINE=YES"]))
with gdal.config_option("GDAL_PAM_ENABLED", "NO"):
    spot("in/esri.png", -122.4, 47.0, "EPSG:2927", own_crs=False, options="WORLDFILE=YES", after=prj("WKT1_ESRI"))
    spot("in/ogc.tif", -122.3, 47.0, "EPSG:2927", (2, 1, 1, -2), own_crs=False, options="PROFILE=BASELINE TFW=YES", after=prj("WKT1"))
    spot("in/wkt2.png", -122.2, 47.0, "EPSG:2927", own_crs=False, options="WORLDFILE=YES", after=prj("WKT2"))
spot("in/aux.png", -122.1, 47.0, "EPSG:2927")
"#;
    assert_placed(&Terra::new(), script, &[]);
}

#[test]
fn a_scene_goes_into_every_zone_that_it_touches() {
    let terra = Terra::new();
    let script = r#"
spot("in/seam.tif", -77.99999, 36.6, "EPSG:26917")
spot("in/equator.tif", 33.0, -0.0002, "EPSG:32636")
spot("in/fiji.tif", -179.99999, -16.8, "EPSG:32760")
spot("in/aleutians.tif", 179.99999, 51.9, "EPSG:4326", (1e-5, 0, 0, -1e-5))
"#;
    assert_placed(&terra, script, &[]);
    let stored = terra.stored();
    let mut zones: Vec<String> =
        stored.0.keys().filter(|(_, key)| key.scale.get() == 23).map(|(_, key)| key.zone.to_string()).collect();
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
    assert!(terra.stored().0.keys().all(|(_, key)| key.extent().min_y < 9_330_000.0));
}

#[test]
fn a_scene_with_no_system_is_rejected_until_one_is_named() {
    let terra = Terra::new();
    terra.python("write('bare.tif', ground(), crs=None)");
    terra.run(&["load", "bare.tif"]).exits(3).says("bare.tif: no coordinate system").says("--crs");
    terra.run(&["load", "bare.tif", "--crs", "Utah"]).exits(1).says("--crs");
    terra.ok(&["load", "bare.tif", "--crs", "epsg:32612"]);
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 400 * 400);
}

#[test]
fn a_foreign_proj_data_changes_nothing() {
    let [plain, foreign] = [(); 2].map(|()| Terra::new());
    for terra in [&plain, &foreign] {
        Scene { epsg: 26712, ..Scene::default() }.photo(&terra.path("scene.tif"), ground(0));
    }
    plain.ok(&["load", "scene.tif"]);
    std::fs::write(foreign.path("proj/proj.db"), "another version's database").unwrap();
    let variables = ["PROJ_DATA", "PROJ_LIB", "PROJ_USER_WRITABLE_DIRECTORY"].map(|name| (name, foreign.path("proj")));
    assert!(
        foreign
            .command(&["load", "scene.tif"])
            .envs(variables)
            .env("PROJ_NETWORK", "ON")
            .output()
            .unwrap()
            .status
            .success()
    );
    plain.stored().assert_same(&foreign.stored());
    assert!(plain.stored().picture(Window::of("photo")).get(200, 300).is_empty(), "NAD27 moves it some 200 m north");
}

#[test]
fn a_datum_grid_is_used_in_either_of_its_forms() {
    // Germany's grid, by name, with a shift of one second north and two west everywhere.
    let script = r#"
shifts = np.ones((4, 11, 13), "f4") * np.array([1, 2, 0, 0], "f4")[:, None, None]
def describe(scene):
    scene.SetMetadata({"TYPE": "HORIZONTAL_OFFSET", "AREA_OR_POINT": "Point"})
    scene.GetRasterBand(1).SetDescription("latitude_offset")
    scene.GetRasterBand(2).SetDescription("longitude_offset")
grid = dict(crs="EPSG:4314", at=(4.5, 1, 0, 56.5, 0, -1))
write("new/de_adv_BETA2007.tif", shifts * np.array([1, -1, 0, 0], "f4")[:, None, None], "COMPRESS=DEFLATE PREDICTOR=3 INTERLEAVE=BAND", edit=describe, **grid)
import struct
record = lambda name, value: name.ljust(8).encode() + (value.ljust(8).encode() if isinstance(value, str) else struct.pack("<d" if isinstance(value, float) else "<q", value))
header = dict(NUM_OREC=11, NUM_SREC=11, NUM_FILE=1, GS_TYPE="SECONDS", VERSION="", SYSTEM_F="", SYSTEM_T="", MAJOR_F=0., MINOR_F=0., MAJOR_T=0., MINOR_T=0.,
              SUB_NAME="A", PARENT="NONE", CREATED="", UPDATED="", S_LAT=46 * 3600., N_LAT=56 * 3600., E_LONG=-17 * 3600., W_LONG=-5 * 3600., LAT_INC=3600., LONG_INC=3600., GS_COUNT=143)
text("old/BETA2007.gsb", "")
open("old/BETA2007.gsb", "wb").write(b"".join(record(*field) for field in header.items()) + shifts.transpose(1, 2, 0).tobytes())
rows, columns = np.mgrid[:80, :80] + 0.5
write("scene.tif", (60 + 180 * np.exp(-((rows - 40) ** 2 + (columns - 40) ** 2) / 30)).astype("u1")[None], crs="EPSG:4314", at=(9 - 4e-4, 1e-5, 0, 50 + 4e-4, 0, -1e-5))
print(json.dumps(osr.CoordinateTransformation(system("EPSG:4326"), system("EPSG:32632")).TransformPoint(9 - 2 / 3600, 50 + 1 / 3600)[:2]))
"#;
    for folder in ["old", "new"] {
        let terra = Terra::new();
        let expected = serde_json::from_str(&terra.python(script)).unwrap();
        terra.ok(&["load", "scene.tif", "--grids", folder]);
        assert!(miss(&terra.stored(), 9, "32N", expected) < 0.125, "{folder}");
    }
}
