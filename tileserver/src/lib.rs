//! The HTTP server.
//!
//! A request sees one commit, and reaches it only through its `Visit`, which hides the themes that it may not see.
//! Protocol modules only translate: `imagery` draws, encodes and caches for all of them, off the async workers.

mod api;
mod app;
mod error;
mod health;
mod http;
mod imagery;
mod link;
mod map;
mod matrix_set;
mod ogc;
mod operations;
mod original;
mod params;
mod places;
mod pool;
mod routes;
mod stac;
mod tiles;
mod time;
mod tokens;
mod visit;
mod wms;
mod wmts;
mod xml;
mod xyz;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use terra_warehouse::Warehouse;

pub use api::featured::{Featured, FeaturedError};
pub use http::exposure::PublicUrl;
pub use matrix_set::{MatrixSet, MatrixSetError};
pub use tokens::{Token, TokenError, Tokens};

pub struct Config {
    /// For encoded tiles and decoded pixels together. Zero turns both caches off.
    pub cache_bytes: u64,
    /// How long clients may reuse a tile without asking again.
    pub max_age: Duration,
    pub public_url: Option<PublicUrl>,
    /// Offered beside Web Mercator and the UTM zones.
    pub matrix_sets: Vec<MatrixSet>,
    pub featured: Featured,
    pub max_connections: usize,
    /// How long a client may stay idle, take over a request's head or leave a reply unread.
    pub timeout: Duration,
    pub access_log: bool,
}

/// Answers requests until SIGINT or SIGTERM, then lets the replies under way finish. Calls `on_ready` with the address
/// once requests and signals are being handled.
pub fn serve(
    listener: TcpListener,
    warehouse: Warehouse,
    config: Config,
    on_ready: impl FnOnce(SocketAddr),
) -> io::Result<()> {
    // The usual soft limit of 1,024 files is below what connections and open segments need. Where the system refuses,
    // the accept loop copes.
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
    let address = listener.local_addr()?;
    listener.set_nonblocking(true)?;

    let _upkeep = warehouse.upkeep();
    let front = Arc::new(http::front::Front::new(app::App::new(warehouse, config, address)?));
    tokio::runtime::Builder::new_multi_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let stop = http::listener::stop_signal()?;
        tokio::spawn(front.app.clone().follow());
        places::Places::prepare(&front.app);
        on_ready(address);
        http::listener::serve(listener, front, stop).await;
        Ok(())
    })
}
