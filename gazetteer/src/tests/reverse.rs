//! Searches by position. The k-d tree is checked against a scan of every place.

use fastrand::Rng;
use terra_grid::{Bounds, geodesy::distance_and_bearing};

use super::{
    fixture::Fixture,
    samples::{TOWNS, geonames},
};
use crate::{Filter, Imagery, Place, ReverseOrder, ReverseSearch};

const LIMIT: usize = 20;

/// A third of the points are anywhere, a third are near 180°, and a third are near a pole.
fn random_point(random: &mut Rng) -> [f64; 2] {
    let x = random.f64() * 2.0 - 1.0;
    let y = random.f64() * 2.0 - 1.0;
    match random.u8(..3) {
        0 => [x * 180.0, y * 90.0],
        1 => [180_f64.copysign(x) - x * 2.0, y * 5.0],
        _ => [x * 180.0, 90_f64.copysign(y) - y * 2.0],
    }
}

/// No two have the same population.
fn random_towns(random: &mut Rng) -> Fixture {
    let mut rows = String::new();
    for population in 1_000..3_000 {
        let [lon, lat] = random_point(random);
        rows += &format!("P{population}||{lat}|{lon}|FR|||{population}\n");
    }
    Fixture::with(&[("cities.txt", &geonames(&rows))])
}

fn awkward_and_random_points(random: &mut Rng) -> Vec<[f64; 2]> {
    let mut points = vec![[180.0, 0.0], [-180.0, 0.0], [12.0, 90.0], [0.0, -90.0]];
    points.extend((0..40).map(|_| random_point(random)));
    points
}

fn ids<'a>(places: impl IntoIterator<Item = &'a Place>) -> Vec<&'a str> {
    places.into_iter().map(|place| place.id.as_str()).collect()
}

#[test]
fn a_caption_names_a_town_with_a_population_before_a_nearer_hamlet() {
    let only_towns = Fixture::with(&[("cities.txt", &geonames(TOWNS))]);
    for fixture in [only_towns, Fixture::world()] {
        let caption = |point| fixture.gazetteer.caption(point).unwrap().unwrap();
        assert_eq!(caption([-93.0, 43.0]), "7 km SW of Rockford, Iowa, United States");
        assert_eq!(caption([-92.949, 43.052]), "Rockford, Iowa, United States");
    }
    assert_eq!(Fixture::new().gazetteer.caption([0.0, 0.0]).unwrap(), None);
}

#[test]
fn places_around_a_point_agree_with_a_scan_across_the_antimeridian_and_at_the_poles() {
    let mut random = Rng::with_seed(5);
    let fixture = random_towns(&mut random);
    let by_importance = fixture.everything();
    assert_eq!(by_importance.len(), 2_000);
    assert!(by_importance.is_sorted_by(|a, b| a.population > b.population));

    for point in awkward_and_random_points(&mut random) {
        let metres = |place: &Place| distance_and_bearing(point, [place.lon, place.lat]).0;
        let reverse = |radius_m, order| {
            let search = ReverseSearch { point, radius_m, order, limit: LIMIT };
            fixture.gazetteer.reverse(&search, &Filter::default(), &Imagery::default()).unwrap()
        };

        let mut by_distance = by_importance.clone();
        by_distance.sort_by_cached_key(|place| (metres(place) * 1000.0) as u64);
        assert_eq!(ids(&reverse(None, ReverseOrder::Distance)), ids(&by_distance[..LIMIT]), "{point:?}");

        let within = by_importance.iter().filter(|place| metres(place) <= 200_000.0).take(LIMIT);
        assert_eq!(ids(&reverse(Some(200_000.0), ReverseOrder::Importance)), ids(within), "{point:?}");
    }
}

#[test]
fn places_in_a_box_agree_with_a_scan_across_the_antimeridian_and_at_the_poles() {
    let mut random = Rng::with_seed(6);
    let fixture = random_towns(&mut random);
    let by_importance = fixture.everything();

    for [west, lat] in awkward_and_random_points(&mut random) {
        let [east, other_lat] = random_point(&mut random);
        let bounds = Bounds::new(west, lat.min(other_lat), east, lat.max(other_lat)).unwrap();
        let filter = Filter { bounds: Some(bounds), ..Filter::default() };
        let found = fixture.gazetteer.most_important(LIMIT, &filter, &Imagery::default()).unwrap();
        let inside = by_importance.iter().filter(|place| bounds.contains(place.lon, place.lat)).take(LIMIT);
        assert_eq!(ids(&found), ids(inside), "{bounds}");
    }
}
