//! The limits on requests' bodies.

use std::io::Write;
use std::net::TcpStream;

use super::raw::{first_bytes, send};
use super::*;

const MAX_BODY_BYTES: usize = 2 << 20;
const BUDGET_BYTES: u64 = 64 << 20;

/// Announces a search of `length` bytes, and sends the first `sent` of them.
fn post(server: &Server, length: usize, sent: usize) -> TcpStream {
    let head = format!("POST /stac/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n");
    let body = format!("{{}}{}", " ".repeat(length - "{}".len()));
    let mut stream = send(server, &head);
    stream.write_all(&body.as_bytes()[..sent]).unwrap();
    stream
}

#[test]
fn stalled_bodies_share_one_budget_and_lock_nobody_out() {
    let terra = one_photo();
    let server = terra.serve(&["--timeout", "3600"]);
    let mut first = post(&server, MAX_BODY_BYTES, MAX_BODY_BYTES - 1);
    eventually(|| server.metric("terra_request_body_bytes") >= MAX_BODY_BYTES as u64 - 1);
    let stalled: Vec<_> = (0..50).map(|_| post(&server, MAX_BODY_BYTES, MAX_BODY_BYTES - 1)).collect();
    assert!(first_bytes(&mut first).starts_with("HTTP/1.1 503"));
    assert!(server.metric("terra_request_body_bytes") <= BUDGET_BYTES);

    for length in [2, MAX_BODY_BYTES] {
        assert!(first_bytes(&mut post(&server, length, length)).starts_with("HTTP/1.1 200"), "{length}");
    }
    drop(stalled);
    eventually(|| server.metric("terra_request_body_bytes") == 0);
}

#[test]
fn a_body_past_the_limit_is_refused() {
    let terra = empty_warehouse();
    let server = terra.serve(&[]);
    let reply = first_bytes(&mut post(&server, MAX_BODY_BYTES + 1, MAX_BODY_BYTES + 1));
    assert!(reply.starts_with("HTTP/1.1 400") && reply.contains("at most 2 MB"), "{reply}");
}
