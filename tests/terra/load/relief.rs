//! Elevation models: heights, voids, units and hillshade.

use terra_raster::{Heights, Picture, Pixel, Rgba};

use crate::harness::{Scene, Terra, Window, difference, drawn};

fn hills(x: u32, y: u32) -> f32 {
    1500.0 + 9.0 * (x as f32 / 23.0).sin() * (y as f32 / 31.0).cos() + x as f32 / 7.0
}

#[test]
fn heights_are_kept_to_the_centimetre_and_shaded_as_gdal_does() {
    let terra = Terra::new();
    Scene::default().relief(&terra.path("dem.tif"), hills);
    terra.gdal("gdaldem", &["hillshade", "-q", "-compute_edges", "dem.tif", "shade.tif"]);
    terra.ok(&["load", "dem.tif", "shade.tif"]);
    let stored = terra.stored();
    let heights = stored.heights(Window::of("relief"));
    for y in 0..400 {
        for x in 0..400 {
            assert!((heights.get(x, y).number().unwrap() - hills(x, y)).abs() < 0.006, "column {x}, row {y}");
        }
    }
    let mean = difference(&stored.picture(Window::of("relief")), &stored.picture(Window::of("photo"))).mean;
    assert!(mean < 0.7, "{mean}");

    let place = terra.python("load.relief.lon_lat", &["420100.5", "4509949.5"]);
    let metres =
        terra.serve(&[]).json(&format!("/api/elevation?lon={}&lat={}", place[0], place[1]))["meters"].as_f64().unwrap();
    assert!((metres - f64::from(hills(100, 50))).abs() < 0.02, "{metres}");
}

#[test]
fn shade_has_no_seam_at_tile_or_scene_edges() {
    let terra = Terra::new();
    for (name, left) in [("in/west.tif", 0), ("in/east.tif", 310)] {
        let scene =
            Scene { corner: [419_900.4 + f64::from(left), 4_510_100.3], width: 310, height: 600, ..Scene::default() };
        scene.relief(&terra.path(name), |x, y| (x + left) as f32 * 0.4 + y as f32 * 0.2);
    }
    terra.ok(&["load", "in"]);
    let stored = terra.stored();
    for (scale, side) in [(10, 400), (11, 200), (12, 100)] {
        let shade = stored.picture(Window { scale, size: [side, side], ..Window::of("relief") });
        assert!(
            difference(&shade, &Picture::from_fn(side, side, |_, _| Rgba::grey(235))).max <= 2,
            "scale {scale}: {:?}",
            shade.get(9, 9)
        );
    }
}

#[test]
fn voids_leave_no_pit_or_spike_tagged_or_not() {
    let terra = Terra::new();
    let voids = [-32767.0, -32768.0, -9999.0, -3.4e38, f32::MAX, f32::NAN, f32::NEG_INFINITY];
    let scene = Scene { corner: [420_000.4, 4_510_000.3], ..Scene::default() };
    scene.relief(
        &terra.path("dem.tif"),
        |x, y| if (100..110).contains(&y) { voids[x as usize / 58] } else { hills(x, y) },
    );
    terra.ok(&["load", "dem.tif"]);
    let stored = terra.stored();
    let native = stored.heights(Window::of("relief"));
    assert!((1..400).all(|x| native.get(x, 105).is_empty()));
    for scale in 10..=16 {
        let heights = stored.heights(Window { scale, ..Window::of("relief") });
        assert!(drawn(&heights) > 0);
        for metres in heights.pixels().iter().filter_map(|height| height.number()) {
            assert!((1490.0..1570.0).contains(&metres), "{metres} m at scale {scale}");
        }
    }
}

#[test]
fn zero_is_fill_at_the_foot_of_a_straight_cliff_but_not_at_a_shore() {
    let terra = Terra::new();
    let is_land = |x: u32, y: u32| x > 30 + y / 9;
    Scene::default().relief(&terra.path("cliff.tif"), |x, y| if is_land(x, y) { hills(x, y) } else { 0.0 });
    Scene::default().relief(&terra.path("shore.tif"), |x, y| x.saturating_sub(30 + y / 9) as f32 * 0.3);
    for theme in ["cliff", "shore"] {
        terra.ok(&["load", &format!("{theme}.tif"), "--theme", theme]);
    }
    let [cliff, shore] = ["cliff", "shore"].map(|theme| terra.stored().heights(Window::of(theme)));
    for y in 0..400 {
        assert!((0..400).all(|x| cliff.get(x, y).is_empty() != is_land(x, y)), "row {y}");
    }
    assert_eq!(drawn(&shore), 400 * 400);
}

#[test]
fn vertical_units_are_honoured_and_feet_are_never_guessed() {
    let terra = Terra::new();
    terra.python("load.relief.a_thousand_feet_said_in_four_ways", &[]);
    terra.run(&["load", "plane.tif"]).exits(3).says("--z-units");
    terra.ok(&["load", "plane.tif", "--theme", "plane", "--z-units", "ft"]);
    for theme in ["compound", "band", "scaled"] {
        terra.ok(&["load", &format!("{theme}.tif"), "--theme", theme]);
    }
    let stored = terra.stored();
    for theme in ["plane", "compound", "band", "scaled"] {
        let (_, tile) = stored.theme(theme)[0];
        let heights: Heights = terra_tile::decode(tile).unwrap().unwrap();
        assert_eq!(heights.pixels().iter().find_map(|height| height.number()), Some(304.8), "{theme}");
    }
}

#[test]
fn kinds_follow_the_file_and_a_theme_has_only_one() {
    let terra = Terra::new();
    Scene::default().relief(&terra.path("dem.tif"), hills);
    Scene::default().relief(&terra.path("ndvi.tif"), |x, _| if x < 9 { -9999.0 } else { x as f32 / 250.0 - 0.7 });
    let loaded = terra.json(&["load", "dem.tif", "ndvi.tif"]);
    assert_eq!([&loaded["scenes"][0]["theme"], &loaded["scenes"][1]["theme"]], ["relief", "ndvi"]);
    terra.run(&["load", "ndvi.tif", "--theme", "relief"]).exits(3).says("theme relief holds relief").says("--kind");
}

#[test]
fn a_surface_model_does_not_hide_a_terrain_model() {
    let terra = Terra::new();
    Scene::default().relief(&terra.path("2021/site_dsm.tif"), |x, y| hills(x, y) + 5.0);
    Scene::default().relief(&terra.path("2021/site_dtm.tif"), hills);
    terra.run(&["load", "2021"]).exits(3).says("a surface and a terrain model").says("--theme");
    terra.ok(&["load", "2021/site_dtm.tif", "--theme", "terrain"]);
}
