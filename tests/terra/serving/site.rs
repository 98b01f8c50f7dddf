//! `terra site`, and where its settings show.

use serde_json::{Value, json};

use super::*;

const TITLE: &str = "Salt & <b>Lake</b> \"County\"";
const SVG: &str = "\u{feff}<?xml version=\"1.0\"?>\n<!-- A mark -->\n\
    <svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 9 9\"><script>alert(1)</script><circle r=\"4\"/></svg>";
/// NAD83 / Utah Central, in US survey feet.
const STATE_PLANE: &str = "EPSG:3566";
/// Within the default scene.
const POINT: [f64; 2] = [-111.945, 40.735];

fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn is_near(found: &[f64], wanted: &[f64], tolerance: f64) -> bool {
    found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < tolerance)
}

#[test]
fn each_setting_changes_alone_reaches_a_running_server_and_is_undone_and_synced() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    assert_eq!(server.json("/api/site")["title"], "Terra");
    assert_eq!(server.get("/api/site/logo").status, 404);

    std::fs::write(terra.path("mark.png"), SVG).unwrap();
    terra.ok(&["site", "--title", TITLE, "--about", "Photos\nsince 1937", "--logo", "mark.png"]);
    terra.ok(&["site", "--units", "US", "--crs", STATE_PLANE]);
    terra.run(&["site", "--title", "Other", "--dry-run"]).exits(0).says("Other");
    terra.run(&["site"]).exits(0).says(TITLE).says("Utah Central");
    assert_eq!(terra.json(&["site", "--units", "us"])["commit"], Value::Null);
    eventually(|| server.json("/api/site")["units"] == "us");

    for path in ["/api/site", "/ogc", "/stac"] {
        assert_eq!(server.json(path)["title"], TITLE, "{path}");
    }
    for path in ["/wms?REQUEST=GetCapabilities", "/wms?REQUEST=GetCapabilities&VERSION=1.1.1", "/wmts"] {
        let document = text(&server.get(path));
        assert!(document.contains("Title>Salt &amp; &lt;b&gt;Lake") && !document.contains("<b>"), "{path}");
        assert!(document.contains("Abstract>Photos since 1937<"), "{path}");
    }
    let logo = server.get("/api/site/logo");
    assert_eq!(logo.body, SVG.as_bytes());
    assert_eq!(header(&logo, "content-type"), "image/svg+xml");
    assert_eq!(header(&logo, "x-content-type-options"), "nosniff");
    assert!(header(&logo, "content-disposition").starts_with("attachment"));
    assert!(header(&logo, "content-security-policy").ends_with("sandbox"));

    let cleared = terra.json(&["site", "--logo", "", "--crs", ""]);
    assert_eq!([&cleared["logo"], &cleared["crs"], &cleared["title"]], [&Value::Null, &Value::Null, &json!(TITLE)]);
    eventually(|| server.get("/api/site/logo").status == 404);
    terra.ok(&["undo"]);
    terra.ok(&["gc", "--keep", "0"]);
    terra.ok(&["sync", "backup"]);
    assert_eq!(terra.serve(&["--warehouse", "backup"]).get("/api/site/logo").body, SVG.as_bytes());
}

#[test]
fn a_bad_value_is_refused_with_its_cause_and_changes_nothing() {
    let terra = one_photo();
    for (name, content) in [
        ("page.svg", b"<html><svg xmlns=\"http://www.w3.org/2000/svg\"/></html>".to_vec()),
        ("bare.svg", b"<svg><circle/></svg>".to_vec()),
        ("cut.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()),
        ("large.svg", SVG.repeat(10_000).into_bytes()),
    ] {
        std::fs::write(terra.path(name), content).unwrap();
    }
    for (flag, value, cause) in [
        ("--logo", "page.svg", "not a PNG, JPEG, WebP or SVG"),
        ("--logo", "bare.svg", "xmlns"),
        ("--logo", "cut.png", "cut short"),
        ("--logo", "large.svg", "1 MB"),
        ("--crs", "EPSG:4269", "projected"),
        ("--view", "https://maps.example.org/", "holds no view"),
        ("--view", "#at=140,-111,10", "LAT,LON,SCALE"),
        ("--view", "Nowhere", "no place is called"),
        ("--layers", "photo@1950", "photo@1950"),
        ("--layers", "photo:40", "opacity"),
    ] {
        terra.run(&["site", "--title", "Lost", flag, value]).exits(1).says(cause);
    }
    assert_eq!(terra.json(&["site"])["title"], Value::Null);
}

#[test]
fn the_first_view_comes_from_a_link_follows_a_rename_and_is_as_private_as_its_themes() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let no_view = server.json("/api/site")["view"].clone();
    let link =
        "https://maps.example.org/?token=terra_secret#at=40.735,-111.945,10.5&layers=photo%402021:0.5&pin=40,-111";
    assert!(!terra.ok(&["site", "--view", link]).contains("terra_secret"));
    terra.ok(&["theme", "photo", "--rename", "ortho"]);
    let layers = json!([{"layer": "ortho@2021", "opacity": 0.5}]);
    eventually(|| server.json("/api/site")["view"]["layers"] == layers);
    assert_eq!(server.json("/api/site")["view"]["at"], json!({"lon": -111.945, "lat": 40.735, "scale": 10.5}));

    let moved = terra.json(&["site", "--view", "40.5 N, 112 W"]);
    assert_eq!([&moved["view"]["at"]["lat"], &moved["view"]["layers"]], [&json!(40.5), &layers]);

    std::fs::write(terra.path("points.csv"), "name,lon,lat\nThe mill,-112,40.5\n").unwrap();
    terra.ok(&["overlay", "import", "points.csv", "--name", "mills"]);
    terra.ok(&["overlay", "import", "points.csv", "--name", "owners", "--private"]);
    terra.ok(&["site", "--overlays", "owners,mills"]);
    eventually(|| !server.json("/api/site")["view"]["overlays"].is_null());
    assert_eq!(server.json("/api/site")["view"]["overlays"], json!(["mills"]));

    terra.ok(&["theme", "ortho", "--private"]);
    terra.run(&["site"]).exits(0).says("ortho is not public");
    let token = terra.ok(&["token", "create", "client", "--theme", "ortho"]);
    let for_client = format!("/api/site?token={}", token.trim());
    eventually(|| server.get(&for_client).status == 200);
    assert_eq!(server.json(&for_client)["view"]["layers"], layers);
    assert_eq!(server.json("/api/site")["view"], no_view);
}

#[test]
fn home_coordinates_agree_with_gdal_in_readouts_search_and_downloads() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let [lon, lat] = POINT;
    // A county's own grid, which has no code.
    let local = "+proj=tmerc +lat_0=40.5 +lon_0=-112 +k=1.0002 +x_0=150000 +y_0=20000 +datum=WGS84 +units=ft";
    for (crs, unit) in [(STATE_PLANE, "US ft"), (local, "ft")] {
        terra.ok(&["site", "--crs", crs]);
        eventually(|| server.json("/api/site")["crs"]["unit"] == unit);
        let wanted = numbers(&terra.python("serving.site.projected", &[crs, &lon.to_string(), &lat.to_string()]));

        let shown = server.json(&format!("/api/site/coordinates?points={lon},{lat},10,50"));
        assert!(is_near(&numbers(&shown["points"][0]), &wanted, 0.01), "{crs}: {shown} {wanted:?}");
        assert_eq!(shown["points"][1], Value::Null);

        let typed = format!("{:.2}, {:.2}", wanted[1], wanted[0]);
        let found = server.json(&format!("/api/places?q={}", escaped(&typed)));
        assert!(is_near(&numbers(&found["features"][0]["geometry"]["coordinates"]), &POINT, 1e-7), "{crs}: {found}");
        let place = &terra.json(&["places", "search", &typed])["places"][0];
        assert!(is_near(&numbers(&json!([place["lon"], place["lat"]])), &POINT, 1e-7), "{crs}: {place}");

        let query = format!("theme=photo&lon={lon}&lat={lat}&width=40&crs=home");
        std::fs::write(terra.path("cutout.tif"), server.get(&format!("/api/cutout?{query}")).body).unwrap();
        let info: Value = serde_json::from_str(&terra.gdal("gdalinfo", &["-json", "cutout.tif"])).unwrap();
        assert!(is_near(&numbers(&info["cornerCoordinates"]["center"]), &wanted, 4.0), "{crs}: {info}");
        let corner = &server.json(&format!("/api/cutout/size?{query}"))["corners"][0];
        assert!(is_near(&numbers(corner), &numbers(&info["wgs84Extent"]["coordinates"][0][0]), 1e-6), "{crs}");
    }
}
