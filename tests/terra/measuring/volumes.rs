//! `terra volume`, `terra statistics` and `terra profile`.

use super::*;

/// The wedge's polygon is this long from north to south, and reaches this far west and east of the 100 m contour.
const WEDGE_LENGTH_M: f64 = 20.7;
const WEDGE_WEST_M: f64 = 40.3;
const WEDGE_EAST_M: f64 = 60.4;
const SLOPE: f64 = 0.2;

fn volume(terra: &Terra, layer: &str, base: &str) -> Value {
    terra.json(&["volume", layer, "--base", base, "--area", "area.geojson"])
}

fn check_cone_and_wedge(site: Site) -> Terra {
    let terra = surveyed(site);
    for base in ["relief@2020", "plane", "edge"] {
        let cone = &volume(&terra, "relief@2021", base)["polygons"][0];
        assert_within_a_thousandth(&cone["fill_m3"], CONE_M3);
        assert_within_a_thousandth(&cone["net_m3"], CONE_M3);
        assert_near(&cone["no_data_share"], 0.0, 0.0);
    }
    let whole = terra.json(&["volume", "relief@2020..2021"]);
    assert_within_a_thousandth(&whole["net_m3"], CONE_M3);
    assert_eq!(whole["warnings"], json!([]));

    let wedge_m3 = |width_m: f64| WEDGE_LENGTH_M * width_m * width_m * SLOPE / 2.0;
    let wedge = &volume(&terra, "relief", "100")["polygons"][1];
    assert_within_a_thousandth(&wedge["cut_m3"], wedge_m3(WEDGE_WEST_M));
    assert_within_a_thousandth(&wedge["fill_m3"], wedge_m3(WEDGE_EAST_M));
    assert_near(&wedge["area_m2"], WEDGE_LENGTH_M * (WEDGE_WEST_M + WEDGE_EAST_M), 0.01);
    let wedge = &volume(&terra, "relief", "lowest")["polygons"][1];
    assert_near(&wedge["base_level_m"], 100.0 - WEDGE_WEST_M * SLOPE, 0.01);
    assert_within_a_thousandth(&wedge["fill_m3"], wedge_m3(WEDGE_WEST_M + WEDGE_EAST_M));
    terra
}

#[test]
fn cones_and_wedges_are_right_across_the_edges_of_zones() {
    check_cone_and_wedge(ACROSS_ZONES);
    check_cone_and_wedge(ACROSS_180_DEGREES);
}

#[test]
fn cones_and_wedges_are_right_in_state_plane_feet_from_any_vector_file() {
    const CUBIC_YARD_M3: f64 = 0.764_554_858;
    let terra = check_cone_and_wedge(STATE_PLANE_FEET);
    let files = ["area.gpkg", "area.shp", "area.kml", "area.shp.zip"];
    terra.python("measuring.ground.other_formats", &files);
    for file in files {
        let table = terra.ok(&["volume", "relief@2020..2021", "--area", file, "--csv", "--unit", "ft"]);
        let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split(',').collect()).collect();
        assert_eq!([rows[0][4], rows[1][0], rows[2][0]], ["fill_yd3", "cone", "wedge"], "{file}");
        assert_within_a_thousandth(&rows[1][4].parse().unwrap(), CONE_M3 / CUBIC_YARD_M3);
    }
}

#[test]
fn a_fine_survey_lends_none_of_its_height_to_the_coarse_model_round_it() {
    let terra = Terra::new();
    load(&terra, "2021", Scene { pixel: 16.0, width: 25, height: 25, ..Scene::default() }, |_, _| 100.0);
    let patch = Scene { corner: [420_103.0, 4_509_897.0], width: 61, height: 61, ..Scene::default() };
    load(&terra, "2021", patch, |_, _| 102.0);
    write_polygons(&terra, &[("site", &rectangle(40.0, 40.0, 300.0, 300.0))]);
    assert_within_a_thousandth(&volume(&terra, "relief", "100")["fill_m3"], 2.0 * 61.0 * 61.0 * 1.0006);
}

#[test]
fn profiles_and_statistics_follow_the_known_ground() {
    let terra = surveyed(ON_A_MERIDIAN);
    let profile =
        terra.json(&["profile", "relief@2020", "relief@2020..2021", "--line", "line.geojson", "--step", "12,5"]);
    let line = &profile["lines"][0];
    assert_near(&line["length_m"], 300.0, 0.002);
    assert_eq!(line["distances_m"].as_array().unwrap().len(), 25);
    for sample in [0, 3, 11, 20] {
        let east_m = 12.5 * sample as f64 - 100.0;
        let cone_m = CONE_HEIGHT_M * (1.0 - east_m.abs() / CONE_RADIUS_M).max(0.0);
        assert_near(&line["layers"][0]["values"][sample], 100.0 + SLOPE * east_m, 0.01);
        assert_near(&line["layers"][1]["values"][sample], cone_m, 0.02);
    }
    let table = terra.ok(&["profile", "relief@2020", "relief@2021", "--line", "line.geojson"]);
    assert!(
        table.starts_with("line,distance_m,longitude,latitude,relief@2020 (m),relief@2021 (m)\nacross,0,"),
        "{table}"
    );
    assert!(table.ends_with(",,\n"), "the line's end has no heights, which is not the same as zero");

    let wedge = &terra.json(&["statistics", "relief", "--area", "area.geojson"])["polygons"][1]["summary"];
    let lowest = 100.0 - SLOPE * WEDGE_WEST_M;
    let rise = SLOPE * (WEDGE_WEST_M + WEDGE_EAST_M);
    assert_near(&wedge["mean"], lowest + rise / 2.0, 0.005);
    assert_near(&wedge["standard_deviation"], rise / 12f64.sqrt(), 0.005);
    for (name, share) in [("min", 0.0), ("p5", 0.05), ("median", 0.5), ("p75", 0.75), ("max", 1.0)] {
        assert_near(&wedge[name], lowest + rise * share, SLOPE);
    }
}

#[test]
fn ground_with_no_data_is_reported_and_never_counted_as_zero() {
    let terra = Terra::new();
    // The base is coarser, and the second flight covers only its western half.
    load(&terra, "2020", Scene { pixel: 4.0, width: 100, height: 100, ..Scene::default() }, |_, _| 10.0);
    load(&terra, "2021", Scene { width: 200, ..Scene::default() }, |_, _| 12.0);
    let far = rectangle(9000.0, 0.0, 9100.0, 100.0);
    write_polygons(&terra, &[("=1+1;@half", &rectangle(150.0, 100.0, 250.0, 200.0)), ("far", &far)]);

    // All of `relief` has heights there, but half of them are the base's own.
    let volumes = volume(&terra, "relief", "relief@2020");
    let half = &volumes["polygons"][0];
    assert_near(&half["no_data_share"], 0.5, 1e-4);
    assert_near(&half["fill_m3"], half["area_m2"].as_f64().unwrap(), 0.1);
    assert_eq!([&half["vintages"], &half["resolution_m"]], [&json!(["2021"]), &json!(1.0)]);
    assert_eq!(volumes["polygons"][1]["net_m3"], Value::Null);
    assert_eq!(volume(&terra, "relief", "0")["polygons"][0]["vintages"], json!(["2021", "2020"]));

    let run = |base: &str| terra.run(&["volume", "relief@2021", "--base", base, "--area", "area.geojson", "--csv"]);
    run("-5ft").exits(0).says("50.0% of").says("\n'=1+1;'@half,").says("\nfar,relief@2021,level,,,,");
    run("2020").exits(0).says("That year's survey is relief@2020");
    run("1,900").exits(1).says("decimals or thousands");
    write_polygons(&terra, &[("far", &far)]);
    run("0").exits(1).says("no part of that has data in relief@2021");
    write_polygons(&terra, &[("off", &rectangle(190.0, 100.0, 300.0, 200.0))]);
    run("plane").exits(1).says("under half of the edge of off");
    write_polygons(&terra, &[("bow", &[[0.0, 0.0], [100.0, 100.0], [100.0, 0.0], [0.0, 100.0]])]);
    run("0").exits(1).says("bow crosses itself at -111.9");
    let through_a_corner = [[0.0, 0.0], [50.0, 50.0], [150.0, 150.0], [150.0, 0.0], [50.0, 50.0], [0.0, 100.0]];
    write_polygons(&terra, &[("bow", &through_a_corner)]);
    run("0").exits(1).says("bow overlaps itself");
}

#[test]
fn the_ground_around_gives_the_uncertainty_and_shows_an_offset() {
    let terra = Terra::new();
    let hills = |x: u32, y: u32| 50.0 + 6.0 * (x as f32 / 17.0).sin() * (y as f32 / 13.0).cos();
    let pile = |x: u32, y: u32| if x.abs_diff(200) < 40 && y.abs_diff(200) < 40 { 3.0 } else { 0.0 };
    let noise = |x: u32, y: u32| fastrand::Rng::with_seed(u64::from(x / 20 * 1000 + y / 20)).f32() * 0.1 - 0.05;
    load(&terra, "2020", Scene::default(), hills);
    load(&terra, "2021", Scene::default(), |x, y| hills(x, y) + pile(x, y) + noise(x, y));
    load(&terra, "2022", Scene::default(), |x, y| hills(x, y) + pile(x, y) + noise(x, y) + 0.4);
    load(&terra, "2023", Scene::default(), |x, y| hills(x + 2, y) + pile(x, y));
    write_polygons(&terra, &[("pile", &rectangle(150.0, 150.0, 250.0, 250.0))]);

    let noisy = volume(&terra, "relief@2021", "relief@2020");
    assert_eq!(noisy["warnings"], json!([]));
    // The noise's standard deviation is 0.03 m, over a hectare.
    assert_near(&noisy["uncertainty_m3"], 700.0, 300.0);
    let raised = volume(&terra, "relief@2022", "relief@2020");
    assert_near(&raised["polygons"][0]["surroundings"]["offset_m"], 0.4, 0.02);
    assert!(raised["warnings"][0].as_str().unwrap().contains("`terra align relief@2022 --to relief@2020`"));
    let server = terra.serve(&[]);
    let path = "/api/volume?theme=relief@2022&base=relief@2020";
    let for_visitor = super::routes::post(&server.url, path, &terra.path("area.geojson")).to_string();
    assert!(for_visitor.contains("The surveys are offset"), "{for_visitor}");
    assert!(!for_visitor.contains("terra align"), "{for_visitor}");
    let shifted = &volume(&terra, "relief@2023", "relief@2020")["polygons"][0]["surroundings"];
    assert_near(&shifted["shift_m"][0], -2.0, 0.1);
    assert_near(&shifted["shift_m"][1], 0.0, 0.1);
    terra.run(&["volume", "relief@2020..2023"]).exits(0).says("to one side of");
}

#[test]
fn a_base_from_the_edge_follows_a_valley_that_a_plane_cannot() {
    let terra = Terra::new();
    load(&terra, "2020", Scene::default(), |x, _| 50.0 + (x as f32 - 199.5).abs() / 10.0);
    write_polygons(&terra, &[("valley", &rectangle(50.0, 180.0, 350.0, 220.0))]);
    let moved_m3 = |base: &str| {
        let volumes = volume(&terra, "relief", base);
        volumes["cut_m3"].as_f64().unwrap() + volumes["fill_m3"].as_f64().unwrap()
    };
    assert!(moved_m3("plane") > 40_000.0);
    assert!(moved_m3("edge") < 50.0, "{}", moved_m3("edge"));
}
