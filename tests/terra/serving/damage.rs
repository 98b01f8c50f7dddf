//! Damage and repairs, as the status and the metrics tell of them.

use std::path::PathBuf;

use super::*;

fn segments(terra: &Terra, mirror: &str) -> Vec<PathBuf> {
    let folder = terra.path(&format!("warehouse/{mirror}/segments"));
    terra.warehouse_files().into_iter().filter(|file| file.starts_with(&folder)).collect()
}

/// Keeps each file's size, so that only reading it shows the damage.
fn overwrite_segments(terra: &Terra, mirror: &str) {
    for file in segments(terra, mirror) {
        let noise = vec![b'x'; file.metadata().unwrap().len() as usize];
        std::fs::remove_file(&file).unwrap();
        std::fs::write(file, noise).unwrap();
    }
}

/// With no scrub due, so that the server finds damage only as it serves.
fn freshly_scrubbed() -> Terra {
    let terra = one_photo();
    terra.ok(&["scrub"]);
    terra
}

#[test]
fn a_tile_that_no_mirror_can_read_shows_at_once_in_the_status_and_the_metrics() {
    let terra = freshly_scrubbed();
    for mirror in ["mirror-1", "mirror-2", "mirror-3"] {
        overwrite_segments(&terra, mirror);
    }
    let server = terra.serve(&[]);
    assert_eq!(server.get(TILE).status, 503);
    assert_eq!(server.json("/api/status")["state"], "degraded");
    assert_eq!(server.metric("terra_warehouse_ok"), 0);
    assert!(server.metric("terra_mirror_damaged_files{mirror=\"1\"}") > 0);

    // Whether the file is lost is known once the repair has been tried.
    eventually(|| server.metric("terra_lost_files") > 0);
    let status = server.status();
    assert_eq!(status["mirrors"][2]["state"], "damaged");
    assert!(status["problems"][0].as_str().unwrap().contains("no mirror has a good copy"), "{status}");
}

#[test]
fn segments_deleted_under_a_server_show_as_damage_or_as_repairs() {
    let terra = freshly_scrubbed();
    let server = terra.serve(&[]);
    assert_eq!(server.get(TILE).status, 200);
    let deleted = segments(&terra, "mirror-2").len();
    std::fs::rename(terra.path("warehouse/mirror-2/segments"), terra.path("deleted")).unwrap();

    let mirror = server.status()["mirrors"][1].clone();
    assert!(mirror["state"] == "damaged" || mirror["repaired_files"] != 0, "{mirror}");
    eventually(|| server.metric("terra_mirror_repaired_files_total{mirror=\"2\"}") == deleted as u64);
    eventually(|| server.status()["state"] == "ok");
}

#[test]
fn the_repairs_of_the_scrub_command_are_counted() {
    let terra = freshly_scrubbed();
    let server = terra.serve(&[]);
    overwrite_segments(&terra, "mirror-3");
    let damaged = segments(&terra, "mirror-3").len();
    terra.ok(&["scrub"]);

    let status = server.status();
    assert_eq!(status["mirrors"][2]["repaired_files"], damaged);
    assert_eq!(status["scrub"]["repaired"], damaged);
    assert_eq!(server.metric("terra_mirror_repaired_files_total{mirror=\"3\"}"), damaged as u64);
    assert_eq!(server.metric("terra_mirror_repaired_files_total{mirror=\"1\"}"), 0);
}

#[test]
fn with_every_mirror_gone_none_is_called_healthy() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    for mirror in ["mirror-1", "mirror-2", "mirror-3"] {
        std::fs::rename(terra.path(&format!("warehouse/{mirror}")), terra.path(mirror)).unwrap();
    }
    let status = server.status();
    assert_eq!(status["ready"], false);
    assert_eq!([0, 1, 2].map(|index| &status["mirrors"][index]["state"]), ["missing"; 3]);
    assert_eq!(server.metric("terra_warehouse_up"), 0);
}
