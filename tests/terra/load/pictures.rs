//! Bands, stretch, palettes, cutlines and joins: how a scene's values become a picture.

use serde_json::json;
use terra_raster::{Coverage, jpeg};

use super::load_each;
use crate::harness::{Scene, Terra, Window, difference, drawn, ground};

#[test]
fn infrared_tagged_as_alpha_is_opaque_and_can_be_shown() {
    let terra = Terra::new();
    terra.python("load.pictures.four_bands_and_two_choices_of_three", &[]);
    load_each(&terra, &["naip", "rgb", "false"]);
    terra.ok(&["load", "naip", "--theme", "infrared", "--bands", "4,1,2"]);
    terra.ok(&["load", "naip", "--theme", "alpha", "--alpha", "4"]);
    let stored = terra.stored();
    assert!(stored.theme("naip") == stored.theme("rgb") && stored.theme("infrared") == stored.theme("false"));
    assert_eq!(stored.picture(Window::of("alpha")).coverage(), Coverage::Partial);
}

#[test]
fn infrared_over_water_or_snow_makes_no_holes() {
    let terra = Terra::new();
    terra.python("load.pictures.infrared_over_water_and_snow", &[]);
    load_each(&terra, &["water", "snow"]);
    for theme in ["water", "snow"] {
        assert_eq!(terra.stored().picture(Window::of(theme)).coverage(), Coverage::Full, "{theme}");
    }
}

#[test]
fn deep_neighbours_share_the_stretch_of_the_first_load() {
    let terra = Terra::new();
    terra.python("load.pictures.deep_neighbours", &[]);
    terra.ok(&["load", "west.tif"]);
    terra.ok(&["load", "east.tif"]);
    terra.run(&["load", "other.tif"]).exits(3).says("--stretch");
    let stored = terra.stored();
    let [west, east] = [420_000.0, 420_400.0]
        .map(|x| stored.picture(Window { corner: [x, 4_510_000.0], size: [200, 400], ..Window::of("photo") }));
    assert_eq!(difference(&west, &east).max, 0);
    let levels = || west.pixels().iter().map(|pixel| pixel.0[1]);
    assert!(levels().min().unwrap() < 50 && levels().max().unwrap() > 200);
}

#[test]
fn palettes_are_expanded_before_resampling_and_thin_lines_stay_crisp() {
    let terra = Terra::new();
    terra.python("load.pictures.thin_lines_in_opposite_palettes", &[]);
    terra.ok(&["load", "in"]);
    let picture = terra.stored().picture(Window::of("topo"));
    for x in [50, 250] {
        let line = picture.get(x, 100).0;
        let paper = picture.get(x + 3, 100).0;
        assert!(
            line[0] > 200 && line[1] < 90 && line[2] < 90 && paper.iter().all(|level| *level > 245),
            "{line:?} {paper:?}"
        );
    }
}

#[test]
fn a_cutline_keeps_only_its_polygons() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("a.tif"), ground(0));
    let ring = |low: i32, high: i32| {
        [[low, low], [high, low], [high, high], [low, high], [low, low]].map(|[x, y]| [420_000 + x, 4_509_600 + y])
    };
    let crs = json!({"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32612"}});
    let polygon = json!({"type": "Polygon", "crs": crs, "coordinates": [ring(50, 350), ring(100, 200)]});
    std::fs::write(terra.path("area.geojson"), polygon.to_string()).unwrap();
    terra.ok(&["load", "a.tif", "--cutline", "area.geojson"]);
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 300 * 300 - 100 * 100);
}

#[test]
fn mixed_scenes_make_one_mosaic_with_the_finer_on_top() {
    let terra = Terra::new();
    terra.python("load.pictures.coarse_grey_and_fine_red_with_a_hole", &[]);
    terra.ok(&["load", "in"]);
    let stored = terra.stored();
    for (scale, side) in [(14, 100), (15, 50), (16, 25)] {
        let picture = stored.picture(Window {
            scale,
            corner: [419_200.0, 4_510_400.0],
            size: [side, side],
            ..Window::of("photo")
        });
        assert_eq!(picture.coverage(), Coverage::Full);
        assert!(picture.get(side * 57 / 100, side * 32 / 100).0[0] > 160 && picture.get(2, 2).0[0].abs_diff(90) < 4);
    }
    let served = jpeg::decode(&terra.serve(&[]).get("/tiles/photo/11/12N/1050/11274").body).unwrap();
    assert!(
        served.get(20, 20).0[0] > 190 && served.get(130, 130).0[0] < 110,
        "the coarse scene shows through the fine one's hole"
    );
}

#[test]
fn a_picture_in_pieces_has_no_line_at_the_joins() {
    let whole = Terra::new();
    let pieces = Terra::new();
    let scene = Scene { epsg: 3566, corner: [1_520_000.0, 7_450_000.0], pixel: 3.0, width: 600, height: 600 };
    scene.photo(&whole.path("in/whole.tif"), ground(0));
    for (left, top, width, height) in [(0, 0, 251, 333), (251, 0, 349, 333), (0, 333, 251, 267), (251, 333, 349, 267)] {
        let corner = [scene.corner[0] + 3.0 * f64::from(left), scene.corner[1] - 3.0 * f64::from(top)];
        Scene { corner, width, height, ..scene }
            .photo(&pieces.path(&format!("in/{left}-{top}.tif")), |x, y| ground(0)(left + x, top + y));
    }
    whole.ok(&["load", "in"]);
    pieces.ok(&["load", "in"]);
    let whole = whole.tiles();
    let pieces = pieces.tiles();
    assert!(whole.keys().eq(pieces.keys()));
    for (expected, tile) in whole.values().zip(pieces.values()) {
        let [expected_picture, picture] = [expected, tile].map(|tile| jpeg::decode(&terra_tile::jpeg(tile)).unwrap());
        let difference = difference(&expected_picture, &picture);
        assert!(difference.max <= 8, "{difference:?}");
        assert!(terra_tile::decode_mask(expected).unwrap() == terra_tile::decode_mask(tile).unwrap());
    }
}
