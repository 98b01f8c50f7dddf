//! Which themes a place is said to have imagery in.

use serde_json::json;
use terra_gazetteer::{Filter, Gazetteer, Imagery, Search};
use terra_grid::Bounds;
use terra_warehouse::{Action, Report, SceneId, Warehouse};

use super::{property, with_towns};
use crate::harness::{Scene, ground};
use crate::storage::toy;

/// The test's town is a chessboard with this many squares to a side, and a scene on each dark square.
const SQUARES: u32 = 60;
const SQUARE_DEGREES: f64 = 0.0003;

fn square(column: u32, row: u32) -> Bounds {
    let degrees = |step: u32| 40.0 + f64::from(step) * SQUARE_DEGREES;
    Bounds::new(degrees(column), degrees(row), degrees(column + 1), degrees(row + 1)).unwrap()
}

fn is_dark(column: u32, row: u32) -> bool {
    (column + row).is_multiple_of(2)
}

fn scene_on(column: u32, row: u32) -> terra_warehouse::Scene {
    let bounds = square(column, row);
    let [west, south, east, north] = bounds.edges();
    terra_warehouse::Scene {
        id: SceneId::of(format!("{column} {row}").as_bytes()),
        bounds,
        footprint: geo::Rect::new((west, south), (east, north)).to_polygon().into(),
        zones: vec!["37N".parse().unwrap()],
        ..toy::scene(1)
    }
}

#[test]
fn imagery_boosts_a_place_only_for_those_who_may_see_it() {
    let terra = with_towns();
    Scene::default().photo(&terra.path("site.tif"), ground(1));
    terra.ok(&["load", "site.tif", "--theme", "acme", "--private"]);
    let output = terra.ok(&["token", "create", "client", "--theme", "acme"]);
    let token = output.split_whitespace().find(|word| word.starts_with("terra_")).unwrap();
    let server = terra.serve(&[]);
    for (path, with_token, without) in [
        ("/api/places?q=springfield", json!([["acme"], []]), json!([[], []])),
        ("/api/places?q=springfield&imagery=true", json!([["acme"]]), json!([])),
        ("/api/places?q=40.735,-111.945", json!([["acme"]]), json!([[]])),
        ("/api/places/nearest?lon=0&lat=0&imagery=true", json!([["acme"]]), json!([])),
    ] {
        assert_eq!(property(&server, &format!("{path}&token={token}"), "themes"), with_token, "{path}");
        assert_eq!(property(&server, path, "themes"), without, "{path}");
    }
    assert_eq!(property(&server, "/api/places?q=springfield", "population"), json!([20000, 2000]));
}

#[test]
fn imagery_is_found_among_thousands_of_scenes_in_one_town() {
    let folder = tempfile::tempdir().unwrap();
    let location = folder.path().into();
    let change = toy::begin(&location);
    change.set_theme(toy::theme(false));
    for row in 0..SQUARES {
        for column in (0..SQUARES).filter(|&column| is_dark(column, row)) {
            change.put_scene(scene_on(column, row));
        }
    }
    change.commit(Report::new(Action::Load)).unwrap();

    let snapshot = Warehouse::open(&location).unwrap().snapshot();
    let imagery = Imagery::all(&snapshot);
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..200 {
        let column = random.u32(..SQUARES);
        let row = random.u32(..SQUARES);
        let lon = square(column, row).west() + SQUARE_DEGREES / 2.0;
        let lat = square(column, row).south() + SQUARE_DEGREES / 2.0;
        let search = Search { text: &format!("{lat:.5} N {lon:.5} E"), near: None, limit: 1, home: None };
        let found = Gazetteer::default().search(&search, &Filter::default(), &imagery).unwrap();
        let has_imagery = !found[0].themes.is_empty();
        assert_eq!(has_imagery, is_dark(column, row), "{column}, {row}");
    }
}
