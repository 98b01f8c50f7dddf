//! Clipping, encoding, labels and 180°.

use std::f64::consts::TAU;

use geo::{
    Area, Contains, Coord, CoordsIter, Distance, Euclidean, Geometry, LineString, MapCoords, MultiLineString, Point,
    Polygon, Validation, coord, wkt,
};

use super::fixture::*;
use crate::*;

const HOME: Coord = coord! { x: -93.5, y: 47.2 };

/// A spiky ring that does not cross itself, in either direction.
fn star(random: &mut fastrand::Rng, radii: [f64; 2], corners: usize) -> LineString {
    let direction = if random.bool() { TAU } else { -TAU };
    let corner = |index| {
        let (sin, cos) = (direction * index as f64 / corners as f64).sin_cos();
        HOME + coord! { x: cos, y: sin } * (radii[0] + random.f64() * (radii[1] - radii[0]))
    };
    (0..corners).map(corner).collect()
}

fn distance(point: Coord, lines: &MultiLineString) -> f64 {
    lines.iter().map(|line| Euclidean.distance(&Point(point), line)).fold(f64::INFINITY, f64::min)
}

fn is_in_tile(point: Coord) -> bool {
    (0.0..4096.0).contains(&point.x) && (0.0..4096.0).contains(&point.y)
}

#[test]
fn random_polygons_are_valid_and_cover_the_same_ground_in_every_tile() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let radius = 10f64.powf(-4.0 + 3.0 * random.f64());
        // The last has enough vertices to be split among leaves.
        let (corners, inner) = if seed == 39 { (11_000, 0.997) } else { (random.usize(8..90), 0.5) };
        let outer = star(&mut random, [inner * radius, radius], corners);
        let holes = if random.bool() { vec![star(&mut random, [0.1 * radius, 0.4 * radius], 9)] } else { Vec::new() };
        let source = Polygon::new(outer, holes);
        let built = build_plain([source.clone().into()]);
        for zoom in (seed as u8 % 2..=MAX_ZOOM).step_by(2) {
            let xyz = Xyz::at(zoom, source.coords_iter().nth(random.usize(..source.coords_count())).unwrap());
            let expected = source.map_coords(|place| xyz.units(place));
            let edges: MultiLineString = expected.interiors().iter().chain([expected.exterior()]).cloned().collect();
            let drawn = built.features(xyz).first().map(polygons).unwrap_or(geo::MultiPolygon(Vec::new()));
            let case = format!("seed {seed}, {xyz:?}");
            assert!(drawn.coords_count() > 500 || drawn.is_valid(), "{case}: {:?}", drawn.validation_errors());
            assert!(drawn.coords_iter().all(|it| [it.x, it.y].iter().all(|units| (-128.0..=4224.0).contains(units))));
            for _ in 0..30 {
                let point = coord! { x: random.f64() * 4096.0, y: random.f64() * 4096.0 };
                let agrees = drawn.contains(&point) == expected.contains(&point);
                assert!(agrees || distance(point, &edges) < 3.0, "{case}: {point:?}");
            }
            if zoom == MAX_ZOOM {
                for vertex in expected.coords_iter().filter(|&vertex| is_in_tile(vertex)) {
                    assert!(drawn.coords_iter().any(|it| Euclidean.distance(it, vertex) < 0.71), "{case}: {vertex:?}");
                }
            }
        }
    }
}

#[test]
fn rings_that_cross_or_touch_themselves_come_out_valid() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        // On so coarse a lattice, vertices and edges often coincide.
        let corner = |_| HOME + coord! { x: f64::from(random.u8(..6)), y: f64::from(random.u8(..6)) } * 1e-5;
        let tangle = Polygon::new((0..12).map(corner).collect(), Vec::new());
        let built = build_plain([tangle.into()]);
        for zoom in [10, 12, 20] {
            for feature in built.features(Xyz::at(zoom, HOME)) {
                let drawn = polygons(&feature);
                assert!(drawn.is_valid(), "seed {seed}, zoom {zoom}: {:?} {drawn:?}", drawn.validation_errors());
            }
        }
    }
}

#[test]
fn random_lines_keep_their_course_through_a_tile() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let source = star(&mut random, [0.0, 0.01], 30);
        let built = build_plain([source.clone().into()]);
        let zoom = random.u8(10..=MAX_ZOOM);
        let xyz = Xyz::at(zoom, source[random.usize(..30)]);
        let expected = MultiLineString(vec![source.map_coords(|place| xyz.units(place))]);
        let drawn = MultiLineString(paths(&built.features(xyz)[0]));
        for edge in drawn.iter().flat_map(LineString::lines) {
            assert!(distance((edge.start + edge.end) / 2.0, &expected) < 2.0, "seed {seed}");
        }
        for vertex in expected.coords_iter().filter(|&vertex| is_in_tile(vertex)) {
            assert!(distance(vertex, &drawn) < 2.0, "seed {seed}");
        }
    }
}

#[test]
fn values_keep_their_types_and_nulls_are_left_out() {
    let values =
        vec![Value::Text("007".into()), Value::Null, Value::Integer(-7), Value::Real(0.5), Value::Boolean(true)];
    let built = build(&["a", "b", "c", "d", "e"], [(Point(HOME).into(), values.clone())]);
    let layer = built.layer(Xyz::at(5, HOME), TileContent::Features);
    assert_eq!((layer.version, layer.extent, layer.features[0].id), (2, Some(4096), Some(1)));
    assert_eq!(layer.features[0].tags, [0, 0, 2, 1, 3, 2, 4, 3]);
    assert_eq!(layer.values[0].string_value(), "007");
    assert_eq!(layer.values[1].sint_value, Some(-7));
    assert_eq!(layer.values[2].double_value, Some(0.5));
    assert_eq!(layer.values[3].bool_value, Some(true));
    assert_eq!(built.overlay.feature(1).unwrap().unwrap().values, values);
}

#[test]
fn a_polygon_across_180_is_on_both_sides_and_nowhere_between() {
    let jumping: Geometry = wkt!(POLYGON((179.0 - 17.0, -179.0 - 17.0, -179.0 - 16.0, 179.0 - 16.0))).into();
    let running_on = wkt!(POLYGON((179.0 - 17.0, 181.0 - 17.0, 181.0 - 16.0, 179.0 - 16.0))).into();
    let split = wkt!(MULTIPOLYGON(
        ((179.0 - 17.0, 180.0 - 17.0, 180.0 - 16.0, 179.0 - 16.0)),
        ((-180.0 - 17.0, -179.0 - 17.0, -179.0 - 16.0, -180.0 - 16.0))
    ));
    for island in [jumping, running_on, split.into()] {
        let built = build_plain([island]);
        assert_eq!(built.overlay.summary().bounds.edges().map(f64::round), [179.0, -17.0, -179.0, -16.0]);
        for lon in [179.99, -179.99] {
            let features = built.features(Xyz::at(12, coord! { x: lon, y: -16.5 }));
            assert_eq!(polygons(&features[0]).unsigned_area(), 4352.0 * 4352.0);
            assert_eq!(built.overlay.features_at([lon, -16.5], 0.0, 9).unwrap().len(), 1);
        }
        assert!(built.features(Xyz::at(4, coord! { x: 0.0, y: -16.5 })).is_empty());
    }

    let world = build_plain([wkt!(POLYGON((-180.0 -90.0, 180.0 -90.0, 180.0 90.0, -180.0 90.0))).into()]);
    let cap = build_plain([wkt!(POLYGON((-170.0 - 70.0, -50.0 - 70.0, 70.0 - 70.0, 170.0 - 70.0))).into()]);
    for lon in [-179.0, 0.0, 179.0] {
        assert!(!world.features(Xyz::at(8, coord! { x: lon, y: 0.0 })).is_empty());
        assert!(!cap.features(Xyz::at(8, coord! { x: lon, y: -80.0 })).is_empty());
    }
}

#[test]
fn a_polygon_has_one_label_and_it_is_inside() {
    let horseshoe = wkt!(POLYGON((1.0 1.0, 4.0 1.0, 4.0 4.0, 3.0 4.0, 3.0 2.0, 2.0 2.0, 2.0 4.0, 1.0 4.0)));
    let built = build_plain([horseshoe.clone().into()]);
    let mut labels = Vec::new();
    for xyz in (127..133).flat_map(|column| (123..129).map(move |row| Xyz(8, column, row))) {
        for label in built.layer(xyz, TileContent::Labels).features {
            labels.push(horseshoe.map_coords(|place| xyz.units(place)).contains(&paths(&label)[0][0]));
        }
    }
    assert_eq!(labels, [true]);
    assert!(built.layer(Xyz(0, 0, 0), TileContent::Labels).features.is_empty());
}

#[test]
fn a_click_finds_points_then_lines_then_the_smallest_polygon() {
    let ring = wkt!(POLYGON((-1.0 -1.0, 1.0 -1.0, 1.0 1.0, -1.0 1.0), (-0.1 -0.1, 0.1 -0.1, 0.1 0.1, -0.1 0.1)));
    let road = wkt!(LINESTRING(-1.0 0.0001, 1.0 0.0001));
    let well = Point::new(0.0002, 0.0);
    let built = build_plain([square(-2.0, -2.0, 4.0), square(-0.5, -0.5, 1.0), ring.into(), road.into(), well.into()]);
    for (radius_m, ids) in [(0.0, &[2, 1][..]), (12.0, &[4, 2, 1]), (23.0, &[5, 4, 2, 1])] {
        let found = built.overlay.features_at([0.0, 0.0], radius_m, 9).unwrap();
        assert_eq!(found.iter().map(|feature| feature.id).collect::<Vec<_>>(), ids);
    }
    let Some(Geometry::Polygon(whole)) = built.overlay.geometry(3).unwrap() else { panic!("a polygon stays one") };
    assert!((whole.signed_area() - 3.96).abs() < 1e-6);
    assert!([0, 6, u64::MAX].iter().all(|&id| built.overlay.feature(id).unwrap().is_none()));
}
