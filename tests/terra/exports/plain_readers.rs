//! GeoTIFFs in readers that know nothing of GDAL's ways: libtiff's own programs, and Pillow.

use super::{compare, export, number};
use crate::harness::{Ran, Scene, Terra, ground, tool};

const SCENES: [&str; 2] = ["west.tif", "east.tif"];
const HEIGHT_SCENES: [&str; 2] = ["west-heights.tif", "east-heights.tif"];
/// tiffinfo says these of GDAL's own files too: it knows neither GeoTIFF's tags nor subsampled JPEG.
const USUAL_WARNINGS: [&str; 2] = ["Unknown field with tag", "Cannot display data: th * rowsize > tilesize"];
/// Of a JPEG's levels, well away from the imagery.
const MAX_MASKED_LEVEL: f64 = 2.0;

/// Two photos and two models, at opposite corners of an area with whole blocks of nothing between them.
fn two_corners() -> Terra {
    let terra = Terra::new();
    let west = Scene { corner: [420_000.0, 4_508_500.0], width: 301, height: 299, ..Scene::default() };
    let east = Scene { corner: [422_000.0, 4_510_000.0], ..west };
    for (place, scene) in [west, east].into_iter().enumerate() {
        scene.photo(&terra.path(SCENES[place]), ground(1));
        scene.relief(&terra.path(HEIGHT_SCENES[place]), |x, y| 1400.0 + f32::from(ground(1)(x, y)[0]) / 10.0);
    }
    terra.ok(&[&["load"], &SCENES[..], &HEIGHT_SCENES[..]].concat());
    terra
}

/// libtiff decodes every block of every level and mask, and Pillow sees what GDAL does, with nothing under the mask.
#[track_caller]
fn assert_plainly_readable(terra: &Terra, name: &str) {
    let decoded = Ran::of(tool("tiffinfo").arg("-D").arg(terra.path(name))).exits(0);
    let is_usual = |line: &&str| USUAL_WARNINGS.iter().any(|warning| line.contains(warning));
    let complaints: Vec<_> = decoded.stderr.lines().filter(|line| !is_usual(line)).collect();
    assert_eq!(complaints, [""; 0], "{name}");
    // tiffinfo does not decode subsampled JPEG, and tiffcp does.
    terra.gdal("tiffcp", &["-c", "none", name, "copy.tif"]);

    let found = terra.python("exports.plain_readers.read_in_pillow", &[name]);
    assert!(number(&found, "masked_pixels") > 1e6, "{name}: {found}");
    assert!(number(&found, "masked_spread") <= MAX_MASKED_LEVEL, "{name}: {found}");
    assert!(number(&found, "difference_from_gdal") < 1.0, "{name}: {found}");
}

#[test]
fn exports_with_empty_blocks_are_readable_and_plain_where_masked() {
    let terra = two_corners();
    export(&terra, "photo jpeg.tif");
    export(&terra, "photo lossless.tif --encoding lossless");
    export(&terra, "relief heights.tif");
    for name in ["jpeg.tif", "lossless.tif", "heights.tif"] {
        assert_plainly_readable(&terra, name);
    }
    let [jpeg, lossless] = compare(&terra, ["jpeg.tif", "lossless.tif"], &SCENES);
    let [heights] = compare(&terra, ["heights.tif"], &HEIGHT_SCENES);
    for found in [jpeg, lossless, heights] {
        assert_eq!(found["layout"], "COG");
    }
}

#[test]
fn cutouts_with_empty_blocks_are_readable_and_plain_where_masked() {
    let terra = two_corners();
    let server = terra.serve(&[]);
    for theme in ["photo", "relief"] {
        let cutout = server.get(&format!("/api/cutout?theme={theme}&bbox=-111.95,40.718,-111.918,40.738"));
        std::fs::write(terra.path("cutout.tif"), cutout.body).unwrap();
        assert_plainly_readable(&terra, "cutout.tif");
    }
}

#[test]
fn empty_ground_adds_little_to_a_file() {
    let terra = Terra::new();
    for (name, corner) in [("west.tif", [420_000.0, 4_480_000.0]), ("east.tif", [450_000.0, 4_510_000.0])] {
        Scene { corner, ..Scene::default() }.photo(&terra.path(name), ground(1));
    }
    terra.ok(&["load", "west.tif", "east.tif"]);
    let report = export(&terra, "photo far.tif");
    let blocks = number(&report, "width") * number(&report, "height") / (512.0 * 512.0);
    // A blank block of its own would take over 4,000.
    assert!(number(&report, "bytes") / blocks < 200.0, "{report}");
}
