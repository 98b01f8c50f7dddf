//! Searches for names with numbers in them, such as houses and parcels.

use super::fixture::Fixture;

fn sites(names: &[String]) -> Fixture {
    let rows = names.iter().zip(1..).map(|(name, row)| format!("\"{name}\",40,{}\n", f64::from(row) / 100.0));
    Fixture::with(&[("sites.csv", &format!("name,lat,lon\n{}", rows.collect::<String>()))])
}

fn found(sites: &Fixture, query: &str) -> Vec<String> {
    let mut names: Vec<String> = sites.search(query).into_iter().map(|place| place.name).collect();
    names.sort();
    names
}

#[test]
fn a_number_finds_only_itself() {
    let names = [
        "1234 Maple Street",
        "1243 Maple Street",
        "17B Orchard Lane",
        "Parcel 16-05-101-001",
        "Parcel 16-05-101-002",
        "Parcel 2207455010",
        "Lot 123",
        "Well 4-56",
        "Tract 5, Block 3",
        "Highway 101",
        "Springfield",
    ];
    let sites = sites(&names.map(str::to_owned));
    for (query, expected) in [
        ("1234 Maple Street", &["1234 Maple Street"][..]),
        ("1234 Mapel Street", &["1234 Maple Street"]),
        ("1234", &["1234 Maple Street"]),
        ("Maple Street", &["1234 Maple Street", "1243 Maple Street"]),
        ("17b orchrd lane", &["17B Orchard Lane"]),
        ("17 B Orchard", &["17B Orchard Lane"]),
        ("parcel 16 05 101 002", &["Parcel 16-05-101-002"]),
        ("Parcel 1605101002", &["Parcel 16-05-101-002"]),
        ("Parcel 22-07-455-010", &["Parcel 2207455010"]),
        ("Parcel 16-05", &["Parcel 16-05-101-001", "Parcel 16-05-101-002"]),
        ("Lot", &["Lot 123"]),
        ("lot123", &["Lot 123"]),
        ("Higway 101", &["Highway 101"]),
        ("Tract 5, Block 3", &["Tract 5, Block 3"]),
        ("Springfield, 62701", &["Springfield"]),
    ] {
        assert_eq!(found(&sites, query), expected, "{query}");
    }
    for absent in [
        "1235 Maple Street",
        "123 Maple Street",
        "234 Maple Street",
        "12345 Maple Street",
        "2134 Maple Street",
        "17A Orchard Lane",
        "17 Orchard Lane",
        "Parcel 16-05-101-003",
        "Parcel 16-05-101-00",
        "Parcel 16-051-01-001",
        "Parcel 220745501",
        "Lot 12",
        "Lot 1-23",
        "Lot 12E",
        "Well 456",
        "Well 45-6",
        "Tract 5, Block 9",
        "Highway, 7",
        "Higway 10",
    ] {
        assert_eq!(found(&sites, absent), [""; 0], "{absent}");
    }
}

#[test]
fn among_many_numbers_each_that_exists_is_found_alone_and_no_other_is() {
    let mut random = fastrand::Rng::with_seed(18);
    let mut lot = || format!("Lot {}-{}", random.u32(1..40), random.u32(1..150));
    let names: std::collections::BTreeSet<String> = (0..3000).map(|_| lot()).collect();
    let sites = sites(&names.iter().cloned().collect::<Vec<_>>());
    for _ in 0..300 {
        let name = lot();
        let expected: Vec<String> = names.get(&name).cloned().into_iter().collect();
        assert_eq!(found(&sites, &name), expected);
        assert_eq!(found(&sites, &name.replace("Lot", "Lto")), expected);
    }
}
