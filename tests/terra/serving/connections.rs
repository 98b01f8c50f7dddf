//! Slow clients, too many clients, and stopping.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use super::raw::{first_bytes, rest, send};
use super::*;

const REQUEST: &str = "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n";

#[test]
fn idle_slow_and_deaf_clients_are_dropped() {
    let terra = empty_warehouse();
    let server = terra.serve(&["--timeout", "1"]);
    // More replies than the system's buffers hold, none of which is read.
    let _deaf = send(&server, &"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(400));
    let no_body = "POST /stac/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{";
    let silent = send(&server, "");
    let slow = send(&server, "GET /health HT");
    let idle = send(&server, REQUEST);
    let no_body = send(&server, no_body);
    assert!(!rest(silent).contains("200 OK") && !rest(slow).contains("200 OK"));
    assert!(rest(idle).contains("200 OK") && rest(no_body).contains("400 Bad Request"));
    eventually(|| server.metric("terra_connections") == 1);
}

#[test]
fn a_connection_past_the_limit_is_told_to_come_back() {
    let terra = empty_warehouse();
    let server = terra.serve(&["--max-connections", "1"]);
    let mut first = send(&server, REQUEST);
    assert!(first_bytes(&mut first).contains("200 OK"));
    let refusal = rest(send(&server, REQUEST));
    assert!(refusal.starts_with("HTTP/1.1 503") && refusal.contains("retry-after"), "{refusal}");
    drop(first);
    eventually(|| first_bytes(&mut send(&server, REQUEST)).contains("200 OK"));
}

#[test]
fn a_request_under_way_is_answered_before_the_server_stops() {
    let terra = empty_warehouse();
    let mut server = terra.serve(&[]);
    let head = "POST /stac/search HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
    let mut stream = send(&server, head);
    assert!(first_bytes(&mut stream).contains("100 Continue"));
    assert!(Command::new("sh").args(["-c", &format!("kill {}", server.child.id())]).status().unwrap().success());
    eventually(|| TcpStream::connect(server.url.trim_start_matches("http://")).is_err());
    stream.write_all(b"{}").unwrap();
    assert!(rest(stream).contains("FeatureCollection"));
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_burst_of_large_maps_is_partly_refused_while_tiles_are_served() {
    let terra = one_photo();
    let server = terra.serve(&["--cache", "0"]);
    let map = "GET /wms?REQUEST=GetMap&LAYERS=photo&CRS=EPSG:32612&BBOX=420000,4509600,420400,4510000\
        &WIDTH=2100&HEIGHT=2100&FORMAT=image/jpeg HTTP/1.1\r\nHost: localhost\r\n\r\n";
    // All are connected first, so that the requests come together.
    let mut burst: Vec<_> = (0..100).map(|_| send(&server, "")).collect();
    for stream in &mut burst {
        stream.write_all(map.as_bytes()).unwrap();
    }
    assert_eq!([server.get(TILE).status, server.get(&format!("{TILE}.png")).status], [200; 2]);
    let (refused, drawn): (Vec<_>, Vec<_>) =
        burst.iter_mut().map(first_bytes).partition(|head| head.starts_with("HTTP/1.1 503"));
    assert!(!refused.is_empty() && refused.iter().all(|head| head.contains("retry-after: 2")));
    assert!(!drawn.is_empty() && drawn.iter().all(|head| head.starts_with("HTTP/1.1 200")));
}
