//! Fill in an elevation model that no tag announces.

use terra_raster::Pixel;

use crate::harness::{Scene, Terra, Window, drawn};

#[test]
fn sharp_fill_goes_and_takes_no_ground_with_it() {
    let is_ground = |x: u32, y: u32| x > 40 + y * 7 % 13;
    for fill in [-10_000.0, -999.0, -99.0, 0.0] {
        let terra = Terra::new();
        Scene::default()
            .relief(&terra.path("dsm.tif"), |x, y| if is_ground(x, y) { 90.0 + x as f32 / 9.0 } else { fill });
        terra.ok(&["load", "dsm.tif"]);
        let heights = terra.stored().heights(Window::of("relief"));
        assert!((0..400).all(|y| (0..400).all(|x| heights.get(x, y).is_empty() != is_ground(x, y))), "{fill}");
    }
}

#[test]
fn low_ground_at_a_corner_stays_beside_a_straight_cliff_or_straight_fill() {
    for beyond in [45.0, -10_000.0] {
        let terra = Terra::new();
        let is_low = |x: u32, y: u32| x + y / 3 < 250;
        Scene::default()
            .relief(&terra.path("dsm.tif"), |x, y| if is_low(x, y) { 2.0 + x as f32 / 90.0 } else { beyond });
        terra.ok(&["load", "dsm.tif"]);
        let heights = terra.stored().heights(Window::of("relief"));
        assert!((0..400).all(|y| (0..400).all(|x| !is_low(x, y) || heights.get(x, y).is_full())), "{beyond}");
    }
}

#[test]
fn fill_that_resampling_has_blurred_leaves_no_trench_or_ridge() {
    for (fill, method, pixel) in [
        ("-10000", "bilinear", "1"),
        ("-10000", "cubic", "1"),
        ("-9999", "lanczos", "1"),
        ("-32767", "average", "2"),
        ("-999", "cubicspline", "1"),
        ("-10000", "lanczos", "0.5"),
        ("32767", "bilinear", "1"),
    ] {
        let terra = Terra::new();
        terra.python("load.meaning.model_with_fill", &[fill, method, pixel]);
        terra.ok(&["load", "dsm.tif"]);
        let heights = terra.stored().heights(Window { scale: 11, size: [200, 200], ..Window::of("relief") });
        assert!(drawn(&heights) > 24_000, "{fill}, {method}: {}", drawn(&heights));
        for metres in heights.pixels().iter().filter_map(|height| height.number()) {
            assert!((148.0..217.0).contains(&metres), "{fill}, {method}, {pixel} m: {metres}");
        }
    }
}

#[test]
fn the_sea_floor_keeps_the_depths_that_are_fill_elsewhere() {
    let terra = Terra::new();
    Scene::default().relief(&terra.path("trench.tif"), |x, _| x as f32 - 10_200.0);
    terra.ok(&["load", "trench.tif"]);
    assert_eq!(drawn(&terra.stored().heights(Window::of("relief"))), 400 * 400);
}
