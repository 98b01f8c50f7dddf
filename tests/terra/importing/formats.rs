//! Every format gives the shapes and fields that GDAL wrote, and what cannot be placed is refused by row or by file.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Terra;

/// The mean gap between the two outlines must be under 2 cm. A hole in the wrong part, or none, would be far more.
#[track_caller]
fn assert_lie_on_source(terra: &Terra, geometries: &Value, source: &str) {
    fs::write(terra.path("served.json"), geometries.to_string()).unwrap();
    let misfit = terra.python("importing.formats.distance_from_source", &["served.json", source]);
    assert!(misfit[0].as_f64().unwrap() < 0.02 && misfit[1].as_f64().unwrap() < 0.002, "{misfit}");
}

#[test]
fn every_format_gives_the_same_parcels() {
    let terra = Terra::new();
    let copies: Vec<Vec<String>> =
        serde_json::from_value(terra.python("importing.formats.in_every_format", &[])).unwrap();
    for (number, arguments) in copies.iter().enumerate() {
        let mut flags = vec!["--search", "pin", "--fields", "street,Roll,ACRES"];
        flags.extend(arguments[1..].iter().map(String::as_str));
        assert_eq!(
            terra.import_overlay(&arguments[0], &format!("copy{number}"), &flags)["features"],
            3,
            "{arguments:?}"
        );
    }
    terra.python("importing.formats.with_arcs", &[]);
    terra.import_overlay("arcs.gpkg", "arcs", &[]);

    let server = terra.serve(&[]);
    let mut geometries = Vec::new();
    for (number, arguments) in copies.iter().enumerate() {
        let features = [1, 2, 3].map(|id| server.json(&format!("/api/overlays/copy{number}/features/{id}")));
        let acres = if arguments[0].starts_with("earth") { json!("1234567.125") } else { json!(1234567.125) };
        let first = json!({"PIN": "00123", "STREET": "Rue Émile & Fils", "ROLL": "9007199254740993", "ACRES": acres});
        assert_eq!(features[0]["properties"], first, "{arguments:?}");
        let last = json!({"PIN": "00125", "STREET": null, "ROLL": null, "ACRES": null});
        assert_eq!(features[2]["properties"], last, "{arguments:?}");
        geometries.push(features.map(|feature| feature["geometry"].clone()));
    }
    assert_lie_on_source(&terra, &json!(geometries), "source.gpkg");
    assert_lie_on_source(&terra, &json!([[server.json("/api/overlays/arcs/features/1")["geometry"]]]), "arcs.gpkg");

    let import = |file| terra.run(&["overlay", "import", file, "--name", "refused"]).exits(1);
    import("two.gpkg").says("Parcels, old").says("--layer");
    import("bare.shp").says("not plainly longitude and latitude").says("--crs");
    assert_eq!(terra.import_overlay("two.gpkg", "asked", &["--dry-run"])["layers"], json!(["Parcels", "old"]));
}

#[test]
fn a_table_of_points_is_read_as_people_save_it() {
    let terra = Terra::new();
    let tables: [(&str, &[&str]); 5] = [
        ("Name,Depth,Lon,Lat\nSpring,12.5,-93.5,47.25\nWell,1,-93.5,47.5\nTotal,13.5,-187,94.75\n", &[]),
        (
            "\u{feff}Wells, 2021\r\n\r\nNAME;DEPTH;Latitude (°N);Longitude (°E)\r\nSpring;12,5;47,25;-93,5\r\n;;;\r\n",
            &[],
        ),
        ("name\tdepth\tGPS_Lat\tGPS_Long\nSpring\t12.5\t47°15'00\"N\t93°30'00\"W\n", &[]),
        ("Name,Depth,POINT_X,POINT_Y\nSpring,12.5,\"462,164.92\",\"5,233,067.54\"\n", &["--crs", "EPSG:32615"]),
        ("Name;Depth;Northing;Easting;Lat;Lon\nSpring;12,5;5.233.067,54;462.164,92;1;2\n", &["--crs", "32615"]),
    ];
    for (number, (text, flags)) in tables.iter().enumerate() {
        fs::write(terra.path("wells.CSV"), text).unwrap();
        terra.import_overlay("wells.CSV", &format!("wells{number}"), &[&["--fields", "name,depth"], *flags].concat());
    }
    let server = terra.serve(&[]);
    for (number, (text, _)) in tables.iter().enumerate() {
        let well = server.json(&format!("/api/overlays/wells{number}/features/1"));
        let values: Vec<&Value> = well["properties"].as_object().unwrap().values().collect();
        assert!(values.contains(&&json!("Spring")) && values.contains(&&json!(12.5)), "{text}: {well}");
        let [lon, lat] = [0, 1].map(|axis| well["bbox"][axis].as_f64().unwrap());
        assert!((lon + 93.5).abs() < 1e-6 && (lat - 47.25).abs() < 1e-6, "{text}: {well}");
    }
}

#[test]
fn bad_rows_are_rejected_and_the_rest_load() {
    let terra = Terra::new();
    terra.python("importing.formats.with_bad_rows", &[]);
    let point = |x: &str| format!(r#"{{"type":"Feature","geometry":{{"type":"Point","coordinates":[{x},47.5]}}}}"#);
    let features = [point("-93.5"), point("\"west\""), "7".to_owned(), point("500000")];
    fs::write(terra.path("bad.geojson"), format!(r#"{{"features":[{}]}}"#, features.join(","))).unwrap();
    let placemark = |text: &str| format!("<Placemark><Point><coordinates>{text}</coordinates></Point></Placemark>");
    let placemarks = ["here", "-93.5, 47.5", ""].map(placemark).concat();
    fs::write(terra.path("bad.kml"), format!("<kml><Folder>{placemarks}</Folder></kml>")).unwrap();
    fs::write(terra.path("bad.csv"), "Wells\nlat,lon\n47.5,-93.5\n\n0,0\n47.5,\nn/a,n/a\n").unwrap();

    type RejectedRows<'a> = &'a [(u64, &'a str)];
    let cases: [(&str, u64, RejectedRows); 4] = [
        ("bad.shp", 3, &[(2, "no geometry"), (4, "no area"), (5, "damaged")]),
        ("bad.geojson", 1, &[(2, "not those of a Point"), (3, "no feature"), (4, "not a place on Earth")]),
        ("bad.kml", 1, &[(1, "here"), (3, "no geometry")]),
        ("bad.csv", 1, &[(5, "0, 0"), (6, "lon is empty"), (7, "not a coordinate")]),
    ];
    for (file, features, rejected) in cases {
        let ran = terra.run(&["overlay", "import", file, "--name", "bad", "--json"]).exits(3);
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(
            (&report["features"], &report["rejected_rows"]),
            (&json!(features), &json!(rejected.len())),
            "{report}"
        );
        for (found, (row, words)) in report["rejections"].as_array().unwrap().iter().zip(rejected) {
            assert!(found["row"] == *row && found["cause"].as_str().unwrap().contains(words), "{file}: {found}");
        }
    }
    terra.run(&["log"]).says("line 6: its lon is empty");
}

#[test]
fn a_file_that_cannot_be_placed_is_refused_and_makes_no_warehouse() {
    let terra = Terra::new();
    let cases: [(&str, &str, &[&str], &str); 9] = [
        ("a.csv", "x,y\n462163.4,5233067.2\n", &[], "--crs"),
        ("a.csv", "x,y\n0.5,1.5\n80.25,60.5\n", &[], "not plainly longitude and latitude"),
        ("a.csv", "lon,lat\n47.25,-93.5\n", &[], "east comes before north"),
        ("a.csv", "x,y\n-93.5,47.25\n", &["--crs", "EPSG:26915"], "--crs EPSG:4326"),
        ("a.csv", "x,y\n5233067.2,462163.4\n", &["--crs", "EPSG:26915"], "far from where"),
        ("a.csv", "name,town\nSpring,Bovey\n", &[], "head them longitude and latitude"),
        ("a.geojson", r#"{"features":[{"geometry":null}]}"#, &[], "feature 1 was rejected because it has no geometry"),
        ("a.geojson", r#"{"features":[{"geometry":{"type":"Point","coordinates":[-93.5,47.2]}},"#, &[], "truncated"),
        ("a.kml", "<kml><Placemark><Point><coordinates>-93.5,47.2</coordinates></Point>", &[], "truncated"),
    ];
    for (file, text, flags, words) in cases {
        fs::write(terra.path(file), text).unwrap();
        terra.run(&[&["overlay", "import", file, "--name", "a"], flags].concat()).exits(1).says(words);
    }
    assert!(terra.warehouse_files().is_empty());
}

#[test]
fn a_file_makes_terra_read_no_other() {
    let terra = Terra::new();
    let placemark = |name| {
        format!("<Placemark><name>{name}</name><Point><coordinates>-93.5,47.2</coordinates></Point></Placemark>")
    };
    fs::write(terra.path("other.kml"), format!("<kml>{}</kml>", placemark("elsewhere"))).unwrap();
    fs::write(terra.path("other.txt"), "elsewhere").unwrap();
    let entity = r#"<!DOCTYPE kml [<!ENTITY other SYSTEM "other.txt">]>"#;
    let link = "<NetworkLink><Link><href>other.kml</href></Link></NetworkLink>";
    let own = placemark("&other; <![CDATA[<b>]]>");
    fs::write(terra.path("a.kml"), format!("{entity}<kml><Folder><name>Wells</name>{link}{own}</Folder></kml>"))
        .unwrap();
    assert_eq!(terra.import_overlay("a.kml", "a", &["--all-fields"])["features"], 1);
    let fields = &terra.serve(&[]).json("/api/overlays/a/features/1")["properties"];
    assert_eq!(fields, &json!({"folder": "Wells", "name": "&other; <b>"}));

    fs::write(terra.path("other.prj"), "EPSG:32615").unwrap();
    let linked_crs = json!({"type": "link", "properties": {"href": "other.prj"}});
    let point = json!({"type": "Point", "coordinates": [462163.4, 5233067.2], "crs": linked_crs});
    fs::write(terra.path("a.geojson"), point.to_string()).unwrap();
    terra.run(&["overlay", "import", "a.geojson", "--name", "b"]).exits(1).says("names no coordinate system");
}
