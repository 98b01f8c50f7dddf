//! Differences, colour relief and their legends.

use serde_json::{Value, json};

use super::*;

const CHANGE: &str = "relief@2020..2021";
/// The north-west tile of the default scene.
const NORTH_WEST: &str = "10/12N/2100/22549";
const WHOLE_SCENE: &str = "CRS=EPSG:32612&BBOX=420000,4509600,420400,4510000";
/// Columns 20 to 80 and rows 20 to 80, which hold the pit and its rim.
const ROUND_THE_PIT: &str = "CRS=EPSG:32612&BBOX=420020,4509920,420080,4509980";

/// A plain at 100 m, with a plateau at 500 m in the south.
fn before(_: u32, y: u32) -> f32 {
    if y < 300 { 100.0 } else { 500.0 }
}

/// A pit of 4 m has been dug at (50, 50), and a heap of 2 m made at (150, 50).
fn after(x: u32, y: u32) -> f32 {
    let is_near = |column: u32| x.abs_diff(column) < 20 && y.abs_diff(50) < 20;
    before(x, y) - if is_near(50) { 4.0 } else { 0.0 } + if is_near(150) { 2.0 } else { 0.0 }
}

fn load_heights(terra: &Terra, vintage: &str, scene: Scene, height: impl Fn(u32, u32) -> f32) {
    let name = format!("{vintage}.tif");
    scene.relief(&terra.path(&name), height);
    terra.ok(&["load", &name, "--vintage", vintage, "--z-units", "m"]);
}

/// The earlier survey has a void round (100, 150).
fn two_surveys() -> Terra {
    let terra = Terra::new();
    let is_void = |x: u32, y: u32| x.abs_diff(100) < 10 && y.abs_diff(150) < 10;
    load_heights(&terra, "2020", Scene::default(), |x, y| if is_void(x, y) { f32::NAN } else { before(x, y) });
    load_heights(&terra, "2021", Scene::default(), after);
    terra
}

#[track_caller]
fn colours(terra: &Terra, server: &Server, path: &str, places: &[&str]) -> Value {
    let reply = server.get(path);
    assert_eq!(reply.status, 200, "{path}: {}", text(&reply));
    std::fs::write(terra.path("picture"), reply.body).unwrap();
    terra.python("serving.colours.colours", &[&["picture"], places].concat())
}

fn map(layers: &str, area: &str, rest: &str) -> String {
    format!("/wms?REQUEST=GetMap&FORMAT=image/png&TRANSPARENT=TRUE&WIDTH=400&HEIGHT=400&LAYERS={layers}&{area}&{rest}")
}

#[test]
fn an_exported_difference_is_gdals_in_every_unit() {
    let terra = Terra::new();
    // The earlier survey is coarser, and covers only the western 300 m of the later one.
    let coarse = Scene { pixel: 2.0, width: 150, height: 200, ..Scene::default() };
    load_heights(&terra, "2020", coarse, |x, y| 100.0 + x as f32 / 10.0 - y as f32 / 20.0);
    load_heights(&terra, "2021", Scene::default(), |x, y| 8000.0 + (x as f32 / 30.0).sin() * y as f32 / 10.0);

    // At these sizes, the two feet are 16 mm apart.
    for (unit, name, metres) in
        [("m", "metre", 1.0), ("ft", "foot", 0.3048), ("us-ft", "US survey foot", 1200.0 / 3937.0)]
    {
        terra.ok(&["export", CHANGE, "change.tif", "--unit", unit, "--overwrite"]);
        let arguments = ["change.tif", "2020.tif", "2021.tif", &f64::to_string(&metres)];
        let found = terra.python("serving.colours.against_gdal", &arguments);
        assert_eq!(
            [&found["unit"], &found["pixels"], &found["unlike_masks"]],
            [&json!(name), &json!(120_000), &json!(0)]
        );
        assert!(found["worst_m"].as_f64().unwrap() < 0.008, "{found}");
    }

    let legend = &terra.json(&["export", CHANGE, "change.gpkg", "--range", "-1,1"])["legend"];
    assert_eq!(*legend, json!({"title": "Change in height", "unit": "m", "ramp": "rdbu", "range": [-1.0, 1.0]}));
    terra.run(&["export", "relief@2019..2021", "none.tif"]).exits(1).says("relief@2019");
    terra.run(&["export", "relief", "shade.gpkg", "--unit", "ft"]).exits(1).says("only a .tif holds heights");
    terra.run(&["withdraw", CHANGE]).exits(1).says("name each date");
}

#[test]
fn a_difference_has_its_legends_colours_by_every_route_and_follows_both_dates() {
    let terra = two_surveys();
    let server = terra.serve(&[]);
    let legend = server.json(&format!("/api/legend?theme={CHANGE}"));
    assert_eq!(legend["labels"], json!(["-4", "0", "+4"]));
    let [cut, level, fill] = [0, 16, 32].map(|index| &legend["colours"][index]);
    assert_eq!([cut, fill], ["#67001f", "#042f60"]);

    let tile = format!("/tiles/{CHANGE}/{NORTH_WEST}");
    let [lon, lat] = degrees(&server, "12N", 420_100.0, 4_509_900.0);
    let cutout = format!("/api/cutout?theme={CHANGE}&lon={lon}&lat={lat}&width=200&format=png");
    for path in [tile.clone(), cutout, map(CHANGE, WHOLE_SCENE, "")] {
        assert_eq!(
            colours(&terra, &server, &path, &["50,50", "100,100", "100,150"]),
            json!([cut, level, null]),
            "{path}"
        );
    }
    assert_eq!(colours(&terra, &server, &format!("{tile}?range=-2,2"), &["150,50"]), json!([fill]));
    assert_eq!(colours(&terra, &server, &format!("/tiles/relief@2021..2020/{NORTH_WEST}"), &["50,50"]), json!([fill]));
    let bar = colours(&terra, &server, &format!("/wms?REQUEST=GetLegendGraphic&LAYER={CHANGE}"), &["8,30", "262,30"]);
    assert_eq!(bar, json!([cut, fill]));
    // The range is the difference's, and leaves the hillshade beneath it grey.
    let stacked = map(&format!("relief,{CHANGE}"), WHOLE_SCENE, "RANGE=-2,2");
    assert_eq!(colours(&terra, &server, &stacked, &["150,50", "100,150"]), json!([fill, "#b5b5b5"]));

    let change_at = |easting, northing| {
        let [lon, lat] = degrees(&server, "12N", easting, northing);
        format!("/api/value?theme={CHANGE}&lon={lon}&lat={lat}")
    };
    assert_eq!(server.json(&change_at(420_050.0, 4_509_950.0))["value"], -4.0);
    assert_eq!(server.get(&change_at(420_100.0, 4_509_850.0)).status, 404);

    // Only the earlier date changes: it had the pit all along.
    let fixed = format!("{tile}.png?range=-4,4");
    assert_eq!(colours(&terra, &server, &fixed, &["50,50"]), json!([cut]));
    load_heights(&terra, "2020", Scene::default(), |x, y| after(x, y) + if x < 200 { 0.0 } else { 1.0 });
    eventually(|| server.json(&change_at(420_050.0, 4_509_950.0))["value"] == 0.0);
    assert_eq!(colours(&terra, &server, &fixed, &["50,50"]), json!([level]));
}

#[test]
fn colour_relief_is_fitted_to_a_view_or_to_the_whole_layer() {
    let terra = two_surveys();
    let server = terra.serve(&[]);
    let whole = server.json("/api/legend?theme=relief");
    assert_eq!(whole["range"], json!([50.0, 500.0]));
    let [west, south] = degrees(&server, "12N", 420_020.0, 4_509_920.0);
    let [east, north] = degrees(&server, "12N", 420_080.0, 4_509_980.0);
    let near = format!("/api/legend?theme=relief&bbox={west},{south},{east},{north}");
    assert_eq!(server.json(&near)["range"], json!([96.0, 100.0]));
    assert_eq!(server.json(&format!("{near}&unit=ft"))["range"], json!([314.0, 329.0]));

    // Level ground is not shaded, so the floor and the rim have the colours of the ramp's two ends.
    let ends = json!([whole["colours"][0], whole["colours"][32]]);
    let fitted = map("relief", ROUND_THE_PIT, "STYLES=fitted");
    assert_eq!(colours(&terra, &server, &fitted, &["200,200", "5,5"]), ends);
    let tile = format!("/tiles/relief/{NORTH_WEST}.png");
    assert_eq!(colours(&terra, &server, &format!("{tile}?range=96,100"), &["50,50", "5,5"]), ends);
    assert_eq!(colours(&terra, &server, &format!("{tile}?range=315,328&unit=ft"), &["50,50", "5,5"]), ends);
    let legend_of = |path: &str| server.get(path).body;
    let of_fitted = format!("/wms?REQUEST=GetLegendGraphic&LAYER=relief&STYLE=fitted&{ROUND_THE_PIT}");
    assert_eq!(legend_of(&of_fitted), legend_of(&format!("{near}&format=png")));
    assert_ne!(legend_of(&of_fitted), legend_of("/api/legend?theme=relief&format=png"));

    // With no range, a tile of the plain alone is still drawn in the whole layer's. As JPEG it is not the stored one.
    let plain = |query: &str| server.get(&format!("/tiles/relief/10/12N/2101/22549.jpg?{query}")).body;
    assert_eq!(plain("style=colour"), plain("range=50,500"));
    assert_ne!(plain("style=colour"), plain("style=colour&ramp=viridis"));
    assert_ne!(plain("style=colour"), plain(""));

    let template = &server.json("/xyz/relief.json?range=96,100&ramp=Turbo_R")["tiles"][0];
    assert!(template.as_str().unwrap().ends_with("{y}?ramp=turbo_r&range=96%2C100"), "{template}");
    let capabilities = text(&server.get("/wms"));
    assert!(capabilities.contains(&format!("LAYER={CHANGE}&amp;STYLE=default")), "{capabilities}");
}

#[test]
fn small_sites_far_apart_each_count_towards_a_layers_range() {
    let terra = Terra::new();
    let site = Scene { width: 100, height: 100, ..Scene::default() };
    load_heights(&terra, "2020", site, |x, _| 100.0 + x as f32);
    load_heights(&terra, "2021", Scene { corner: [620_000.0, 4_310_000.0], ..site }, |x, _| 200.0 + x as f32);
    let server = terra.serve(&[]);
    assert_eq!(server.json("/api/legend?theme=relief")["range"], json!([100.0, 300.0]));
    assert_eq!(server.get(&format!("/tiles/{CHANGE}/{NORTH_WEST}")).status, 404);
    assert!(!text(&server.get("/wms")).contains(CHANGE));
}

#[test]
fn values_are_drawn_in_their_themes_range_which_a_later_date_may_widen() {
    let terra = Terra::new();
    let load_temperatures = |vintage: &str, west: f32, east: f32| {
        let name = format!("{vintage}.tif");
        Scene::default().relief(&terra.path(&name), |x, _| if x < 100 { west } else { east });
        terra.ok(&["load", &name, "--theme", "heat", "--kind", "values", "--unit", "C", "--vintage", vintage]);
    };
    load_temperatures("2020", 10.0, 20.0);
    let server = terra.serve(&[]);
    let legend = server.json("/api/legend?theme=heat@2020");
    assert_eq!([&legend["unit"], &legend["range"]], [&json!("°C"), &json!([10.0, 20.0])]);
    let [low, middle, high] = [0, 16, 32].map(|index| &legend["colours"][index]);
    let tile = format!("/tiles/heat@2020/{NORTH_WEST}");
    assert_eq!(colours(&terra, &server, &format!("{tile}.png"), &["50,50", "150,50"]), json!([low, high]));
    let as_jpeg = colours(&terra, &server, &tile, &["50,50", "150,50"]);
    assert_ne!(as_jpeg[0], as_jpeg[1], "this is the stored JPEG, which is flat");

    load_temperatures("2021", 10.4, 30.0);
    eventually(|| server.json("/api/legend?theme=heat@2020")["range"] == json!([10.0, 30.0]));
    assert_eq!(colours(&terra, &server, &format!("{tile}.png"), &["50,50", "150,50"]), json!([low, middle]));
    assert_eq!(server.json("/api/legend?theme=heat@2020..2021")["labels"], json!(["-10", "0", "+10"]));
    let [lon, lat] = degrees(&server, "12N", 420_050.0, 4_509_950.0);
    let change = &server.json(&format!("/api/value?theme=heat@2020..2021&lon={lon}&lat={lat}"))["value"];
    assert!((change.as_f64().unwrap() - 0.4).abs() < 1e-3, "{change}");
}

#[test]
fn a_senseless_style_is_refused_with_its_cause() {
    let terra = one_photo();
    load_heights(&terra, "2021", Scene::default(), after);
    let server = terra.serve(&[]);
    for (layer, query, parameter, cause) in [
        ("relief", "range=5,1", "range", "the lower first"),
        ("relief", "range=0,5,1,5", "range", "a point for decimals"),
        ("relief", "ramp=rainbow", "ramp", "viridis"),
        ("relief", "style=fancy", "style", "colour"),
        ("relief", "unit=yd", "unit", "us-ft"),
        ("photo", "style=colour", "style", "only heights or values"),
        ("photo@2021..2021", "", "theme", "only heights or values"),
    ] {
        let reply = server.get(&format!("/tiles/{layer}/{NORTH_WEST}?{query}"));
        let problem: Value = serde_json::from_slice(&reply.body).unwrap();
        assert_eq!((reply.status, &problem["parameter"]), (400, &json!(parameter)));
        assert!(text(&reply).contains(cause), "{problem}");
    }
    assert_eq!(server.get(&format!("/tiles/{CHANGE}/{NORTH_WEST}")).status, 404);
    assert_eq!(server.get("/stac/collections/relief@2021..2021").status, 404);
    assert_eq!(server.get("/api/legend?theme=photo").status, 400);
    assert!(text(&server.get(&map("photo", WHOLE_SCENE, "STYLES=colour"))).contains("StyleNotDefined"));
}
