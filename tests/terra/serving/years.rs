//! A year as a layer: all of its flights, with the newest on top.

use super::*;

const SIDE_PIXELS: u32 = 400;

/// Each flight is a vintage and a place in a row of abutting scenes.
fn flown(flights: &[(&str, u32)]) -> Terra {
    let terra = Terra::new();
    for (vintage, place) in flights {
        let corner = [420_000.0 + f64::from(place * SIDE_PIXELS), 4_510_000.0];
        let scene = Scene { corner, ..Scene::default() };
        load(&terra, &format!("{vintage}-{place}.tif"), scene, &["--vintage", vintage]);
    }
    terra
}

fn tile_at(layer: &str, place: u32) -> String {
    format!("/tiles/{layer}/10/12N/{}/22548", 2100 + 2 * place)
}

/// Around the middles of two places.
fn steps(server: &Server, first: u32, last: u32) -> serde_json::Value {
    let [west, south] = degrees(server, "12N", 420_150.0 + f64::from(first * SIDE_PIXELS), 4_509_750.0);
    let [east, north] = degrees(server, "12N", 420_250.0 + f64::from(last * SIDE_PIXELS), 4_509_850.0);
    server.json(&format!("/api/vintages?bbox={west},{south},{east},{north}"))["themes"][0]["steps"].take()
}

#[test]
fn a_year_or_month_is_the_vintage_of_that_name_or_else_all_within_it() {
    let terra = flown(&[
        ("2020-12-31", 3),
        ("2021-05-02", 0),
        ("2021-06-14", 0),
        ("2021-06-20", 1),
        ("2021-12-31", 2),
        ("2022", 0),
        ("2022-01-01", 1),
    ]);
    let server = terra.serve(&[]);
    for (layer, on_top) in [
        ("2021", [Some("2021-06-14"), Some("2021-06-20"), Some("2021-12-31"), None]),
        ("2021-06", [Some("2021-06-14"), Some("2021-06-20"), None, None]),
        ("2021-05", [Some("2021-05-02"), None, None, None]),
        ("2022", [Some("2022"), None, None, None]),
        ("2019", [None; 4]),
        ("2021-06-15", [None; 4]),
        ("undated", [None; 4]),
    ] {
        for (place, vintage) in (0..).zip(on_top) {
            let reply = server.get(&tile_at(&format!("photo@{layer}"), place));
            match vintage {
                Some(vintage) => {
                    let own = server.get(&tile_at(&format!("photo@{vintage}"), place));
                    assert_eq!((reply.status, &reply.body), (200, &own.body), "{layer} at {place}");
                }
                None => assert_eq!(reply.status, 404, "{layer} at {place}"),
            }
        }
    }

    let items = |path: &str| server.json(path)["features"].as_array().unwrap().len();
    assert_eq!(items("/stac/collections/photo@2021/items"), 4);
    assert_eq!(items("/stac/search?collections=photo@2021-06,photo@2022"), 3);
    terra.ok(&["export", "photo@2021", "year.tif"]);
    assert_eq!(
        tiff::decoder::Decoder::new(std::fs::File::open(terra.path("year.tif")).unwrap())
            .unwrap()
            .dimensions()
            .unwrap()
            .0
            / SIDE_PIXELS,
        3
    );
}

#[test]
fn clients_are_offered_a_year_that_has_several_flights() {
    let terra = flown(&[("2020-07-01", 0), ("2021-06-14", 0), ("2021-06-20", 1)]);
    let server = terra.serve(&[]);
    for capabilities in ["/wms", "/wmts"] {
        let offered = text(&server.get(capabilities));
        assert!(offered.contains(">photo@2021<") && offered.contains(">photo@2021-06-14<"), "{capabilities}");
        assert!(!offered.contains(">photo@2020<"), "{capabilities}");
    }

    // Only the earlier of the two flights is here.
    let [zoom, x, y] = xyz(18, degrees(&server, "12N", 420_200.0, 4_509_800.0));
    let request = "/wmts?SERVICE=WMTS&REQUEST=GetTile&VERSION=1.0.0&LAYER=photo&STYLE=default&FORMAT=image/png";
    let tile = format!("{request}&TILEMATRIXSET=WebMercatorQuad&TILEMATRIX={zoom}&TILECOL={x}&TILEROW={y}");
    let at = |time: &str| server.get(&format!("{tile}&TIME={time}")).body;
    assert_eq!(at("2021"), at("2021-06-14"));
    assert_ne!(at("2021"), at("2021-06-20"));
}

#[test]
fn the_timeline_groups_the_flights_of_a_year_that_cover_different_ground() {
    let terra = flown(&[
        ("2019", 0),
        ("2019-06-01", 1),
        ("2021-05-02", 0),
        ("2021-06-14", 0),
        ("2021-06-20", 1),
        ("2021-06-21", 2),
        ("2023-06-01", 2),
    ]);
    let server = terra.serve(&[]);
    assert_eq!(steps(&server, 0, 0), serde_json::json!(["2019", "2021-05-02", "2021-06-14"]));
    assert_eq!(steps(&server, 2, 2), serde_json::json!(["2021", "2023-06-01"]));
    assert_eq!(steps(&server, 1, 2), serde_json::json!(["2019-06-01", "2021", "2023-06-01"]));
    assert_eq!(steps(&server, 0, 1), serde_json::json!(["2019", "2019-06-01", "2021-05-02", "2021"]));
}

#[test]
fn a_newer_flight_with_no_tile_at_a_key_still_shows_there_if_it_is_coarser() {
    let terra = flown(&[("2021-05-02", 0)]);
    load(&terra, "coarse.tif", Scene { pixel: 4.0, ..Scene::default() }, &["--vintage", "2021-06-14"]);
    let server = terra.serve(&[]);
    // The second time, the older flight's tile could be had without waiting.
    for _ in 0..2 {
        let older = server.get(&tile_at("photo@2021-05-02", 0)).body;
        assert_ne!(server.get(&tile_at("photo@2021", 0)).body, older);
    }
}
