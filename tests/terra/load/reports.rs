//! What a load prints: like files share their lines.

use std::process::Command;

use crate::harness::{Ran, Scene, Terra, ground};

const FRAMES: u32 = 40;
const SIDE_PIXELS: u32 = 20;
const SCREEN_LINES: usize = 24;

/// A row of small scenes, each flown on a day of its own.
fn write_frames(terra: &Terra) {
    for frame in 0..FRAMES {
        let corner = [420_000.0 + f64::from(frame * SIDE_PIXELS), 4_510_000.0];
        let scene = Scene { corner, width: SIDE_PIXELS, height: SIDE_PIXELS, ..Scene::default() };
        let name = format!("survey/2021-{:02}-{:02}/frame{frame}.tif", 6 + frame / 20, 1 + frame % 20);
        scene.photo(&terra.path(&name), ground(frame));
    }
}

#[test]
fn a_dry_run_groups_like_scenes_and_names_the_odd_one() {
    let terra = Terra::new();
    write_frames(&terra);
    let odd = Scene { epsg: 26912, corner: [430_000.0, 4_510_000.0], width: 20, height: 20, ..Scene::default() };
    odd.photo(&terra.path("survey/2021-06-01/odd.tif"), ground(99));

    let plan = terra.ok(&["load", "survey", "--dry-run"]);
    assert!(plan.lines().count() <= SCREEN_LINES, "{plan}");
    assert!(plan.contains("41 scenes would go into photo (40 vintages, 2021-06-01 to 2021-07-20), zone 12N"), "{plan}");
    assert!(plan.lines().any(|line| line.contains("EPSG:26912") && line.ends_with("[odd.tif]")), "{plan}");

    let each = terra.ok(&["load", "survey", "--dry-run", "--verbose"]);
    assert_eq!(each.matches(".tif would go into photo@2021-").count(), 41, "{each}");
}

#[test]
fn a_load_prints_a_line_for_each_kind_of_guess() {
    let terra = Terra::new();
    write_frames(&terra);
    let report = terra.ok(&["load", "survey"]);
    let guesses: Vec<&str> = report.lines().filter(|line| line.starts_with("  vintage")).collect();
    assert_eq!(guesses.len(), 1, "{report}");
    assert!(guesses[0].contains("2021-06-01") && guesses[0].contains("(and 39 others)"), "{report}");
    assert!(report.contains("Loaded 40 scenes into photo (40 vintages"), "{report}");

    // Nothing is guessed about a scene that is left as it is, or that a person dated.
    assert!(!terra.ok(&["load", "survey"]).contains("Guessed"));
    assert!(!terra.ok(&["load", "survey", "--theme", "dated", "--vintage", "2020"]).contains("  vintage"));
}

#[test]
fn rejects_with_one_cause_share_one_message() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("good.tif"), ground(0));
    for number in 0..FRAMES {
        std::fs::write(terra.path(&format!("delivery/empty{number:02}.tif")), "").unwrap();
    }
    Scene { epsg: 1, ..Scene::default() }.photo(&terra.path("delivery/nowhere.tif"), ground(1));

    let grouped = terra.run(&["load", "good.tif", "delivery"]).exits(3).says("and 35 other files for the same cause");
    assert_eq!(grouped.stderr.matches("rejected ").count(), 2, "{}", grouped.stderr);
    grouped.says("nowhere.tif").says("Rejected 41 files");

    let each = terra.run(&["load", "good.tif", "delivery", "--verbose"]).exits(3);
    assert_eq!(each.stderr.matches("rejected ").count(), 41, "{}", each.stderr);
    let json = terra.run(&["load", "good.tif", "delivery", "--json"]).exits(3).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["rejects"].as_array().unwrap().len(), 41);
}

#[test]
fn pictures_that_are_passed_over_are_counted() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("delivery/ortho.tif"), ground(0));
    for number in 0..3 {
        let file = std::fs::File::create(terra.path(&format!("delivery/thumb{number}.png"))).unwrap();
        png::Encoder::new(file, 2, 2).write_header().unwrap().write_image_data(&[0; 4]).unwrap();
    }
    terra.run(&["load", "delivery", "--dry-run"]).exits(0).says("Skipped 3 files, such as ");
    terra.run(&["load", "delivery"]).exits(0).says("thumb0.png: a thumbnail or preview");
    assert_eq!(terra.json(&["load", "delivery"])["skipped"].as_array().unwrap().len(), 3);
}

#[test]
fn a_suggested_command_works_as_printed_on_the_warehouse_that_was_named() {
    let terra = Terra::new();
    let warehouse = "the county's tiles";
    let load = ["load", "ortho.tif", "--vintage", "2021", "--warehouse", warehouse];
    Scene::default().photo(&terra.path("ortho.tif"), ground(0));
    terra.ok(&load);
    Scene { corner: [430_000.0, 4_510_000.0], ..Scene::default() }.photo(&terra.path("ortho.tif"), ground(1));
    let report = terra.ok(&load);

    let suggested = report.split('`').nth(1).unwrap_or_else(|| panic!("no command in {report}"));
    let script = format!("terra() {{ \"$0\" \"$@\"; }}; {suggested}");
    let mut shell = Command::new("sh");
    shell.current_dir(terra.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_terra")]);
    Ran::of(&mut shell).exits(0).says("Withdrew 1 scene");
}
