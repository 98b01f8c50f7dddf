//! Dear requests: where they wait, when they are refused, and what happens when their clients go.

use super::raw::{first_bytes, send};
use super::*;

/// A band round the Earth, which has imagery in every zone.
const WORLD: Scene = Scene { epsg: 4326, corner: [-180.0, 30.0], pixel: 1.0, width: 360, height: 60 };
const SEVEN_WORLDS: &str = "CRS=CRS:84&BBOX=-1260,-90,1260,90";
const LARGE_RUNNING: &str = "terra_render_running{lane=\"large\"}";
const LARGE_WAITING: &str = "terra_render_queue{lane=\"large\"}";

/// The default scene as `photo`, and the whole band as `world`.
fn world_and_photo() -> Terra {
    let terra = one_photo();
    load(&terra, "world.tif", WORLD, &["--theme", "world"]);
    terra
}

/// A map of few pixels that crosses every zone seven times.
fn dear_map(layers: usize) -> String {
    let layers = vec!["world"; layers].join(",");
    format!("/wms?REQUEST=GetMap&LAYERS={layers}&{SEVEN_WORLDS}&WIDTH=540&HEIGHT=540&FORMAT=image/jpeg")
}

fn request(path: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n")
}

#[test]
fn dear_maps_hold_up_nothing_cheap_and_stop_when_their_clients_go() {
    let terra = world_and_photo();
    let server = terra.serve(&[]);
    let refusal = server.get(&dear_map(16));
    assert!(refusal.status == 400 && text(&refusal).contains("250000 stored tiles"), "{}", text(&refusal));

    // Each takes many seconds to draw.
    let clients: Vec<_> = (0..4).map(|_| send(&server, &request(&dear_map(3)))).collect();
    let in_large_lane = || server.metric(LARGE_RUNNING) + server.metric(LARGE_WAITING);
    eventually(|| in_large_lane() == 4);
    let [z, x, y] = xyz(16, degrees(&server, "12N", 420_200.0, 4_509_800.0));
    for path in ["/api/places?q=40,-111", "/stac/search", "/api/status", &format!("/xyz/photo/{z}/{x}/{y}")] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }
    assert_eq!(in_large_lane(), 4);

    let pictures_drawn = server.metric("terra_cache_misses_total");
    drop(clients);
    eventually(|| in_large_lane() == 0);
    assert_eq!(server.metric("terra_cache_misses_total"), pictures_drawn, "a map was finished for nobody");
}

#[test]
fn a_client_still_gets_a_picture_that_it_shared_with_one_that_went() {
    let terra = world_and_photo();
    let server = terra.serve(&[]);
    let world_tile = request("/xyz/world/0/0/0");
    let first = send(&server, &world_tile);
    let mut second = send(&server, &world_tile);
    let has_begun = || server.metric("terra_render_running{lane=\"medium\"}") > 0;
    eventually(|| has_begun() || server.metric("terra_cache_misses_total") > 0);
    drop(first);
    assert!(first_bytes(&mut second).starts_with("HTTP/1.1 200"));
}
