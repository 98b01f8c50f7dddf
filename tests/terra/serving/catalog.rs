//! The JSON about what is loaded, and the calls that TerraServer had.

use serde_json::{Value, json};

use super::*;

/// The value at one JSON pointer in each entry of a list.
fn column(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn themes_areas_vintages_and_coverage_agree_with_what_was_loaded() {
    let terra = one_photo();
    load(&terra, "east.tif", Scene { corner: [420_200.0, 4_510_000.0], ..Scene::default() }, &["--vintage", "2015"]);
    load(
        &terra,
        "far.tif",
        Scene { corner: [440_000.0, 4_510_000.0], pixel: 2.0, ..Scene::default() },
        &["--vintage", "2015", "--attribution", "Far Air"],
    );
    let server = terra.serve(&[]);

    let vintages = &server.json("/api/themes")["themes"][0]["vintages"];
    assert_eq!(column(vintages, "/vintage"), json!(["2015", "2021"]));
    assert_eq!(column(vintages, "/zones/0/native_scales"), json!([[10, 11], [10]]));
    let areas = &server.json("/api/areas")["areas"];
    assert_eq!(column(areas, "/vintages"), json!([["2015", "2021"], ["2015"]]));
    assert_eq!(column(areas, "/scale"), json!([10, 11]));
    let [far_lon, far_lat] = degrees(&server, "12N", 440_100.0, 4_509_900.0);
    for (query, scales, total) in [
        (format!("near={far_lon},{far_lat}"), json!([11, 10]), 2),
        (format!("bbox={far_lon},{far_lat},{far_lon},{far_lat}"), json!([11]), 1),
        ("offset=1".to_owned(), json!([11]), 2),
    ] {
        let found = server.json(&format!("/api/areas?{query}"));
        assert_eq!((column(&found["areas"], "/scale"), &found["total"]), (scales, &json!(total)), "{query}");
    }

    for (easting, names, vintages) in [
        (420_100.0, json!(["photo.tif"]), json!([["2021"]])),
        (420_300.0, json!(["photo.tif", "east.tif"]), json!([["2015", "2021"]])),
        (430_000.0, json!([]), json!([])),
    ] {
        let [lon, lat] = degrees(&server, "12N", easting, 4_509_800.0);
        assert_eq!(
            column(&server.json(&format!("/api/coverage?lon={lon}&lat={lat}"))["features"], "/properties/name"),
            names
        );
        let found = server.json(&format!("/api/vintages?bbox={lon},{lat},{},{}", lon + 1e-4, lat + 1e-4));
        assert_eq!(column(&found["themes"], "/vintages"), vintages);
        assert!(!found.to_string().contains("Far Air"), "{found}");
    }

    assert_eq!(
        server.json("/api/vintages?bbox=-113,40,-111,41")["themes"][0]["attributions"],
        json!({"2015": ["Far Air"], "2021": []})
    );

    let polygons =
        |query: &str| server.json(&format!("/api/coverage?{query}"))["features"][0]["geometry"]["coordinates"].clone();
    assert_eq!(polygons("theme=photo&tolerance=5").as_array().unwrap().len(), 2);
    assert_eq!(polygons("bbox=-180,-90,180,90"), polygons(""));
    let [lon, lat] = degrees(&server, "12N", 420_100.0, 4_509_800.0);
    let small = polygons(&format!("bbox={lon},{lat},{},{}", lon + 1e-4, lat + 1e-4));
    assert_eq!(small[0][0].as_array().unwrap().len(), 5, "{small}");
    let clipped = polygons(&format!("bbox=-113,40,{lon},{lat}"));
    let eastmost =
        clipped[0][0].as_array().unwrap().iter().map(|point| point[0].as_f64().unwrap()).fold(-180.0, f64::max);
    assert!((eastmost - lon).abs() < 1e-6, "{clipped}");
}

#[test]
fn elevation_is_the_height_in_the_source() {
    let terra = one_photo();
    Scene::default().relief(&terra.path("dem.tif"), |x, y| 1000.0 + x as f32 / 4.0 + y as f32 / 8.0);
    terra.ok(&["load", "dem.tif"]);
    let server = terra.serve(&[]);
    let [lon, lat] = degrees(&server, "12N", 420_100.5, 4_509_919.5);
    assert_eq!(
        server.json(&format!("/api/elevation?lon={lon}&lat={lat}")),
        json!({"meters": 1035.0, "theme": "relief"})
    );
    assert_eq!(server.get(&format!("/api/elevation?lon={lon}&lat={lat}&theme=photo")).status, 400);
    assert_eq!(server.get("/api/elevation?lon=0&lat=0").status, 404);
    assert_eq!(server.get("/xyz/relief/5/0/0.png?encoding=terrarium").status, 404);
}

#[test]
fn terraservers_calls_give_terraservers_numbers() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let position = server.json("/api/utm?lon=-93&lat=43");
    assert_eq!(position["zone"], "15N");
    assert!((position["northing"].as_f64().unwrap() - 4_760_814.796).abs() < 1e-3);

    let liberty = server.json("/api/tile?theme=photo&scale=10&lon=-74.0445&lat=40.6892");
    assert_eq!(liberty["zone"], "18N");
    assert_eq!(liberty["x"], 2903);
    assert_eq!(liberty["y"], 22523);
    assert_eq!(liberty["exists"], false);
    assert_eq!(liberty["south_west"], json!(degrees(&server, "18", 580_600.0, 4_504_600.0)));
    let loaded = server.json("/api/tile?theme=photo&scale=10&zone=12&x=2100&y=22548");
    assert_eq!(loaded["exists"], true);
    assert_eq!(loaded["captured"], "2021");
    assert_eq!(loaded["url"], format!("{}{TILE}", server.url));

    let [west, south] = degrees(&server, "12N", 420_300.0, 4_509_700.0);
    let [east, north] = degrees(&server, "12N", 420_500.0, 4_509_900.0);
    let tiles = &server.json(&format!("/api/tiles?theme=photo&scale=10&bbox={west},{south},{east},{north}"))["tiles"];
    assert_eq!(column(tiles, "/x"), json!([2101, 2102, 2101, 2102]));
    assert_eq!(column(tiles, "/y"), json!([22549, 22549, 22548, 22548]));
    assert_eq!(column(tiles, "/exists"), json!([true, false, true, false]));

    let map = |path: &str, layer: &str| {
        let view = "SRS=EPSG:26912&BBOX=420000,4509600,420400,4510000&width=99&height=99";
        server.get(&format!("{path}?version=1.1.1&request=GetMap&Layers={layer}&Styles=&{view}&format=image/jpeg"))
    };
    assert!(["DOQ", "UrbanArea"].iter().all(|layer| map("/ogcmap.ashx", layer).body == map("/wms", "photo").body));
    assert_eq!([map("/ogcmap.ashx", "doq").status, map("/ogcmap.ashx", "DRG").status], [200, 400]);
    assert!(text(&server.get("/ogcmap.ashx")).contains("<Name>UrbanArea</Name>"));
}

#[test]
fn a_cutout_is_as_large_as_its_size_said_and_one_too_large_says_what_would_fit() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let [west, south] = degrees(&server, "12N", 420_000.0, 4_509_700.0);
    let [east, north] = degrees(&server, "12N", 420_400.0, 4_509_900.0);
    let area = format!("theme=photo&format=jpg&bbox={west},{south},{east},{north}");
    for more in ["", "&resolution=2", "&width=64&height=64", "&crs=EPSG:4326"] {
        let size = server.json(&format!("/api/cutout/size?{area}{more}"));
        let reply = server.get(&format!("/api/cutout?{area}{more}"));
        let picture = terra_raster::jpeg::decode(&reply.body).unwrap();
        assert_eq!([&size["width"], &size["height"]], [picture.width(), picture.height()], "{more}");
        assert_eq!(header(&reply, "content-disposition"), "attachment; filename=\"photo.jpg\"");
    }
    let size = server.json(&format!("/api/cutout/size?{area}&resolution=0.01"));
    assert_eq!(size["allowed"], false);
    assert_eq!(server.get(&format!("/api/cutout?{area}&resolution=0.01")).status, 400);
    assert_eq!(
        server.json(&format!("/api/cutout/size?{area}&resolution={}", size["finest_resolution_m"]))["allowed"],
        true
    );
}

#[test]
fn status_lists_rejects_and_no_folder() {
    let terra = one_photo();
    std::fs::write(terra.path("late delivery/broken.tif"), "not a picture").unwrap();
    Scene::default().photo(&terra.path("late delivery/good_2022.tif"), ground(3));
    terra.run(&["load", terra.path("late delivery").to_str().unwrap()]).exits(3);
    let status = terra.serve(&[]).status();
    assert_eq!(column(&status["loads"], "/scenes_added"), json!([1, 1]));
    assert_eq!(status["loads"][0]["rejects"][0]["file"], "broken.tif");
    assert!(!status.to_string().contains('/'), "{status}");
}

#[test]
fn imagery_across_180_degrees_is_described_and_drawn_on_both_sides() {
    let terra = Terra::new();
    load(&terra, "fiji.tif", Scene { epsg: 4326, corner: [179.998, -16.8], pixel: 1e-5, ..Scene::default() }, &[]);
    let server = terra.serve(&[]);
    let bounds = &server.json("/xyz/photo.json")["bounds"];
    assert_eq!([&bounds[0], &bounds[2]], [-180.0, 180.0]);
    let capabilities = text(&server.get("/wmts"));
    assert!(capabilities.contains(">UTM60S<") && capabilities.contains(">UTM1S<"));
    assert!(
        !text(&server.get("/wms")).contains("<BoundingBox CRS=\"EPSG:32"),
        "a zone's box would cut the layer short"
    );
    for lon in [179.9999, -179.9999] {
        let [z, x, y] = xyz(19, [lon, -16.802]);
        assert_eq!(header(&server.get(&format!("/xyz/photo/{z}/{x}/{y}")), "content-type"), "image/jpeg", "{lon}");
    }
    let across = "/wms?REQUEST=GetMap&LAYERS=photo&CRS=CRS:84&BBOX=179.999,-16.803,180.001,-16.801\
        &WIDTH=200&HEIGHT=200&FORMAT=image/vnd.jpeg-png&TRANSPARENT=true";
    assert_eq!(header(&server.get(across), "content-type"), "image/jpeg", "a seam would make it a PNG");
}

#[test]
fn a_vintage_is_credited_to_its_own_sources() {
    let terra = Terra::new();
    load(&terra, "old.tif", Scene::default(), &["--vintage", "1999", "--attribution", "Archive"]);
    load(&terra, "new.tif", Scene::default(), &["--vintage", "2021", "--attribution", "County"]);
    let server = terra.serve(&[]);
    for (theme, credit) in [("photo", "Archive; County"), ("photo@1999", "Archive"), ("photo@2021", "County")] {
        assert_eq!(server.json(&format!("/xyz/{theme}.json"))["attribution"], credit);
    }
}
