//! Who counts as the operator.

use std::io::BufReader;
use std::process::Stdio;

use serde_json::Value;

use super::*;

const SECRET_TILE: &str = "/tiles/secret/10/12N/2100/22548";

#[test]
fn a_request_from_this_machine_gets_no_details_without_a_token() {
    let terra = one_photo();
    Scene::default().photo(&terra.path("acme/site.tif"), ground(5));
    std::fs::write(terra.path("acme/merger.tif"), "not a picture").unwrap();
    terra.run(&["load", "acme", "--theme", "secret", "--private"]).exits(3);
    terra.ok(&["undo"]);
    let server = terra.serve(&[]);

    // This is all that a bare `proxy_pass` sends.
    let status = server.json("/api/status");
    assert_eq!(status["details"], false);
    assert!(!status.to_string().contains("merger") && status.get("mirrors").is_none(), "{status}");
    assert_eq!(server.get("/metrics").status, 401);
    assert!(server.status()["loads"].to_string().contains("merger.tif"));
}

#[test]
fn the_operators_link_shows_details_but_no_private_imagery_and_ends_with_its_server() {
    let terra = one_photo();
    load(&terra, "secret.tif", Scene::default(), &["--theme", "secret", "--private"]);
    let log_before = terra.json(&["log"]);
    let server = terra.serve(&[]);
    let status = server.status();
    assert_eq!(status["mirrors"][0]["state"], "ok");
    assert_eq!(status["themes"][1]["name"], "secret");
    assert_eq!(status["link_token"], true);
    assert!(!server.metrics().contains("secret"));
    let with_token = |path: &str| format!("{path}?token={}", server.operator_token);
    assert_eq!([server.get(&with_token(TILE)).status, server.get(&with_token(SECRET_TILE)).status], [200, 404]);

    assert_eq!(terra.serve(&[]).get(&with_token("/api/status")).status, 401);
    // Nothing was stored, so the link needs no warehouse that can be written.
    assert_eq!(terra.json(&["log"]), log_before);
}

#[test]
fn the_operators_link_begins_with_the_public_url() {
    let terra = empty_warehouse();
    let arguments = ["serve", "--json", "--listen", "127.0.0.1:0", "--public-url", "https://maps.example.org/terra"];
    let mut child = terra.command(&arguments).stdout(Stdio::piped()).spawn().unwrap();
    let output = serde_json::Deserializer::from_reader(BufReader::new(child.stdout.take().unwrap()));
    let report = output.into_iter::<Value>().next();
    child.kill().unwrap();
    child.wait().unwrap();
    let report = report.unwrap().unwrap();
    let link = report["operator_url"].as_str().unwrap();
    assert!(link.starts_with("https://maps.example.org/terra/status?token=terra_"), "{link}");
}
