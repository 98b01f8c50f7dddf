//! Bad input, and the dry run.

use crate::harness::{Scene, Terra, ground};

#[test]
fn each_bad_file_is_rejected_by_name_and_cause_and_the_rest_load() {
    let terra = Terra::new();
    terra.python("load.rejects.one_good_file_and_many_bad", &[]);
    let ran = terra.run(&["load", "in", "--verbose"]).exits(3).says("Loaded 1 scene");
    for (name, cause) in [
        ("short.tif", "truncated"),
        ("short.jpg", "truncated"),
        ("short.png", "truncated"),
        ("empty.tif", "empty"),
        ("words.tif", "not a TIFF"),
        ("it's.sid", r"it'\''s-converted.tif'"),
        ("broken.zip", "not a whole zip"),
        ("huge.tif", "2147483648 × 300 pixels"),
        ("far.tif", "not on the Earth"),
        ("metres.tif", "not on the Earth"),
        ("degrees.tif", "look like degrees"),
        ("needle.tif", "times as long as wide"),
        ("flat.tif", "no size"),
        ("nowhere.tif", "no position"),
        ("complex.tif", "gdal_translate"),
        ("world.tif", "world.tfw: a world file holds six numbers"),
    ] {
        assert!(
            ran.stderr.lines().any(|line| line.contains(&format!("/{name}: ")) && line.contains(cause)),
            "{name}: {}",
            ran.stderr
        );
    }
    assert!(!ran.stderr.contains("panic"));
    assert!(terra.ok(&["log"]).contains("words.tif"));
    terra
        .run(&["load", "spread", "--theme", "spread"])
        .exits(3)
        .says("coarse.tif: its pixels are 1000")
        .says("Loaded 1 scene");
}

#[test]
fn a_scene_that_fails_midway_leaves_none_of_its_pixels() {
    let terra = Terra::new();
    let clean = Terra::new();
    for terra in [&terra, &clean] {
        Scene { pixel: 4.0, ..Scene::default() }.photo(&terra.path("under.tif"), ground(1));
        Scene { corner: [421_150.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("in/beside.tif"), ground(2));
        terra.ok(&["load", "under.tif"]);
    }
    terra.python("load.rejects.scene_with_one_corrupt_block", &[]);
    terra.run(&["load", "in"]).exits(3).says("bad.tif: the file is corrupt");
    clean.ok(&["load", "in"]);
    terra.stored().assert_same(&clean.stored());
}

#[test]
fn nothing_to_load_fails_and_makes_no_warehouse() {
    let terra = Terra::new();
    std::fs::write(terra.path("in/readme.txt"), "words").unwrap();
    terra.run(&["load", "in"]).exits(1).says("no imagery");
    terra.run(&["load", "typo.tif"]).exits(1).says("typo.tif");
    terra.run(&["load"]).exits(2);
    terra.run(&["load", "in", "--vintage", "04/06/2021"]).exits(2).says("year first");
    assert!(!terra.path("warehouse").exists());
}

#[test]
fn one_undated_flight_does_not_hide_another() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("a/flight.tif"), ground(0));
    Scene { corner: [420_100.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("b/flight.tif"), ground(1));
    terra.run(&["load", "a", "b"]).exits(3).says("b/flight.tif: it and").says("--vintage");
    terra.ok(&["load", "b", "--vintage", "2021-06-14"]);

    terra.python("load.rejects.two_diagonal_strips", &[]);
    terra.ok(&["load", "strips", "--theme", "strips"]);
}

#[test]
fn a_dry_run_explains_estimates_and_changes_nothing() {
    let terra = Terra::new();
    Scene { epsg: 26712, width: 1500, height: 1100, ..Scene::default() }
        .photo(&terra.path("1958/scene.tif"), ground(0));
    terra
        .run(&["load", "1958", "--dry-run"])
        .exits(0)
        .says("NAD27 to WGS 84")
        .says("good to")
        .says("1958, from its folder's name")
        .says("scale     10");
    let estimate = terra.json(&["load", "1958", "--dry-run"]);
    assert!(!terra.path("warehouse").exists());
    let actual = terra.json(&["load", "1958"]);
    for (figure, max_ratio) in [("tiles", 1.25), ("bytes", 2.0)] {
        let ratio = estimate[figure].as_f64().unwrap() / actual[figure].as_f64().unwrap();
        assert!((1.0 / max_ratio..max_ratio).contains(&ratio), "{figure}: {estimate} {actual}");
    }
}

#[test]
fn a_load_that_cannot_fit_is_refused_before_it_starts() {
    let terra = Terra::new();
    terra.python("load.rejects.vast_scene", &[]);
    // Forty copies of it, each in a vintage of its own, come to some 100 TB.
    for year in 1951..1991 {
        std::os::unix::fs::symlink(terra.path("vast.tif"), terra.path(&format!("in/{year}/vast.tif"))).unwrap();
    }
    terra.run(&["load", "in"]).exits(1).says("are free");
}
