//! An overlay in the warehouse: undone, kept, synced, and as private as a theme.

use std::fs;

use serde_json::json;

use super::WELLS;
use crate::harness::{Server, Terra};

fn status_of(server: &Server, overlay: &str, token: &str) -> u16 {
    let query = if token.is_empty() { String::new() } else { format!("?token={token}") };
    server.get(&format!("/api/overlays/{overlay}/features/1{query}")).status
}

fn token(terra: &Terra, name: &str, grant: &[&str]) -> String {
    terra.ok(&[&["token", "create", name], grant].concat()).trim().to_owned()
}

#[test]
fn privacy_outlasts_imports_removal_undo_gc_and_sync() {
    let terra = Terra::with_wells();
    let assert_private = || assert_eq!(terra.of_each_overlay("private"), json!({"wells": true}));
    terra.import_overlay("wells.csv", "wells", &[]);
    terra.import_overlay("wells.csv", "wells", &["--search", "owner", "--private"]);
    for commands in [
        &["overlay import wells.csv --name wells --search well"][..],
        &["undo", "undo"],
        &["redo"],
        &["overlay remove wells", "undo"],
        &["overlay remove wells", "overlay import wells.csv --name wells --search owner"],
    ] {
        for command in commands {
            terra.ok(&command.split(' ').collect::<Vec<_>>());
        }
        assert_private();
    }

    // The owners' names were private, so undo must not bring them back in public.
    terra.import_overlay("wells.csv", "wells", &["--search", "well", "--public"]);
    terra.run(&["undo"]).exits(1).says("terra overlay access wells --private");
    terra.ok(&["overlay", "access", "wells", "--private"]);
    terra.ok(&["undo"]);
    assert_private();

    let opener = token(&terra, "client", &["--overlay", "wells"]);
    terra.ok(&["gc"]);
    terra.ok(&["sync", "backup"]);
    let backup = terra.serve(&["--warehouse", "backup"]);
    assert_eq!([status_of(&backup, "wells", ""), status_of(&backup, "wells", &opener)], [404, 200]);

    terra.ok(&["overlay", "access", "wells", "--public"]);
    terra.ok(&["sync", "backup"]);
    terra.ok(&["--warehouse", "backup", "overlay", "access", "wells", "--private"]);
    terra.import_overlay("wells.csv", "more", &[]);
    terra.run(&["sync", "backup"]).exits(1).says("the overlay wells was changed there");
}

#[test]
fn tokens_open_their_own_overlays_and_a_theme_of_the_same_name_is_another_thing() {
    let terra = Terra::with_wells();
    terra.gdal(
        "gdal_create",
        &"-outsize 8 8 -bands 3 -burn 90 -a_srs EPSG:32615 -a_ullr 462000 5233008 462008 5233000 a.tif"
            .split(' ')
            .collect::<Vec<_>>(),
    );
    terra.ok(&["load", "a.tif", "--theme", "wells", "--private"]);
    assert_eq!(terra.import_overlay("wells.csv", "wells", &[])["private"], false);
    terra.run(&["token", "create", "a", "--overlay", "wells"]).exits(1).says("is public");
    terra.ok(&["overlay", "access", "wells", "--private"]);
    let for_theme = token(&terra, "theme", &["--theme", "wells"]);
    let for_overlay = token(&terra, "overlay", &["--overlay", "wells"]);

    terra.import_overlay("wells.csv", "pits", &["--project", "acme", "--private"]);
    let for_project = token(&terra, "project", &["--project", "acme"]);
    assert_eq!(terra.import_overlay("wells.csv", "later", &["--project", "acme"])["private"], true);
    for (name, project) in [("pits", "rival"), ("wells", "acme")] {
        let import = ["overlay", "import", "wells.csv", "--name", name, "--project", project];
        terra.run(&import).exits(1).says("is not in the project");
    }

    let server = terra.serve(&[]);
    let seen_with = |token: &str| ["wells", "pits", "later"].map(|overlay| status_of(&server, overlay, token));
    assert_eq!(seen_with(&for_theme), [404, 404, 404]);
    assert_eq!(seen_with(&for_overlay), [200, 404, 404]);
    assert_eq!(seen_with(&for_project), [404, 200, 200]);
    assert_eq!(server.json(&format!("/api/themes?token={for_overlay}"))["themes"], json!([]));
}

#[test]
fn a_stale_mirror_serves_no_overlay_that_was_since_hidden_replaced_or_removed() {
    let terra = Terra::with_wells();
    let names = ["hidden", "kept", "removed", "replaced"];
    for name in names {
        terra.import_overlay("wells.csv", name, &["--search", "owner"]);
    }
    let mirror = |number: u8| terra.path(&format!("warehouse/mirror-{number}"));
    fs::rename(mirror(3), terra.path("away")).unwrap();
    fs::write(terra.path("fewer.csv"), WELLS.replace("Owner", "Notes")).unwrap();
    terra.run(&["overlay", "access", "hidden", "--private"]).exits(3);
    terra.run(&["overlay", "remove", "removed"]).exits(3);
    terra.run(&["overlay", "import", "fewer.csv", "--name", "replaced", "--search", "well"]).exits(3);
    fs::remove_dir_all(mirror(1)).unwrap();
    fs::remove_dir_all(mirror(2)).unwrap();
    fs::rename(terra.path("away"), mirror(3)).unwrap();

    let server = terra.serve(&[]);
    assert_eq!(names.map(|name| status_of(&server, name, "")), [404, 200, 503, 503]);
    drop(server);

    terra.run(&["mirror", "rebuild", "1", "--accept-loss"]).exits(3).says("the overlay replaced, which is back");
    let private = json!({"hidden": true, "kept": false, "removed": true, "replaced": true});
    assert_eq!(terra.of_each_overlay("private"), private);
}
