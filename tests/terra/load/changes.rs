//! Adding, replacing, moving and withdrawing scenes: each equals a fresh load of what is left.

use std::process::Command;
use std::time::SystemTime;

use terra_grid::Kind;
use terra_raster::Pixel;

use crate::harness::{Ran, Scene, Stored, Terra, Window, difference, drawn, ground};

/// Writes overlapping scenes of several scales and systems across the corner of four segments, and gives their paths.
fn scatter(terra: &Terra, random: &mut fastrand::Rng, kind: Kind) -> Vec<String> {
    let mut paths = Vec::new();
    for index in 0..6 {
        let scene = Scene {
            corner: [421_900.0 + random.f64() * 700.0, 4_509_400.0 - random.f64() * 700.0],
            epsg: [32612, 26912, 26712][random.usize(..3)],
            pixel: [0.3, 0.6, 1.0, 1.0, 3.0, 16.0][random.usize(..6)],
            width: random.u32(20..500),
            height: random.u32(20..500),
        };
        let path = terra.path(&format!("in/{index}.tif"));
        if kind == Kind::Relief {
            scene.relief(&path, |x, y| f32::from(ground(index)(x, y)[0]) / 7.0 + 900.0);
        } else {
            scene.photo(&path, ground(index));
        }
        paths.push(path.display().to_string());
    }
    paths
}

fn load(terra: &Terra, paths: &[String]) {
    Ran::of(terra.command(&["load", "--vintage", "2021"]).args(paths)).exits(0);
}

/// The tiles of a new warehouse with just these scenes.
fn fresh(paths: &[String]) -> Stored {
    let terra = Terra::new();
    load(&terra, paths);
    terra.stored()
}

#[test]
fn order_grouping_threads_and_withdrawal_never_change_a_byte() {
    for (seed, kind) in [(0, Kind::Photo), (1, Kind::Photo), (2, Kind::Photo), (3, Kind::Relief)] {
        let terra = Terra::new();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut paths = scatter(&terra, &mut random, kind);
        let all = fresh(&paths);
        random.shuffle(&mut paths);
        for group in paths.chunks(random.usize(1..4)) {
            let threads = random.usize(1..6).to_string();
            let mut load = terra.command(&["load", "--vintage", "2021"]);
            Ran::of(load.args(group).env("RAYON_NUM_THREADS", threads)).exits(0);
        }
        terra.stored().assert_same(&all);

        random.shuffle(&mut paths);
        terra.ok(&["withdraw", &paths[0], &paths[1]]);
        terra.stored().assert_same(&fresh(&paths[2..]));
        terra.ok(&["undo"]);
        terra.stored().assert_same(&all);
    }
}

#[test]
fn loading_again_changes_nothing_and_a_new_scene_recuts_only_its_own_tiles() {
    let terra = Terra::new();
    Scene { width: 2000, height: 1000, ..Scene::default() }.photo(&terra.path("in/large.tif"), ground(0));
    terra.ok(&["load", "in"]);
    std::fs::File::open(terra.path("in/large.tif")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    for _ in 0..2 {
        let again = terra.json(&["load", "in"]);
        assert!(again["commit"].is_null() && again["scenes"][0]["action"] == "unchanged", "{again}");
    }
    Scene { corner: [422_000.0, 4_510_000.0], width: 200, height: 200, ..Scene::default() }
        .photo(&terra.path("in/small.tif"), ground(1));
    assert_eq!(terra.json(&["load", "in"])["tiles"], 14, "one tile at each scale from 10 to 23");
}

#[test]
fn a_changed_file_replaces_its_old_version_only_on_the_same_ground() {
    let terra = Terra::new();
    let paths = [terra.path("flight.tif").display().to_string()];
    Scene::default().photo(paths[0].as_ref(), ground(0));
    load(&terra, &paths);
    Scene::default().photo(paths[0].as_ref(), ground(1));
    terra.run(&["load", "flight.tif", "--vintage", "2021"]).exits(0).says("replaces its old version");
    terra.stored().assert_same(&fresh(&paths));

    Scene { corner: [425_000.0, 4_510_000.0], ..Scene::default() }.photo(paths[0].as_ref(), ground(2));
    terra.run(&["load", "flight.tif", "--vintage", "2021"]).exits(0).says("Loaded 1 scene").says("so it stays");
    assert_eq!(drawn(&terra.stored().picture(Window { size: [6000, 400], ..Window::of("photo") })), 2 * 400 * 400);
}

#[test]
fn a_corrected_world_file_moves_the_scene() {
    let terra = Terra::new();
    terra.python("load.changes.scene_with_no_geotransform", &[]);
    for easting in ["430000.5", "420000.5"] {
        std::fs::write(terra.path("a.tfw"), format!("1\n0\n0\n-1\n{easting}\n4509999.5")).unwrap();
        terra.ok(&["load", "a.tif"]);
    }
    assert_eq!(terra.stored().keys().filter(|key| key.scale().get() == 10).count(), 4);
}

/// `a.tif` is under `b.tif`, which is 250 m to its east.
fn overlapping_pair() -> Terra {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("2021/a.tif"), ground(0));
    Scene { corner: [420_250.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("2021/b.tif"), ground(1));
    terra
}

#[test]
fn stored_pixels_stand_in_for_a_file_that_has_gone() {
    for (first, second) in [("2021/a.tif", "2021/b.tif"), ("2021/b.tif", "2021/a.tif")] {
        let terra = overlapping_pair();
        let whole = overlapping_pair();
        whole.ok(&["load", "2021"]);
        terra.ok(&["load", first]);
        let before = terra.stored();
        std::fs::remove_file(terra.path(first)).unwrap();
        terra.run(&["load", second]).exits(0).says("stood in");
        let after = terra.stored();
        let whole = whole.stored();
        for (scale, size) in [(10, [700, 400]), (12, [175, 100])] {
            let window = Window { scale, size, ..Window::of("photo") };
            let ours = after.picture(window);
            let truth = whole.picture(window);
            assert!(ours.mask() == truth.mask() && difference(&ours, &truth).mean < 2.0, "{first} at scale {scale}");
        }
        let mut away = before.0.iter().filter(|((_, key), _)| key.scale().get() == 10 && key.x() != 2101);
        assert!(
            away.all(|(key, tile)| after.0[key] == *tile),
            "tiles that the new scene does not touch keep their bytes"
        );
        terra.ok(&["undo"]);
        terra.stored().assert_same(&before);
    }
}

#[test]
fn a_withdrawal_that_would_uncover_a_missing_file_is_refused_until_it_is_relinked_or_forced() {
    let terra = overlapping_pair();
    terra.ok(&["load", "2021"]);
    std::fs::rename(terra.path("2021/a.tif"), terra.path("archive/renamed.tif")).unwrap();
    terra.run(&["withdraw", "2021/b.tif"]).exits(1).says("a.tif").says("--force");

    terra.run(&["withdraw", "2021/b.tif", "--dry-run"]).exits(1).says("a.tif").says("--force");
    let before = terra.stored();
    terra.run(&["withdraw", "2021/b.tif", "--force", "--dry-run"]).exits(0).says("hole").says("Would withdraw 1 scene");
    terra.stored().assert_same(&before);

    terra.run(&["withdraw", "2021/b.tif", "--force"]).exits(0).says("hole");
    let picture = terra.stored().picture(Window { size: [700, 400], ..Window::of("photo") });
    assert!(drawn(&picture) == 250 * 400 && !picture.get(249, 9).is_empty());
    terra.ok(&["undo"]);

    assert_eq!(terra.json(&["load", "archive"])["scenes"][0]["action"], "relinked");
    terra.ok(&["withdraw", "2021/b.tif"]);
    terra.stored().assert_same(&fresh(&[terra.path("archive").display().to_string()]));
}

#[test]
fn a_scene_is_withdrawn_by_id_or_folder_even_after_its_file_has_gone() {
    let terra = overlapping_pair();
    let id = terra.json(&["load", "2021"])["scenes"][0]["id"].as_str().unwrap().to_owned();
    std::fs::remove_dir_all(terra.path("2021")).unwrap();
    terra.run(&["withdraw", "other.tif"]).exits(1).says("no scene");
    terra.run(&["withdraw", &id, "--theme", "topo"]).exits(1).says("into photo, not topo");
    terra.ok(&["withdraw", &id]);
    assert_eq!(drawn(&terra.stored().picture(Window { size: [700, 400], ..Window::of("photo") })), 400 * 400);
    terra.ok(&["withdraw", "2021"]);
    assert_eq!(terra.json(&["status"])["themes"], serde_json::json!([]));
}

#[test]
fn many_scenes_load_with_few_file_handles() {
    let terra = Terra::new();
    for (x, y) in terra_raster::Rect::sized(20, 20).cells(1, 1) {
        let scene = Scene {
            corner: [420_000.0 + 20.0 * x as f64, 4_510_000.0 - 20.0 * y as f64],
            width: 20,
            height: 20,
            ..Scene::default()
        };
        scene.photo(&terra.path(&format!("in/{x}-{y}.tif")), ground(0));
    }
    let mut shell = Command::new("sh");
    shell.current_dir(terra.path("in")).args([
        "-c",
        r#"ulimit -n 128 && exec "$0" --warehouse ../warehouse load ."#,
        env!("CARGO_BIN_EXE_terra"),
    ]);
    Ran::of(&mut shell).exits(0).says("Loaded 400 scenes");
    assert_eq!(drawn(&terra.stored().picture(Window::of("photo"))), 400 * 400);
}

#[test]
fn scenes_that_are_decoded_ahead_give_the_same_tiles_and_rejects() {
    let terra = Terra::new();
    terra.python("load.changes.six_pngs_with_one_truncated", &[]);
    let [alone, together] = ["1", "8"].map(|threads| {
        // Looking for a collar would decode them all before the cut.
        let mut load = terra.command(&["load", "2021", "--collar", "keep"]);
        let ran = Ran::of(load.env("RAYON_NUM_THREADS", threads));
        ran.exits(3).says("3.png").says("Loaded 5 scenes");
        let stored = terra.stored();
        terra.ok(&["undo"]);
        stored
    });
    alone.assert_same(&together);
}
