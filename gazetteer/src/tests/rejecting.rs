//! What an import says about the rows and files that it cannot take.

use super::fixture::Fixture;
use crate::{FilePart, RejectionCause};

#[test]
fn bad_rows_are_logged_by_line_and_the_rest_load() {
    // Each row, and a part of the message that rejects it.
    let rows: [(&[u8], Option<&str>); 12] = [
        (b"name,lat,lon", None),
        (b"Good,1,2", None),
        (b"", None),
        (b"Null Island,0,0", Some("0, 0")),
        (b",1,2", Some("no name")),
        (b"Swapped,-111,40", Some("swapped")),
        (b"Metres,4500000,420000", Some("degrees")),
        (b"Words,north,2", Some("not a latitude")),
        (b"Commas,48,85,2,35", Some("quotes")),
        (b"Caf\xe9,1,2", Some("UTF-8")),
        (b"Also good,3,4", None),
        (b"\"Open,5,6\nSwallowed,7,8", Some("never closes")),
    ];
    for line_end in [&b"\n"[..], b"\r\n"] {
        let content = rows.map(|(row, _)| row).join(line_end);
        let imported = Fixture::new().import("sites.csv", content).unwrap();
        assert_eq!(imported.imported_rows, 2);
        assert_eq!(imported.rejected_rows, 8);

        let mut rejections = imported.rejections.iter();
        for ((_, cause), line) in rows.iter().zip(1..) {
            let Some(cause) = cause else { continue };
            let rejection = rejections.next().unwrap();
            assert_eq!(rejection.part, FilePart::Line(line));
            assert!(rejection.cause.to_string().contains(cause), "{rejection}");
        }
    }
}

#[test]
fn a_row_that_never_ends_stops_the_file_and_keeps_the_rows_before_it() {
    let content = format!("name,lat,lon\nGood,1,2\n\"{}", "x".repeat(17_000_000));
    let imported = Fixture::new().import("sites.csv", content).unwrap();
    assert_eq!(imported.imported_rows, 1);
    let [rejection] = &imported.rejections[..] else { panic!("{:?}", imported.rejections) };
    assert_eq!(rejection.part, FilePart::Whole);
    assert!(matches!(rejection.cause, RejectionCause::RowTooLong), "{rejection}");
}

#[test]
fn a_file_with_nothing_to_import_says_why() {
    for (content, cause) in [
        (&b""[..], "empty"),
        (b"town,height\nParis,35\n", "`latitude`"),
        (b"\xff\xfen\0a\0m\0e\0", "UTF-8"),
        (b"name,lat,lon\n", "no rows"),
        (br#"{"type": "FeatureCollection", "features": [{"#, "broken JSON"),
        (br#"{"type": "Feature", "geometry": {"type": "Polygon"}}"#, r#"feature 1: a "Polygon" is not a point"#),
        (b"PK\x03\x04 cut short", "Zip"),
    ] {
        let error = Fixture::new().import("names", content).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
