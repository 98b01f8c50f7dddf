//! Parcel numbers, addresses and names, as people type them.

use geo::{Line, Point};

use super::fixture::*;
use crate::*;

/// Each row is a feature's values, with `|` between them.
fn table<T: AsRef<str>>(rows: &[T]) -> Built {
    let values = |row: &T| row.as_ref().split('|').map(|text| Value::Text(text.into())).collect::<Vec<_>>();
    let fields = &["a", "b", "c", "d", "e"][..values(&rows[0]).len()];
    build(fields, (0..).zip(rows).map(|(index, row)| (Point::new(f64::from(index) * 0.01, 0.0).into(), values(row))))
}

fn find(built: &Built, text: &str) -> Vec<Hit> {
    built.overlay.search(&Search { text, near: None, within: None, limit: 10 }).unwrap()
}

fn best(built: &Built, text: &str) -> Option<u64> {
    find(built, text).first().map(|hit| hit.feature.id)
}

#[test]
fn numbers_and_addresses_are_found_however_they_are_typed() {
    let whole = table(&[
        "12-034-0560|123 N MAIN ST",
        "12-123-0561|77 N MAIN ST",
        "12-560-0034|123 S Main Street",
        "R88.0001.A|12 5TH AVE NE APT 4B",
        "12-034-0999|5 12TH AVE NE",
        "14-000-0001|9 Saint Mary's Rd",
        "14-000-0002|4100 COUNTY ROAD 21",
        "14-000-0003|60 W 21ST ST",
        "14-000-0004|8 McDonald Ln",
    ]);
    let split = table(&[
        "12-034-0560|123|N|MAIN ST|",
        "12-123-0561|77|N|MAIN ST|",
        "12-560-0034|123|S|Main Street|",
        "R88.0001.A|12||5TH AVE NE|4B",
        "12-034-0999|5||12TH AVE NE|",
        "14-000-0001|9||Saint Mary's Rd|",
        "14-000-0002|4100||COUNTY ROAD 21|",
        "14-000-0003|60|W|21ST ST|",
        "14-000-0004|8||McDonald Ln|",
    ]);
    let cases: [(Option<u64>, &[&str]); 9] = [
        (Some(1), &["12-034-0560", "120340560", "12 034 0560", "12.034.0560", "12-34-560", "12-034-056", "034-0560"]),
        (Some(1), &["123 N. Main St", "123 North Main Street", "123 north main stre", "123 Main St N", "123n main"]),
        (
            Some(1),
            &["123 N Main St, Grand Rapids, MN 55744-1234", "123 N Main St Apt 2", "123 N Main St ap", "１２３ n main"],
        ),
        (
            Some(4),
            &["r880001a", "12 Fifth Avenue Northeast #4b", "12 5 av N.E. unit 4-B", "Apt 4B, 12 5th Ave", "12 5t"],
        ),
        (Some(6), &["9 St Marys Road", "9 st. mary’s", "saint mary"]),
        (Some(7), &["4100 Co Rd 21", "4100 CR 21"]),
        (Some(8), &["60 West Twenty-First Street", "60 w 21 st"]),
        (Some(9), &["8 Mc Donald Lane"]),
        (None, &["124 N Main St", "12-034-0561", "560-034-12", "4100 County Road 9", "123 N Oak", "", "#", "%"]),
    ];
    for built in [&whole, &split] {
        for (id, texts) in cases {
            for text in texts {
                assert_eq!(best(built, text), id, "{text}");
            }
        }
        // The 123 in its parcel number does not make number 77 a match.
        let hits = find(built, "123 main st");
        assert_eq!(hits.iter().map(|hit| &hit.name).collect::<Vec<_>>(), ["123 N MAIN ST", "123 S Main Street"]);
        assert_eq!(hits[0].details, ["12-034-0560"]);
        assert_eq!(find(built, "12 5th ave").len(), 1);
    }
}

#[test]
fn a_road_is_listed_once_and_its_nearest_part_first() {
    let part = |lon: f64| (Line::new((lon, 0.0), (lon + 0.01, 0.0)).into(), vec![Value::Text("Mill Rd".into())]);
    let built = build(&["NAME"], [0.0, 0.01, 0.02, 1.0].map(part));
    let search = Search { text: "mill road", near: Some([0.03, 0.0]), within: None, limit: 10 };
    let hits = built.overlay.search(&search).unwrap();
    assert_eq!(hits.iter().map(|hit| hit.feature.id).collect::<Vec<_>>(), [3, 4]);
    assert_eq!([hits[0].closeness, find(&built, "mill")[0].closeness], [Closeness::Whole, Closeness::Partial]);
}

#[test]
fn a_lake_is_found_with_or_without_the_word_lake() {
    let built = table(&["Little Deer Lake", "Deer", "Lake Winnie", "10"]);
    for (text, id) in [("Deer Lake", Some(2)), ("little deer", Some(1)), ("winnie lk", Some(3)), ("Lake 10", None)] {
        assert_eq!(best(&built, text), id, "{text}");
    }
}

#[test]
fn every_random_parcel_is_first_for_any_spelling_of_its_number_or_address() {
    let directions = [["N", "North"], ["S.", "south"], ["NE", "Northeast"], ["W", "WEST"]];
    let streets = [["Main", "MAIN"], ["3rd", "Third"], ["St Anne", "Saint Anne"], ["Mt Hope", "Mount Hope"]];
    let types = [["St", "Street"], ["Ave.", "Avenue"], ["Ct", "Court"]];
    let mut random = fastrand::Rng::with_seed(7);
    let mut spell = |index: usize| {
        let separator = random.choice(["", "-", " ", "."]).unwrap();
        let number = format!("{:02}{separator}{:03}{separator}{:04}", index % 7, index % 100, index / 3);
        let parts = [directions[index % 4], streets[index / 4 % 4], types[index / 16 % 3]];
        [number, format!("{} {}", 1 + index / 48, parts.map(|forms| forms[random.usize(..2)]).join(" "))]
    };
    let built = table(&(0..4800).map(|index| spell(index).join("|")).collect::<Vec<_>>());
    for index in (0..4800).step_by(7) {
        for text in spell(index) {
            let hit = find(&built, &text).remove(0);
            assert_eq!((hit.feature.id, hit.closeness), (index as u64 + 1, Closeness::Whole), "{text}");
        }
    }
}
