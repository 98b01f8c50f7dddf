use super::*;
use crate::harness::Window;

/// What the second flight's files get wrong: its ground is truly this far east and south of where they say.
const ERROR: [f64; 2] = [2.3, -1.4];
const TOO_HIGH_M: f64 = 0.6;

fn truly([east, south]: [f64; 2]) -> [f64; 2] {
    [east + ERROR[0], south + ERROR[1]]
}

fn true_corners(scene: Scene) -> [[f64; 2]; 4] {
    let corners = [[0, 0], [scene.width, 0], [scene.width, scene.height], [0, scene.height]];
    corners.map(|[column, row]| truly(place_of(scene, column, row).map(|along| along - scene.pixel / 2.0)))
}

/// By the second flight, the eastern third has been dug over.
fn is_dug([east, _]: [f64; 2]) -> bool {
    east > 260.0
}

fn write_ortho(terra: &Terra, name: &str, scene: Scene) {
    let tone = |place| land(if is_dug(place) { 30 } else { 1 }, place);
    scene.photo(&terra.path(name), |column, row| colour(tone(truly(place_of(scene, column, row)))));
}

fn height(place: [f64; 2]) -> f64 {
    1400.0 + 3.0 * land(7, place)
}

fn write_models(terra: &Terra, second: Scene) {
    let first = Scene::default();
    first.relief(&terra.path("first/dsm.tif"), |column, row| height(place_of(first, column, row)) as f32);
    let later = |place| if is_dug(place) { 1392.0 + 3.0 * land(40, place) } else { height(place) };
    second.relief(&terra.path("second/dsm2.tif"), |column, row| {
        (later(truly(place_of(second, column, row))) + TOO_HIGH_M) as f32
    });
}

/// The mean difference from the true heights, on ground that has not been dug.
fn height_error_m(terra: &Terra, theme: &str) -> f64 {
    let window = Window { corner: [CORNER[0] + 100.0, CORNER[1] - 100.0], size: [100, 100], ..Window::of(theme) };
    let heights = terra.stored().year(2026).heights(window);
    let error = |(x, y): (i64, i64)| {
        f64::from(heights.get(x as u32, y as u32).number().unwrap()) - height([x as f64 + 100.5, y as f64 + 100.5])
    };
    heights.rect().cells(1, 1).map(error).map(f64::abs).sum::<f64>() / 1e4
}

#[test]
fn a_project_s_ortho_and_model_move_together_and_its_heights_are_levelled() {
    let terra = Terra::new();
    let second = scene_at([40.0, 40.0], 1.0, [320, 320]);
    let first = Scene::default();
    first.photo(&terra.path("first/ortho.tif"), |column, row| colour(land(1, place_of(first, column, row))));
    write_ortho(&terra, "second/ortho2.tif", second);
    write_models(&terra, second);
    terra.ok(&["load", "first", "--project", "pit", "--vintage", "2025-05-01"]);
    terra.ok(&["load", "second", "--project", "pit", "--vintage", "2026-05-01"]);
    let ortho_theme = terra.scene_named("ortho.tif")["theme"].as_str().unwrap().to_owned();
    let align = ["align", "second/ortho2.tif", "--to", &format!("{ortho_theme}@2025")];

    let report = &terra.json(&align)["alignments"][0];
    terra.assert_corners("ortho2.tif", true_corners(second), 0.1);
    terra.assert_corners("dsm2.tif", terra.corners_of("ortho2.tif"), 0.001);
    assert!(height_error_m(&terra, "pit-dsm") < 0.04);
    let heights = |name: &str| report["heights"][name].as_f64().unwrap();
    assert!((heights("up_m") + TOO_HIGH_M).abs() < 0.02, "{report}");
    assert!(heights("error_before_m") > 0.4 && heights("error_after_m") < 0.05, "{report}");

    // The first flight's model is among these, and is the reference for heights.
    let again = terra.json(&["align", "pit-dsm", "--to", align[3]]);
    assert_eq!(again["alignments"][0]["outcome"], "in_place", "{again}");
    terra.ok(&["edit", "second", "--unset", "points,shift"]);
    assert_eq!(terra.scene_named("dsm2.tif")["placed"], "file");
}

#[test]
fn heights_are_aligned_to_heights_alone() {
    let terra = Terra::new();
    let second = scene_at([40.0, 40.0], 1.0, [320, 320]);
    write_models(&terra, second);
    terra.ok(&["load", "first", "--vintage", "2025"]);
    let said = terra.ok(&["load", "second", "--vintage", "2026", "--align", "relief"]);
    assert!(said.contains("vertical error on stable ground"), "{said}");
    terra.assert_corners("dsm2.tif", true_corners(second), 0.1);
    assert!(height_error_m(&terra, "relief") < 0.04);

    terra.load_base(&[]);
    terra.run(&["align", "relief@2026", "--to", "base"]).exits(3).says("a picture cannot be matched with heights");
    terra.run(&["align", "base", "--to", "base"]).exits(1).says("nothing to move");
}

#[test]
fn the_tiles_of_a_flight_move_as_one_or_not_at_all() {
    let terra = Terra::new();
    terra.load_base(&[]);
    // The last is wholly on dug ground, and could not be matched by itself.
    let tiles = [("a.tif", 60.0), ("b.tif", 165.0), ("c.tif", 270.0)]
        .map(|(name, east)| (name, scene_at([east, 80.0], 0.5, [210, 400])));
    for (name, scene) in tiles {
        write_ortho(&terra, &format!("flight/{name}"), scene);
    }
    terra.ok(&["load", "flight", "--theme", "base", "--vintage", "2026"]);

    let before = terra.stored();
    std::fs::rename(terra.path("flight/c.tif"), terra.path("c.away")).unwrap();
    terra.run(&["align", "base@2026", "--to", "base"]).exits(3).says("c.tif");
    terra.stored().assert_same(&before);

    std::fs::rename(terra.path("c.away"), terra.path("flight/c.tif")).unwrap();
    terra.ok(&["align", "base@2026", "--to", "base"]);
    for (name, scene) in tiles {
        terra.assert_corners(name, true_corners(scene), 0.1);
    }
    let [_, north_east, ..] = terra.corners_of("b.tif");
    let [north_west, ..] = terra.corners_of("c.tif");
    assert!((north_east[0] - north_west[0]).hypot(north_east[1] - north_west[1]) < 0.002);
}

#[test]
fn a_flight_larger_than_its_overview_is_measured_in_its_own_pixels() {
    let terra = Terra::new();
    let scene = scene_at([0.0, 0.0], 1.0, [1400, 1000]);
    let tone = |place| blotches(1, 9.0, place);
    scene.photo(&terra.path("old.tif"), |column, row| colour(tone(place_of(scene, column, row))));
    scene.photo(&terra.path("new.tif"), |column, row| colour(tone(truly(place_of(scene, column, row)))));
    terra.ok(&["load", "old.tif", "--theme", "old", "--vintage", "2020"]);
    terra.ok(&["load", "new.tif", "--theme", "new", "--vintage", "2026", "--align", "old"]);
    terra.assert_corners("new.tif", true_corners(scene), 0.05);
}
