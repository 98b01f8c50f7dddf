//! Loads that crash, fail or are stopped.

use super::place;
use crate::harness::{Terra, signal};

const WAITING: &str = "Waiting for another command";

#[test]
fn the_server_outlives_a_load_that_is_killed_and_tries_it_again() {
    let terra = Terra::new();
    let lock = terra.lock_warehouse();
    terra.deliver("2021/a.tif", 1);
    let mut watching = terra.watch(&[]);
    watching.says(WAITING);
    signal("KILL", &watching.server.only_child());
    watching.says("SIGKILL");
    assert_eq!(watching.server.get("/health").status, 200);
    drop(lock);
    watching.says("Loaded 1 scene");
}

#[test]
fn sigterm_ends_the_server_and_its_load() {
    let terra = Terra::new();
    let lock = terra.lock_warehouse();
    terra.deliver("2021/a.tif", 1);
    let mut watching = terra.watch(&[]);
    watching.says(WAITING);
    let child = watching.server.only_child();
    signal("TERM", &watching.server.child.id().to_string());
    assert!(watching.server.child.wait().unwrap().success());
    assert!(!std::path::Path::new("/proc").join(child).exists());
    assert!(!watching.lines.iter().any(|line| line.contains("ERROR")));

    drop(lock);
    terra.watch(&[]).says("Loaded 1 scene");
}

#[test]
fn a_file_that_fails_a_whole_load_is_set_aside_until_it_can_be_loaded() {
    let terra = Terra::new();
    let heights = |x, y| 1500.0 + (x + y) as f32 / 7.0;
    place(9).relief(&terra.path("2020/dsm.tif"), heights);
    terra.ok(&["load", "2020", "--theme", "acme-dsm"]);
    place(1).relief(&terra.path("in/2021/dsm.tif"), heights);
    terra.deliver("2021/ortho.tif", 1);
    let mut watching = terra.watch(&["--project", "acme"]);
    watching.says("dsm.tif aside");
    watching.catch_up();
    assert_eq!(terra.names_and_layers(), ["dsm.tif acme-dsm@2020", "ortho.tif acme-ortho@2021"]);

    terra.ok(&["theme", "acme-dsm", "--project", "acme"]);
    watching.says("Loaded 1 scene into acme-dsm@2021");
    assert_eq!(watching.times_said("aside"), 1);
}
