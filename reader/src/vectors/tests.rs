//! What GDAL's files do not show: the edges of buffers, and damage.

use std::sync::Arc;

use geo::{Area, Coord, LineString, Vector2DOps};

use super::feature::BadShape;
use super::json_stream::JsonStream;
use super::layer::Wanted;
use super::{Purpose, arcs, geojson, kml, rings, wkb};
use crate::Error;

#[test]
fn a_json_value_is_whole_wherever_the_first_read_ends() {
    const FIRST_READ_BYTES: usize = 1 << 20;
    let values = [r#"{"a":[-1.5e+3,null,true,"é\u00e9\""]}"#, "-12.75"];
    let text = values.join(",") + "]";
    for cut in 1..text.len() {
        let padded = " ".repeat(FIRST_READ_BYTES - cut) + &text;
        let mut json = JsonStream::new(padded.as_bytes());
        assert_eq!(json.value(), Ok(values[0].as_bytes()), "{cut}");
        json.expect(b',').unwrap();
        assert_eq!(json.value(), Ok(values[1].as_bytes()), "{cut}");
    }
}

#[test]
fn an_arc_stays_on_its_circle_and_passes_its_middle() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..200 {
        let centre = Coord { x: 1e6 * random.f64(), y: 5e6 * random.f64() };
        let radius = 1.0 + 300.0 * random.f64();
        let first = 7.0 * random.f64();
        let sweep = (0.1 + 6.0 * random.f64()) * if random.bool() { 1.0 } else { -1.0 };
        let at =
            |share: f64| centre + Coord { x: (first + sweep * share).cos(), y: (first + sweep * share).sin() } * radius;
        let corners = arcs::corners(at(0.0), at(0.3), at(1.0));
        for (step, &corner) in (1..).zip(&corners) {
            assert!((corner - at(f64::from(step) / corners.len() as f64)).magnitude() < 1e-3);
        }
    }
}

#[test]
fn rings_are_sorted_whatever_their_order() {
    let square =
        |from: f64, to: f64| LineString::from(vec![(from, from), (from, to), (to, to), (to, from), (from, from)]);
    let backwards = |ring: LineString| ring.into_inner().into_iter().rev().collect();
    // A lake, its island, the island's pond with a rock in it, and a second lake that was written backwards.
    let mut all = vec![
        square(0.0, 10.0),
        backwards(square(1.0, 9.0)),
        square(2.0, 8.0),
        backwards(square(3.0, 7.0)),
        backwards(square(20.0, 21.0)),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        random.shuffle(&mut all);
        let mut areas: Vec<f64> = rings::polygons(all.clone()).unwrap().iter().map(Area::unsigned_area).collect();
        areas.sort_by(f64::total_cmp);
        assert_eq!(areas, [1.0, 20.0, 36.0]);
    }
}

#[test]
fn a_geometry_that_nests_or_counts_without_end_is_a_bad_shape() {
    let header = b"GP\0\x01\0\0\0\0".as_slice();
    let collection_of_one = [1, 7, 0, 0, 0, 1, 0, 0, 0];
    let nested = [header, &collection_of_one.repeat(100_000)].concat();
    assert_eq!(wkb::read(&nested), Err(BadShape::malformed("it is nested over 16 deep")));
    let endless_line = [header, &[1, 2, 0, 0, 0, 255, 255, 255, 255]].concat();
    assert_eq!(wkb::read(&endless_line), Err(BadShape::malformed("its record is damaged")));

    let deep = "<Folder>".repeat(100_000).into_bytes();
    assert!(matches!(kml::open(Arc::new(deep)), Err(Error::PastLimit(_))));
}

#[test]
fn damaged_text_is_an_error_or_features_and_never_a_panic() {
    let as_geojson = r#"{"features":[{"id":"a","properties":{"n":1.5,"t":"é"},"geometry":
        {"type":"GeometryCollection","geometries":[{"type":"Polygon","coordinates":[[[1,2],[3,4,5],[6,2]]]}]}}]}"#;
    let as_kml = "<kml><Placemark><name>a&amp;b</name><ExtendedData><Data name='n'><value>1</value></Data></ExtendedData>\
        <Point><coordinates>1,2</coordinates></Point><gx:Track><gx:coord>1 2 3</gx:coord></gx:Track><Polygon>\
        <outerBoundaryIs><LinearRing><coordinates>1,2 3,4 6,2</coordinates></LinearRing></outerBoundaryIs></Polygon>\
        </Placemark></kml>";
    let count_shapes = |bytes: Vec<u8>, is_kml: bool| {
        let file = Arc::new(bytes);
        let layer = if is_kml { kml::open(file) } else { geojson::open(file, Purpose::Shapes) }?;
        let mut shapes = 0;
        layer.read(Wanted { fields: &Vec::from_iter(0..layer.fields.len()), shapes: true }, &mut |feature| {
            shapes += u32::from(feature.shape.is_ok());
            Ok(())
        })?;
        Ok::<_, Error>(shapes)
    };

    let mut random = fastrand::Rng::with_seed(19);
    for (whole, is_kml) in [(as_geojson, false), (as_kml, true)] {
        assert_eq!(count_shapes(whole.into(), is_kml), Ok(1));
        for _ in 0..1000 {
            let mut bytes = whole.as_bytes().to_vec();
            let start = random.usize(..bytes.len());
            let end = (start + random.usize(..8)).min(bytes.len());
            bytes.splice(start..end, random.choice(b"\"{}[],<>/& \0\xff9").copied());
            let is_panic = |error: &Error| error.to_string().contains("gave up");
            assert!(!count_shapes(bytes.clone(), is_kml).is_err_and(|error| is_panic(&error)), "{bytes:?}");
        }
    }
}
