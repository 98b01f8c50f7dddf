//! Vintages as the time dimension of WMS and WMTS.

use super::*;

/// Side by side from west to east, so that a map shows which were drawn.
const VINTAGES: [&str; 4] = ["2009", "2015", "2015-06", "2021-06-14"];
const SIDE_PIXELS: u32 = 200;

fn side_by_side() -> Terra {
    let terra = Terra::new();
    for (place, vintage) in (0..).zip(VINTAGES) {
        let corner = [420_000.0 + f64::from(place * SIDE_PIXELS), 4_510_000.0];
        let scene = Scene { corner, width: SIDE_PIXELS, height: SIDE_PIXELS, ..Scene::default() };
        load(&terra, &format!("{place}.tif"), scene, &["--vintage", vintage]);
    }
    terra
}

/// The vintages that WMS has at a time, by identifying the middle of each scene.
fn vintages_at(server: &Server, time: &str) -> Vec<String> {
    let map = "QUERY_LAYERS=photo&CRS=EPSG:32612&BBOX=420000,4509800,420800,4510000&WIDTH=4&HEIGHT=1";
    let vintage_in = |column: usize| {
        let request = format!("/wms?REQUEST=GetFeatureInfo&INFO_FORMAT=application/json&{map}&I={column}&J=0");
        let found = server.json(&format!("{request}&TIME={time}"));
        found["features"][0]["properties"]["vintage"].as_str().map(str::to_owned)
    };
    (0..VINTAGES.len()).filter_map(vintage_in).collect()
}

#[test]
fn time_is_listed_as_full_dates_that_each_pick_their_own_vintage() {
    let terra = side_by_side();
    let server = terra.serve(&[]);
    let days = ["2009-01-01", "2015-01-01", "2015-06-01", "2021-06-14"];
    for version in ["1.1.1", "1.3.0"] {
        assert!(text(&server.get(&format!("/wms?VERSION={version}"))).contains(&format!(">{}<", days.join(","))));
    }
    let wmts = text(&server.get("/wmts"));
    for (day, vintage) in days.into_iter().zip(VINTAGES) {
        assert!(wmts.contains(&format!("<Value>{day}</Value>")), "{day}");
        for time in [day, &format!("{day}T00:00:00Z"), vintage] {
            assert_eq!(vintages_at(&server, time), [vintage], "{time}");
        }
    }
}

#[test]
fn any_other_time_picks_all_that_it_overlaps_and_a_span_may_end_at_current() {
    let terra = side_by_side();
    let server = terra.serve(&[]);
    for (time, expected) in [
        ("current", &VINTAGES[..]),
        ("2009/current", &VINTAGES[..]),
        ("2016-01-01T00:00:00Z/Present", &VINTAGES[3..]),
        ("2015-06-20", &VINTAGES[1..3]),
        ("2021", &VINTAGES[3..]),
        ("2010/2012", &[]),
    ] {
        assert_eq!(vintages_at(&server, time), expected, "{time}");
    }
}
