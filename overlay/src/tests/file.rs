//! What the builder refuses, and what the file promises.

use std::os::unix::fs::FileExt;

use geo::{Geometry, MultiPoint, Point, coord, wkt};

use super::fixture::*;
use crate::*;

fn lots(count: u32) -> Built {
    let lot = |index: u32| {
        let corner = [index % 70, index / 70].map(|steps| f64::from(steps) * 1e-3);
        (square(1.0 + corner[0], 1.0 + corner[1], 1e-3), vec![Value::Text(format!("{index} Elm St"))])
    };
    build(&["ADDRESS"], (0..count).map(lot))
}

#[test]
fn a_bad_geometry_is_refused_with_its_cause_and_takes_no_id() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut builder = Builder::create(file.path(), Definition::default()).unwrap();
    let cases: [(Geometry, BadGeometry); 5] = [
        (MultiPoint(Vec::new()).into(), BadGeometry::Empty),
        (Point::new(47.0, -93.0).into(), BadGeometry::NotOnEarth { lon: 47.0, lat: -93.0 }),
        (Point::new(0.0, 89.0).into(), BadGeometry::Polar),
        (wkt!(LINESTRING(1.0 1.0, 1.0 1.0)).into(), BadGeometry::NoLength),
        (wkt!(POLYGON((1.0 1.0, 2.0 1.0, 3.0 1.0))).into(), BadGeometry::NoArea),
    ];
    for (geometry, cause) in cases {
        assert!(matches!(builder.add(&geometry, &[]), Err(Error::BadGeometry(found)) if found == cause), "{cause}");
    }
    assert!(builder.add(&Point::new(f64::NAN, 0.0).into(), &[]).is_err());
    assert_eq!(builder.add(&square(0.0, 0.0, 1.0), &[]).unwrap(), 1);
}

#[test]
fn a_field_cannot_be_searched_without_being_published() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let definition = Definition { name: "lots".into(), fields: vec!["PIN".into()], searched: vec!["OWNER".into()] };
    assert!(matches!(Builder::create(file.path(), definition), Err(Error::SearchedButNotPublished { .. })));
}

#[test]
fn the_file_is_the_same_on_any_number_of_threads() {
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        std::fs::read(pool.install(|| lots(5000)).file.path()).unwrap()
    });
    assert!(one == four);
}

#[test]
fn damage_is_an_error_and_never_another_answer() {
    let Built { file, .. } = lots(3);
    let ask = || {
        let overlay = Overlay::open(file.path())?;
        let Xyz(zoom, column, row) = Xyz::at(10, coord! { x: 1.0, y: 1.0 });
        overlay.tile(TileAddress::new(zoom, column, row).unwrap(), TileContent::Features, TileEncoding::Gzip)?;
        overlay.search(&Search { text: "1 elm", near: None, within: None, limit: 1 })?;
        overlay.geometry(1)
    };
    for (offset, byte) in (0..).zip(std::fs::read(file.path()).unwrap()) {
        file.as_file().write_at(&[!byte], offset).unwrap();
        assert!(ask().is_err(), "byte {offset}");
        file.as_file().write_at(&[byte], offset).unwrap();
    }
    assert!(ask().unwrap().is_some());
}
