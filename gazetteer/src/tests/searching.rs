//! Searches by name: what comes first, and what is left out.

use std::cmp::Reverse;

use terra_grid::Bounds;

use super::{
    fixture::Fixture,
    samples::{geonames, gnis},
};
use crate::{Error, Filter, Imagery, Search};

#[test]
fn the_first_answer_is_the_one_that_people_mean() {
    let world = Fixture::world();
    for (label, queries) in [
        (
            "Paris, France",
            &[
                "Paris",
                "p",
                "PAR",
                "Paris, France",
                "paris fr",
                "Paris, Frnace",
                "Parigi",
                "париж",
                "Парж",
                "巴黎",
                "Prais",
            ][..],
        ),
        ("Paris, Texas, United States", &["Paris TX", "paris, tex", "Paris, USA", "Pariss, Texas"]),
        ("Springfield, Missouri, United States", &["Springfield", "spring", "Sprinfeild", "Springfield, Narnia"]),
        (
            "Springfield, Sangamon County, Illinois, United States",
            &[
                "Springfield, IL",
                "springfield illinois",
                "Springfield, Sangamon",
                "springfield sangamon county il",
                "spr, ill",
            ],
        ),
        ("San Francisco, California, United States", &["San Francisco, CA", "san fran", "sanfrancisco", "san fransi"]),
        ("Toronto, Ontario, Canada", &["Toronto, CA", "Toronto ON"]),
        ("Salem, Indiana, United States", &["Salem, IN"]),
        ("Salem, India", &["Salem", "Salem, India"]),
        ("St. Louis, Missouri, United States", &["Saint Louis", "st louis", "siant louis", "saint l"]),
        ("Saint-Étienne, France", &["St Etienne", "SAINT-ÉTIENNE"]),
        ("Fort Wayne, Indiana, United States", &["Ft. Wayne", "ft wa"]),
        ("Mount Timpanogos, Utah County, Utah, United States", &["Mt Timpanogos", "timpanogos", "mt timp, ut"]),
        ("Lake Tahoe, Placer County, California, United States", &["Tahoe"]),
        ("Philadelphia, Pennsylvania, United States", &["Filadelphia", "hpiladelpia"]),
        ("Port Washington, New York, United States", &["Port Washington"]),
        ("Port Angeles, Washington, United States", &["Port, Washington"]),
        ("La Grange, Illinois, United States", &["la grange"]),
        ("LaGrange, Georgia, United States", &["lagrange"]),
        ("Utuado, Puerto Rico", &["Utuado, PR"]),
        ("\"Old\" Bayou, Caddo Parish, Louisiana, United States", &["old bayou, caddo"]),
    ] {
        for query in queries {
            assert_eq!(world.labels(query).first().map(String::as_str), Some(label), "{query}");
        }
    }
}

#[test]
fn every_label_is_distinct_and_finds_its_place_again() {
    let world = Fixture::world();
    assert_eq!(
        world.labels("Mill Creek"),
        [
            "Mill Creek, Floyd County, Iowa, United States (5.3 km N of Rockford)",
            "Mill Creek, Floyd County, Iowa, United States (5.5 km E of Marble Rock)"
        ]
    );
    for place in world.everything() {
        let found = world.search(&place.label);
        assert_eq!(found[0].name, place.name);
        assert_eq!(found.iter().filter(|other| other.label == place.label).count(), 1, "{}", place.label);
    }
}

#[test]
fn a_known_qualifier_rules_out_other_places() {
    let world = Fixture::world();
    assert!(world.labels("Paris, Iowa").is_empty());
    assert_eq!(world.labels("Springfield, IL").len(), 1);
    assert_eq!(world.labels("Paris, TX"), world.labels("Paris, Te"));
}

#[test]
fn nearness_boosts_a_place_but_not_from_far_off() {
    let world = Fixture::world();
    for (near, population) in [([-95.5, 33.7], 24_782), ([-111.0, 40.0], 2_138_551)] {
        assert_eq!(world.search_with("Paris", Some(near), &Filter::default())[0].population, Some(population));
    }
}

#[test]
fn nearness_counts_for_a_misspelled_name_too() {
    let towns = "Brandon||27.938|-82.286|US|FL||103483\nBrandon||43.595|-96.572|US|SD||9856";
    let fixture = Fixture::with(&[("cities.txt", &geonames(towns))]);
    let populations = |text, near| -> Vec<u32> {
        fixture.search_with(text, near, &Filter::default()).iter().filter_map(|place| place.population).collect()
    };
    for text in ["Brandn", "Barndn"] {
        assert_eq!(populations(text, Some([-96.57, 43.59])), [9_856, 103_483], "{text}");
        assert_eq!(populations(text, None), [103_483], "{text}");
    }
}

#[test]
fn a_state_comes_before_its_namesakes_unless_the_map_is_on_one() {
    let features = "
        State of Utah|Civil|Utah|Sanpete|039|39.324|-111.678
        Utah|Populated Place|Illinois|Warren|187|40.984|-90.488";
    let towns = "Utahna||40.739|-111.924|US|UT||600";
    let fixture = Fixture::with(&[("gnis.txt", &gnis(features)), ("cities.txt", &geonames(towns))]);
    for (near, name) in
        [(None, "State of Utah"), (Some([-111.924, 40.739]), "State of Utah"), (Some([-90.49, 40.98]), "Utah")]
    {
        assert_eq!(fixture.search_with("Utah", near, &Filter::default())[0].name, name, "{near:?}");
    }
}

#[test]
fn filters_keep_only_what_they_name() {
    let world = Fixture::world();
    let ids = |filter| world.search_with("s", None, &filter).into_iter().map(|place| place.id).collect::<Vec<_>>();
    assert_eq!(ids(Filter { kinds: vec!["Creek".to_owned()], ..Filter::default() }), ["gnis:2"]);
    assert_eq!(ids(Filter { bounds: "70,0,-120,50".parse().ok(), ..Filter::default() }), ["geonames:5", "geonames:7"]);
    assert_eq!(ids(Filter { bounds: "140.00000000000003,0,140,20".parse().ok(), ..Filter::default() }), ["geonames:7"]);
    assert!(ids(Filter { kinds: vec!["spaceport".to_owned()], ..Filter::default() }).is_empty());
    assert!(ids(Filter { only_with_imagery: true, ..Filter::default() }).is_empty());
}

#[test]
fn query_text_is_only_text() {
    let world = Fixture::world();
    for text in ["", "*", "\"", "%", "NEAR(a b)", "' OR 1=1 --", "'; DROP TABLE records; --", "\0", ",,,"] {
        assert!(world.labels(text).is_empty(), "{text}");
    }
    assert_eq!(world.labels("\"Paris\"*"), world.labels("Paris"));
    let long = Search { text: &"é".repeat(201), near: None, limit: 1, home: None };
    assert!(matches!(world.gazetteer.search(&long, &Filter::default(), &Imagery::default()), Err(Error::QueryTooLong)));
}

#[test]
fn any_text_gets_distinct_places_on_earth() {
    let world = Fixture::world();
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = [
        "1", "18", "580736", "4504695", ".", "-", ",", " ", " ", "°", "N", "s", "m", "TWL", "st", "IN", "paris", " (",
        "é", "ﷺ", "巴",
    ];
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
        let places = world.search(&text);
        for (at, place) in places.iter().enumerate() {
            assert!(Bounds::WORLD.contains(place.lon, place.lat), "{text}");
            assert!(!places[..at].contains(place), "{text}");
        }
    }
}

#[test]
fn skipping_blocks_never_loses_a_better_answer() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut rows = Vec::new();
    for number in 0..3_000 {
        let name: String = (0..8).map(|_| random.char('a'..='d')).collect();
        let population = 1_000 + number * number;
        rows.push(format!("{name}||1|1|FR|||{population}"));
    }
    random.shuffle(&mut rows);
    let fixture = Fixture::with(&[("cities.txt", &geonames(&rows.join("\n")))]);
    let mut towns = fixture.everything();
    towns.sort_by_key(|town| Reverse(town.population));

    for prefix in ["a", "d", "bc", "ca"] {
        let expected: Vec<_> = towns.iter().filter(|town| town.name.starts_with(prefix)).take(10).cloned().collect();
        assert_eq!(expected.len(), 10);
        assert_eq!(fixture.search(prefix), expected, "{prefix}");
    }
}

#[test]
fn the_largest_limit_gives_every_match() {
    let search = Search { text: "Springfield", near: None, limit: usize::MAX, home: None };
    let places = Fixture::world().gazetteer.search(&search, &Filter::default(), &Imagery::default()).unwrap();
    assert_eq!(places.len(), 3);
}

#[test]
fn coordinates_need_no_names() {
    assert_eq!(Fixture::new().labels("43N 93W"), ["43.00000° N, 93.00000° W"]);
    assert_eq!(
        Fixture::world().labels("43N 93W"),
        ["43.00000° N, 93.00000° W (7 km SW of Rockford, Iowa, United States)"]
    );
}
