//! Coarse tiles of many features stay small, and still look like the features.

use geo::{Area, Coord, CoordsIter, Geometry, Line, MapCoords, coord};

use super::fixture::*;
use crate::*;

const LOT: f64 = 0.0004;
const TOWN: Coord = coord! { x: 0.01, y: 0.01 };

#[test]
fn a_town_stays_covered_and_a_large_lake_stays_itself_at_every_zoom() {
    let lot = |index: u32| square(TOWN.x + f64::from(index % 200) * LOT, TOWN.y + f64::from(index / 200) * LOT, LOT);
    let built = build_plain((0..40_000).map(lot).chain([square(0.1, 0.01, 0.07)]));
    for zoom in 6..=11 {
        let xyz = Xyz::at(zoom, TOWN);
        let (lakes, lots): (Vec<_>, Vec<_>) = built.features(xyz).into_iter().partition(|it| it.id == Some(40_001));
        assert_eq!(lakes.len(), 1);
        assert!(lots.len() < 18_000);
        let covered: f64 = lots.iter().map(|lot| polygons(lot).unsigned_area()).sum();
        let town = square(TOWN.x, TOWN.y, 200.0 * LOT).map_coords(|place| xyz.units(place)).unsigned_area();
        assert!((covered / town - 1.0).abs() < 0.05, "zoom {zoom}: {covered} of {town}");
    }
    assert!(!built.features(Xyz(0, 0, 0)).is_empty());
    // Closer in, each lot is itself again, whether its tile is stored or cut on demand.
    for zoom in 14..=MAX_ZOOM {
        let features = built.features(Xyz::at(zoom, TOWN + coord! { x: 100.5 * LOT, y: 100.5 * LOT }));
        assert!(features.iter().all(|feature| feature.id.is_some()));
        assert!(features.iter().any(|feature| feature.id == Some(20_101)), "zoom {zoom}");
    }
}

#[test]
fn a_long_road_of_short_segments_has_no_gaps() {
    let node = |index: u32| TOWN + coord! { x: f64::from(index) * 4e-6, y: f64::from(index) * 1e-6 };
    let built = build_plain((0..30_000).map(|index| Geometry::from(Line::new(node(index), node(index + 1)))));
    let xyz = Xyz::at(11, TOWN);
    let mut links: Vec<_> = built.features(xyz).iter().flat_map(paths).collect();
    assert!(links.len() < 1000);
    links.sort_by_key(|link| link.coords_iter().map(|end| end.x as i32).min());
    let mut reached = xyz.units(node(0)).x + 16.0;
    for link in links {
        assert!(link[0].x.min(link[1].x) <= reached);
        reached = link[0].x.max(link[1].x);
    }
    assert!(reached > xyz.units(node(30_000)).x - 16.0);
}

#[test]
fn a_sliver_is_in_every_zoom() {
    let sliver = geo::Rect::new(TOWN, TOWN + coord! { x: 1e-4, y: 1e-6 });
    let built = build_plain([sliver.into()]);
    for zoom in 0..=MAX_ZOOM {
        assert_eq!(built.features(Xyz::at(zoom, sliver.center()))[0].id, Some(1));
    }
}

#[test]
fn stacked_condominiums_are_all_kept_in_a_small_file() {
    let built = build_plain((0..3000).map(|_| square(TOWN.x, TOWN.y, 0.01)));
    assert_eq!(built.features(Xyz::at(MAX_ZOOM, TOWN + coord! { x: 0.005, y: 0.005 })).len(), 3000);
    assert!(built.file.as_file().metadata().unwrap().len() < 3_000_000);
}
