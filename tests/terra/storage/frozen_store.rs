//! A server's monitoring while its object store takes requests and answers none.

use std::sync::mpsc;

use super::proxy::{Proxy, Treatment};
use super::seaweed::SHARED;
use crate::harness::{Server, Terra};

#[test]
fn monitors_are_told_of_a_frozen_store_while_it_is_frozen() {
    SHARED.warehouse("frozen");
    let proxy = Proxy::start();
    let terra = Terra::new();
    let mut command = terra.command(&["--warehouse", "s3://terra/frozen", "serve", "--listen", "127.0.0.1:0"]);
    let server = Server::start(command.envs(SHARED.environment(proxy.port)));

    let (thaw, frozen) = mpsc::channel::<()>();
    proxy.set(move |_| {
        let _ = frozen.recv();
        Treatment::Pass
    });
    assert_eq!(server.get("/ready").status, 503);
    let status = server.status();
    assert!(status["state"] == "degraded" && status["ready"] == false, "{status}");
    assert!(status.to_string().contains("not answering"), "{status}");
    assert_eq!(server.metric("terra_warehouse_up"), 0);

    drop(thaw);
    assert!((0..60).any(|_| server.get("/ready").status == 200), "it never became ready again");
}
