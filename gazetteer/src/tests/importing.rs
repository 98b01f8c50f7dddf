//! What an import makes of each format, and of files that it has seen before.

use std::io::{Cursor, Write};

use super::{
    fixture::Fixture,
    samples::{FEATURES, TOWNS, geonames, gnis},
};
use crate::Error;

fn names_and_positions(fixture: &Fixture) -> Vec<(String, f64, f64)> {
    fixture.everything().into_iter().map(|place| (place.name, place.lon, place.lat)).collect()
}

#[test]
fn spreadsheet_habits_give_the_same_places_as_a_clean_file() {
    let expected = [("Café, North".to_owned(), -111.5, 40.25), ("Well 2".to_owned(), 8.125, -3.5)];
    for content in [
        "name,lat,lon\n\"Café, North\",40.25,-111.5\nWell 2,-3.5,8.125\n",
        "\u{feff}NAME;Latitude;LNG\r\nCafé, North;40,25;-111,5\r\n;;\r\n\r\nWell 2;-3,5;8,125",
        "Sites, by name\n\nLongitude (°),Site Name,Latitude (°),\n\
         \"-111,5\",\"Café, North\",\"40,25\",\n\"8,125\", Well  2 ,\"-3,5\",\n",
        "sep=\t\nX\tY\tTitle\n−111.5\t40.25\tCafé, North\nX\tY\tTitle\n8.125E0\t-3.5\tWell 2\n",
        "name,lat,lon\n\"Café, North\",４０．２５,(111.5)\nWell 2,(3.5),+8.125\n",
        "name|lat|long\rCafé, North|40°15'N|111°30'W\rWell 2|3.5 S|8 7 30 E\r",
        "WKT,name\nPOINT (-111.5 40.25),\"Café,\nNorth\"\nPOINT (8.125 -3.5),Well 2\n",
        r#"{"features": [
            {"type": "Feature", "properties": {"NAME": "Café, North"},
             "geometry": {"type": "Point", "coordinates": [-111.5, 40.25, 9]}},
            {"type": "Feature", "properties": {"title": "Well 2"},
             "geometry": {"type": "Point", "coordinates": [8.125, -3.5]}}
        ], "type": "FeatureCollection"}"#,
        r#"{"type": "Feature", "properties": {"name": "Café, North"},
             "geometry": {"type": "Point", "coordinates": [-111.5, 40.25]}}
           {"type": "Feature", "properties": {"name": "Well 2"},
             "geometry": {"type": "Point", "coordinates": [8.125, -3.5]}}
        "#,
    ] {
        assert_eq!(names_and_positions(&Fixture::with(&[("sites.dat", content)])), expected, "{content}");
    }
}

#[test]
fn importing_again_updates_and_does_not_duplicate() {
    let mut world = Fixture::world();
    let before = world.everything();
    world.import("again.txt", geonames(TOWNS)).unwrap();
    world.import("gnis.txt", gnis(FEATURES)).unwrap();
    assert_eq!(world.everything(), before);

    world.import("update.txt", geonames("Lutetia||48.9|2.3|FR|11|75|3000000")).unwrap();
    assert_eq!(world.labels("Paris")[0], "Paris, Texas, United States");
    assert_eq!(world.labels("Lutetia").len(), 1);
    assert_eq!(world.everything().len(), before.len());
}

#[test]
fn a_users_file_replaces_its_earlier_version_but_not_another_of_its_name() {
    let mut fixture = Fixture::with(&[
        ("a/sites.csv", "name,lat,lon\nWell,1,1\nGate,2,2\nBarn,3,3"),
        ("b/sites.csv", "name,lat,lon\nWell,1.01,1"),
        ("a/sites.csv", "name,lat,lon\nGate,2,2\nBarn,3,3\nWell,4,4"),
        ("moved/sites.csv", "name,lat,lon\nGate,2,2\nBarn,3,3\nWell,5,5"),
    ]);
    // Neither a version with no good row nor one that breaks off deletes anything.
    assert!(fixture.import("moved/sites.csv", "name,lat,lon\nGate,0,0").is_err());
    let broken_off = fixture.import("moved/sites.csv", "name,lat,lon\nGate,2,2\n\"Barn,3,3\nWell,5,5").unwrap();
    assert_eq!(broken_off.rejected_rows, 1);

    let mut latitudes: Vec<f64> = fixture.everything().iter().map(|place| place.lat).collect();
    latitudes.sort_by(f64::total_cmp);
    assert_eq!(latitudes, [1.01, 2.0, 3.0, 5.0]);
}

#[test]
fn a_town_from_several_datasets_appears_once_in_any_order_of_import() {
    let towns = geonames(TOWNS);
    let features = gnis(FEATURES);
    let mut files =
        [("cities.txt", &*towns), ("gnis.txt", &features), ("own.csv", "name,lat,lon\nRockford,43.05,-92.95")];
    for _ in 0..files.len() {
        let fixture = Fixture::with(&files);
        assert_eq!(fixture.labels("Rockford"), ["Rockford, Floyd County, Iowa, United States"]);
        assert_eq!(fixture.labels("New York"), ["New York City, New York County, New York, United States"]);
        assert_eq!(fixture.search("Rockford")[0].id, "geonames:18");
        assert_eq!(fixture.labels("Marble Rock"), ["Marble Rock, Floyd County, Iowa, United States"]);
        files.rotate_left(1);
    }
}

#[test]
fn the_older_gnis_layout_has_the_same_features() {
    let old = "FEATURE_ID|FEATURE_NAME|FEATURE_CLASS|STATE_ALPHA|STATE_NUMERIC|COUNTY_NAME|PRIM_LAT_DEC|PRIM_LONG_DEC\n\
               6|Mount Timpanogos|Summit|UT|49|Utah|40.391|-111.646\n";
    let expected = ["Mount Timpanogos, Utah County, Utah, United States"];
    assert_eq!(Fixture::with(&[("old.txt", old)]).labels("Timpanogos, Utah, USA"), expected);
    assert_eq!(Fixture::with(&[("new.txt", &gnis(FEATURES)), ("old.txt", old)]).labels("Timpanogos"), expected);
}

#[test]
fn a_zipped_dump_brings_its_regions_and_translations() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("admin1CodesASCII.txt", "FR.11\tÎle-de-France\tIle-de-France\t3012874\n"),
        ("admin2Codes.txt", "US.TX.277\tLamar County\tLamar County\t4705086\n"),
        ("alternateNamesV2.txt", "7\t1\tla\tLutetia\t\t\t\t1\t\t\n8\t1\tlink\thttps://example.org\t\t\t\t\t\t\n"),
        ("cities.txt", &geonames(TOWNS)),
        ("countryInfo.txt", &format!("# Comment\nFR\tFRA\t250\tFR\tFrench Republic{}\n", "\t".repeat(14))),
        ("readme.txt", "A readme"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    let mut fixture = Fixture::new();
    let imported = fixture.import("dump.zip", zip.finish().unwrap().into_inner()).unwrap();
    assert_eq!(imported.rejected_rows, 0);
    assert_eq!(imported.ignored.len(), 1);

    // The translations must survive an update of their places.
    fixture.import("cities.txt", geonames(TOWNS)).unwrap();
    for query in ["Lutetia", "Paris, ile de france", "Paris, French Republic"] {
        assert_eq!(fixture.labels(query)[0], "Paris, Île-de-France, France");
    }
    assert_eq!(fixture.labels("Paris, Lamar"), ["Paris, Lamar County, Texas, United States"]);
    assert!(fixture.labels("https").is_empty());
}

#[test]
fn a_users_columns_give_kind_population_region_and_other_names() {
    let csv = "id,name,type,population,state,alias,lat,lon\n\
               7,Plant,Pump Station,\"1,200\",UT,Works;Mill,40,-111\n\
               7,Plant,,,,,41,-111";
    let fixture = Fixture::with(&[("sites.csv", csv)]);
    let place = &fixture.search("works, utah")[0];
    assert_eq!(place.id, "sites.csv:7");
    assert_eq!(place.kind, "pump-station");
    assert_eq!(place.population, Some(1200));
    assert_eq!(place.label, "Plant, Utah, United States");
    assert_eq!(place.credit.as_deref(), Some("sites.csv"));
    assert_eq!(fixture.everything().len(), 2);
}

#[test]
fn a_geojson_file_that_breaks_off_deletes_nothing() {
    let feature = |name: &str| {
        let geometry = r#"{"type": "Point", "coordinates": [1, 2]}"#;
        format!(r#"{{"type": "Feature", "properties": {{"name": "{name}"}}, "geometry": {geometry}}}"#)
    };
    let mut fixture = Fixture::with(&[("sites.geojson", &(feature("Gate") + &feature("Barn")))]);
    fixture.import("sites.geojson", feature("Gate") + "{").unwrap();
    assert_eq!(fixture.everything().len(), 2);
    fixture.import("sites.geojson", feature("Gate")).unwrap();
    assert_eq!(fixture.everything().len(), 1);
}

#[test]
fn alternate_names_that_come_before_their_places_are_refused() {
    let refusal = Fixture::new().import("alternateNamesV2.txt", "7\t1\tla\tLutetia\t\t\t\t1\t\t\n");
    assert!(matches!(refusal, Err(Error::AlternateNamesWithoutPlaces)));
}
