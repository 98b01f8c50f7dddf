use terra_grid::{Bounds, geodesy::distance_and_bearing};

use super::*;
use crate::Nearby;

#[test]
fn the_caption_is_the_originals_with_or_without_hamlets() {
    for fixture in [Fixture::with(&[("cities.txt", &geonames(TOWNS))]), world()] {
        let caption = |point| fixture.gazetteer.caption(point).unwrap().unwrap();
        assert_eq!(caption([-93.0, 43.0]), "7 km SW of Rockford, Iowa, United States");
        assert_eq!(caption([-92.949, 43.052]), "Rockford, Iowa, United States");
    }
    assert_eq!(Fixture::new().gazetteer.caption([0.0, 0.0]).unwrap(), None);
}

#[test]
fn the_tree_agrees_with_a_scan_across_the_antimeridian_and_at_the_poles() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut point = || {
        let (x, y) = (random.f64() * 2.0 - 1.0, random.f64() * 2.0 - 1.0);
        match random.u8(..3) {
            0 => [x * 180.0, y * 90.0],
            1 => [180_f64.copysign(x) - x * 2.0, y * 5.0],
            _ => [x * 180.0, 90_f64.copysign(y) - y * 2.0],
        }
    };
    let rows: String = (0..2_000)
        .map(|n| (n, point()))
        .map(|(n, [lon, lat])| format!("P{n}||{lat}|{lon}|FR|||{}\n", 1_000 + n))
        .collect();
    let fixture = Fixture::with(&[("cities.txt", &geonames(&rows))]);
    let (by_importance, imagery) = (fixture.everything(), Imagery::default());
    assert!(by_importance.len() == 2_000 && by_importance.is_sorted_by(|a, b| a.population > b.population));
    let ids = |places: Vec<Place>| places.into_iter().map(|place| place.id).collect::<Vec<_>>();

    let centres: Vec<_> =
        [[180.0, 0.0], [-180.0, 0.0], [12.0, 90.0], [0.0, -90.0]].into_iter().chain((0..40).map(|_| point())).collect();
    for centre in centres {
        let metres = |place: &Place| distance_and_bearing(centre, [place.lon, place.lat]).0;
        let nearby = |radius_m, by_importance| {
            let nearby = Nearby { point: centre, radius_m, by_importance, limit: 20 };
            ids(fixture.gazetteer.nearby(&nearby, &Filter::default(), &imagery).unwrap())
        };
        let mut nearest = by_importance.clone();
        nearest.sort_by_cached_key(|place| (metres(place) * 1000.0) as u64);
        assert_eq!(nearby(None, false), ids(nearest[..20].to_vec()), "{centre:?}");
        let within = by_importance.iter().filter(|place| metres(place) <= 200_000.0).take(20);
        assert_eq!(nearby(Some(200_000.0), true), ids(within.cloned().collect()), "{centre:?}");

        let corner = point();
        let bounds = Bounds::new(centre[0], centre[1].min(corner[1]), corner[0], centre[1].max(corner[1])).unwrap();
        let inside = by_importance.iter().filter(|place| bounds.contains(place.lon, place.lat)).take(20);
        let filter = Filter { bounds: Some(bounds), ..Filter::default() };
        assert_eq!(ids(fixture.gazetteer.foremost(20, &filter, &imagery).unwrap()), ids(inside.cloned().collect()));
    }
}
