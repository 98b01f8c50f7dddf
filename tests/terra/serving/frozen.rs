//! Monitoring while storage is frozen. A reader of a named pipe waits for ever, as on a hung disk.

use std::process::Command;

use super::raw::{first_bytes, send};
use super::*;

fn freeze(terra: &Terra, file: &str) {
    let pipe = terra.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let frozen = terra.path(&format!("warehouse/{file}"));
    assert!(frozen.exists(), "{file}");
    std::fs::rename(pipe, frozen).unwrap();
}

/// Fails where a plain request would wait for ever.
fn is_ready(server: &Server) -> bool {
    first_bytes(&mut send(server, "GET /ready HTTP/1.1\r\nHost: localhost\r\n\r\n")).starts_with("HTTP/1.1 200")
}

#[test]
fn monitors_are_answered_while_the_whole_warehouse_is_frozen() {
    let terra = one_photo();
    let token = terra.ok(&["token", "create", "prometheus", "--operator"]);
    let mut server = terra.serve(&[]);
    assert!(is_ready(&server));
    freeze(&terra, "warehouse.json");

    assert!(!is_ready(&server));
    let status = server.status();
    assert!(status["state"] == "degraded" && status["ready"] == false, "{status}");
    assert!(status["problems"][0].as_str().unwrap().contains("not answering"), "{status}");
    let metrics = text(&server.get(&format!("/metrics?token={}", token.trim())));
    assert!(metrics.contains("\nterra_warehouse_up 0\n"), "{metrics}");

    assert!(Command::new("sh").args(["-c", &format!("kill {}", server.child.id())]).status().unwrap().success());
    eventually(|| server.child.try_wait().unwrap().is_some());
}

#[test]
fn a_server_is_ready_for_as_long_as_one_disk_is_not_frozen() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    for number in [1, 2] {
        freeze(&terra, &format!("mirror-{number}/head"));
        assert!(is_ready(&server), "mirror {number}");
        let status = server.status();
        assert!(status["state"] == "degraded" && status["mirrors"][number - 1]["state"] == "hung", "{status}");
        assert_eq!(server.metric(&format!("terra_mirror_ok{{mirror=\"{number}\"}}")), 0);
    }
    freeze(&terra, "mirror-3/head");
    assert!(!is_ready(&server));
    assert_eq!(server.metric("terra_warehouse_up"), 0);
}
