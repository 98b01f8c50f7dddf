//! Shifts, and corrected systems.

use serde_json::Value;
use terra_grid::geodesy::distance_and_bearing;
use terra_raster::Pixel;

use super::east_by;
use crate::harness::{Scene, Terra, Window, drawn, ground};

fn point(value: &Value) -> [f64; 2] {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn a_shift_is_in_ground_metres_in_any_system_and_shifts_add() {
    for (epsg, corner, pixel) in
        [(2927, [1_150_000.0, 700_000.0], 3.0), (4326, [25.0, 68.0], 1e-5), (3857, [2_780_000.0, 8_440_000.0], 2.0)]
    {
        let terra = Terra::new();
        Scene { epsg, corner, pixel, width: 60, height: 60 }.photo(&terra.path("a.tif"), ground(1));
        terra.does("load a.tif");
        let before = terra.stored();
        let [lon, lat] = point(&terra.listed("corners")[0][2]).map(|degrees| degrees.to_string());

        terra.does("edit a.tif --shift -50,10");
        terra.does("edit a.tif --shift 20,30.5");
        let expected = point(&terra.python("editing.position.shifted", &[&lon, &lat, "-30", "40.5"]));
        let (miss_m, _) = distance_and_bearing(point(&terra.listed("corners")[0][2]), expected);
        assert!(miss_m < 0.02, "{miss_m} m out in EPSG:{epsg}");
        assert!(terra.does("load a.tif")["commit"].is_null());
        assert!(terra.does("load a.tif --shift -30,40.5")["commit"].is_null());
        terra.assert_is_fresh(&["a.tif --shift -30,40.5"]);

        terra.does("edit a.tif --shift 30,-40.5");
        terra.stored().assert_same(&before);
    }
}

#[test]
fn shifted_neighbours_take_their_pixels_along_and_still_meet() {
    let terra = Terra::new();
    east_by(0).photo(&terra.path("in/a.tif"), ground(1));
    east_by(120).photo(&terra.path("in/b.tif"), ground(2));
    terra.does("load in");
    terra.does("edit photo --shift 30,-20");
    let picture = terra.stored().picture(Window::of("photo"));
    let has_data = |x: u32, y: u32| !picture.get(x, y).is_empty();
    assert!((32..268).all(|x| has_data(x, 22) && has_data(x, 138)));
    assert!(![(28, 80), (272, 80), (150, 18), (150, 142)].into_iter().any(|(x, y)| has_data(x, y)));
}

#[test]
fn heights_are_raised_in_metres_and_their_fill_is_not() {
    let terra = Terra::new();
    east_by(0).relief(&terra.path("dem.tif"), |x, y| if x + y < 40 { 0.0 } else { 4000.0 + (x + y) as f32 });
    east_by(0).photo(&terra.path("ortho.tif"), ground(1));
    terra.does("load dem.tif --z-units ft");
    terra.does("load ortho.tif");
    let before = terra.stored().heights(Window::of("relief"));

    terra.refuses("edit relief photo --shift 0,0,-17.25", "ortho.tif: it is a photo scene, which has no heights");
    terra.does("edit relief --shift 0,0,-17.25");
    let after = terra.stored().heights(Window::of("relief"));
    assert!(drawn(&before) < 120 * 120 && drawn(&after) == drawn(&before));
    let rise_m = after.get(60, 60).number().unwrap() - before.get(60, 60).number().unwrap();
    assert!((rise_m + 17.25).abs() < 0.011, "{rise_m}");
    terra.assert_is_fresh(&["dem.tif --z-units ft --shift 0,0,-17.25", "ortho.tif"]);
}

#[test]
fn a_corrected_world_file_is_not_shifted_a_second_time() {
    let terra = Terra::new();
    let picture = terra_raster::Picture::from_fn(60, 60, |x, _| terra_raster::Rgba::grey(90 + x as u8));
    std::fs::write(terra.path("a.png"), terra_raster::png::encode_opaque(&picture).unwrap()).unwrap();
    std::fs::write(terra.path("a.pgw"), "1 0 0 -1 420000.5 4509999.5").unwrap();
    terra.does("load a.png --crs 32612");
    terra.does("edit a.png --shift 2,0");
    std::fs::write(terra.path("a.prj"), "EPSG:32611").unwrap();
    terra.refuses("edit a.png --shift 3,0", "say which is right with --crs");
    std::fs::write(terra.path("a.prj"), "EPSG:32612").unwrap();
    terra.does("edit a.png --shift 3,0");

    std::fs::write(terra.path("a.pgw"), "1 0 0 -1 420005.5 4509999.5").unwrap();
    terra.refuses("edit a.png --shift 1,0", "load it again");
    terra.run(&["load", "a.png"]).exits(3).says("say which is right with --shift");
    terra.does("load a.png --shift 0,0");
    terra.assert_is_fresh(&["a.png --crs 32612"]);
}
