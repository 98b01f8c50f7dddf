//! Privacy, undo and backups from the command line, and a server on mirrors that are stale or damaged.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::commands::{load, mirrors, scene_file, states};
use super::files::{files_under, flip_bits};
use super::live::eventually;
use crate::harness::{Server, Terra};

/// A full tile of scene 0, and one of scene 1.
const IN_FIRST: &str = "10/12N/2100/22549.jpg";
const IN_SECOND: &str = "10/12N/2103/22549.jpg";

fn load_into(terra: &Terra, theme: &str, number: u32, options: &[&str]) {
    terra.ok(&[&["load", &scene_file(terra, number), "--vintage", "2021", "--theme", theme], options].concat());
}

fn mirror(terra: &Terra, number: usize) -> PathBuf {
    terra.path("warehouse").join(format!("mirror-{number}"))
}

fn take_away(terra: &Terra, number: usize) {
    fs::rename(mirror(terra, number), terra.path(&format!("away-{number}"))).unwrap();
}

fn bring_back(terra: &Terra, number: usize) {
    fs::rename(terra.path(&format!("away-{number}")), mirror(terra, number)).unwrap();
}

fn status(terra: &Terra) -> serde_json::Value {
    serde_json::from_str(&terra.run(&["status", "--json"]).stdout).unwrap()
}

#[test]
fn theme_sets_privacy_either_way_and_undo_never_publishes_a_private_scene() {
    let terra = Terra::new();
    load_into(&terra, "survey", 0, &["--private"]);
    load_into(&terra, "survey", 1, &[]);
    terra.ok(&["withdraw", "1.tif"]);
    let server = terra.serve(&[]);
    let tile = format!("/tiles/survey/{IN_FIRST}");
    assert_eq!(server.get(&tile).status, 404);

    terra.run(&["theme", "survey"]).exits(2).says("--public");
    terra.run(&["theme", "survey", "--public", "--private"]).exits(2);
    terra.run(&["theme", "surwey", "--private"]).exits(1).says("there is no theme surwey");
    assert_eq!(terra.json(&["theme", "survey", "--public"])["private"], false);
    eventually(|| server.get(&tile).status == 200);
    terra.run(&["theme", "survey", "--public"]).exits(0).says("already public");
    terra.run(&["log", "-n", "1"]).exits(0).says("make public").says("survey");

    terra.run(&["undo"]).exits(1).says("terra theme survey --private");
    terra.ok(&["theme", "survey", "--private"]);
    terra.run(&["undo"]).exits(0).says("withdraw");
    eventually(|| server.get(&tile).status == 404);
    assert_eq!(server.get(&format!("/tiles/survey/{IN_SECOND}")).status, 404);
}

#[test]
fn a_server_on_a_mirror_that_missed_changes_serves_no_hidden_theme_revoked_token_or_withdrawn_ground() {
    let terra = Terra::new();
    for (theme, scene) in [("open", 0), ("photo", 2), ("hidden", 4)] {
        load_into(&terra, theme, scene, &[]);
    }
    load_into(&terra, "client", 6, &["--private"]);
    let create =
        |name| terra.json(&["token", "create", name, "--theme", "client"])["token"].as_str().unwrap().to_owned();
    let revoked = create("old");
    take_away(&terra, 3);
    terra.run(&["theme", "hidden", "--private"]).exits(3);
    terra.run(&["token", "revoke", "old"]).exits(3);
    let valid = terra.run(&["token", "create", "new", "--theme", "client"]).exits(3).stdout;
    terra.run(&["withdraw", "2.tif"]).exits(3);
    bring_back(&terra, 3);
    take_away(&terra, 1);
    take_away(&terra, 2);

    let mut command = terra.command(&["serve", "--listen", "127.0.0.1:0"]);
    let server = Server::start(command.stderr(fs::File::create(terra.path("log")).unwrap()));
    let get = |theme: &str, scene: u32, query: &str| {
        server.get(&format!("/tiles/{theme}/10/12N/{}/22549.jpg{query}", 2100 + 2 * scene)).status
    };
    assert_eq!(get("open", 0, ""), 200);
    assert_eq!(get("hidden", 4, ""), 404);
    assert_eq!(get("photo", 2, ""), 503);
    assert_eq!(get("client", 6, &format!("?token={revoked}")), 401);
    assert_eq!(get("client", 6, &format!("?token={}", valid.trim())), 200);
    eventually(|| fs::read_to_string(terra.path("log")).unwrap().contains("the mirrors within reach lack change 9"));
    terra.run(&["status"]).exits(3).says("STALE").says("photo: WITHHELD").says("mirror rebuild 3 --accept-loss");
    terra.run(&["export", "photo", "photo.tif"]).exits(1).says("withheld");
    terra.run(&["sync", "backup"]).exits(1).says("number 9");
    assert!(!terra.path("backup").exists());

    terra.run(&["mirror", "rebuild", "1", "--accept-loss"]).exits(3).says("terra theme photo --public");
    eventually(|| get("photo", 2, "") == 404);
    assert_eq!(get("hidden", 4, ""), 404);
    assert_eq!(get("client", 6, &format!("?token={revoked}")), 401);
}

#[test]
fn a_load_onto_restored_mirrors_is_refused_and_the_third_keeps_its_changes_if_it_is_forced() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    assert!(
        Command::new("cp").arg("-r").args([terra.path("warehouse"), terra.path("old")]).status().unwrap().success()
    );
    load(&terra, 1).exits(0);
    take_away(&terra, 3);
    for number in [1, 2] {
        fs::remove_dir_all(mirror(&terra, number)).unwrap();
        fs::rename(terra.path(&format!("old/mirror-{number}")), mirror(&terra, number)).unwrap();
    }
    load(&terra, 2).exits(1).says("restored from an old copy").says("terra mirror rebuild 1 --accept-loss");
    terra.run(&["mirror", "rebuild", "1", "--accept-loss"]).exits(3);
    load(&terra, 2).exits(3);

    bring_back(&terra, 3);
    let files = files_under(&mirror(&terra, 3));
    terra.run(&["scrub"]).exits(3).says("left untouched");
    terra.run(&["gc", "--keep", "0"]).exits(3);
    assert_eq!(states(&terra), ["ok", "ok", "diverged"]);
    assert_eq!(files_under(&mirror(&terra, 3)), files);
}

#[test]
fn undone_work_outlasts_sync_and_gc_in_both_warehouses_and_redo_puts_it_back() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    let tiles = terra.tiles();
    fs::write(terra.path("bad.tif"), "II*\0").unwrap();
    terra.run(&["load", "bad.tif"]);
    terra.run(&["undo"]).exits(0).says("bad.tif");
    assert!(terra.tiles() == tiles);

    terra.run(&["undo"]).exits(0).says("0.tif").says("terra redo");
    terra.ok(&["sync", "backup"]);
    for warehouse in ["backup", "warehouse"] {
        terra.run(&["--warehouse", warehouse, "gc"]).exits(0).says("Freed 0 B");
        terra.run(&["--warehouse", warehouse, "redo"]).exits(0).says("0.tif");
        terra.run(&["--warehouse", warehouse, "scrub"]).exits(0);
    }
    assert!(terra.tiles() == tiles);
    terra.run(&["log"]).exits(0).says("redo of 1").says("(undone, and redone by 5)");
}

#[test]
fn a_backup_on_which_a_token_was_made_and_revoked_still_syncs() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    terra.ok(&["sync", "backup"]);
    terra.ok(&["--warehouse", "backup", "token", "create", "field", "--operator"]);
    load(&terra, 1).exits(0);
    terra.run(&["sync", "backup"]).exits(1).says("terra token revoke");
    terra.ok(&["--warehouse", "backup", "token", "revoke", "field"]);
    terra.run(&["sync", "backup"]).exits(0).says("up to date with change 2");
}

#[test]
fn a_tile_that_a_server_finds_lost_shows_in_another_process_at_once_until_it_is_repaired() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    terra.ok(&["sync", "backup"]);
    terra.ok(&["scrub"]);
    let server = terra.serve(&["--cache", "0"]);
    for number in 1..=3 {
        for segment in files_under(&mirror(&terra, number).join("segments")) {
            flip_bits(&segment, 8192);
        }
    }
    assert_eq!(server.get(&format!("/tiles/photo/{IN_FIRST}")).status, 503);
    terra.run(&["status"]).exits(3).says("LOST");
    assert_eq!(states(&terra), ["damaged"; 3]);

    drop(server);
    terra.ok(&["scrub", "--from", "backup"]);
    terra.run(&["status"]).exits(0).says("repaired, the last");
}

#[test]
fn a_server_refills_a_mirror_that_nobody_reads_and_status_tells_what_it_repaired() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    terra.ok(&["scrub"]);
    let segments = mirror(&terra, 3).join("segments");
    let count = files_under(&segments).len();
    fs::remove_dir_all(&segments).unwrap();
    assert_eq!(states(&terra), ["ok", "ok", "damaged"]);

    let _server = terra.serve(&[]);
    eventually(|| status(&terra)["last_scrub"]["repaired"] == count);
    assert_eq!(mirrors(&terra)[2]["repaired_files"], count);
    terra.ok(&["status"]);
}
