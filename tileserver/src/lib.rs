//! The HTTP server. `routes.rs` lists every route, and says how to add one.
//!
//! Each module uses only those below it:
//!
//! | Module | Holds |
//! |---|---|
//! | `http` | Connections, and the one function that every request passes through |
//! | `routes` | The list of routes, and the OpenAPI document |
//! | `protocols` | Handlers for what GIS clients speak: tiles, XYZ, WMS, WMTS, OGC API, STAC and TerraServer |
//! | `admin` | Handlers for the console, which all need a token |
//! | `api` | Handlers for Terra's own JSON, monitoring and the web map's files |
//! | `access` | The warehouse and every cache, behind the only types through which a handler can reach them |
//! | `intake` | The console's uploads and jobs, and who may see each |
//! | `runtime` | Worker threads, limits and counters |
//! | `request`, `reply` | Reading parameters; writing errors, images, GeoJSON and XML |
//! | `config`, `tokens` | What the operator sets up |

#![forbid(unsafe_code)]

#[expect(clippy::disallowed_types, reason = "it stands between the handlers and the warehouse")]
mod access;
#[forbid(clippy::disallowed_types)]
mod admin;
#[forbid(clippy::disallowed_types)]
mod api;
mod config;
mod http;
#[expect(clippy::disallowed_types, reason = "it decides what each job may touch")]
mod intake;
#[forbid(clippy::disallowed_types)]
mod protocols;
mod reply;
mod request;
mod routes;
mod runtime;
#[expect(clippy::disallowed_types, reason = "tokens are stored in the warehouse")]
mod tokens;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

pub use config::{
    Advice, Config, ConsoleConfig, FeaturedError, FeaturedPlaces, NoConsole, Opening, PublicUrl, SceneDescriber,
    SceneDetails, scans,
};
pub use intake::deliveries::{FilePath, UploadLimits};
pub use intake::{Intake, jobs};
pub use tokens::{Grant, Minted, Revocation, Role, Token, TokenError, Tokens};

/// Where a server can be reached, once it is handling requests and signals.
pub struct Listening {
    pub address: SocketAddr,
    /// The status page, with a token that shows its details and the metrics until this server stops.
    pub operator_url: String,
    /// The console's address, or why there is none. It holds a token if [`ConsoleConfig::admits_starter`].
    pub console_url: Result<String, NoConsole>,
}

/// Answers requests until SIGINT or SIGTERM, then lets the replies under way finish.
///
/// ```
/// use std::io::{Read, Write};
/// use std::net::{TcpListener, TcpStream};
/// use std::time::Duration;
///
/// use terra_loader::Loader;
/// use terra_mosaic::SceneTiles;
/// use terra_tileserver::{Advice, Config, FeaturedPlaces, NoConsole, serve};
/// use terra_warehouse::Warehouse;
///
/// let folder = tempfile::tempdir()?;
/// let warehouse = Warehouse::open_or_create(&folder.path().into())?;
/// let listener = TcpListener::bind("127.0.0.1:0")?;
/// let address = listener.local_addr()?;
/// let config = Config {
///     cache_bytes: 64 << 20,
///     max_age: Duration::ZERO,
///     public_url: None,
///     matrix_sets: Vec::new(),
///     datum_grids: Default::default(),
///     scene_tiles: SceneTiles::new(Loader::new(&Default::default())?.scene_cutter(), 8 << 20).into(),
///     featured: FeaturedPlaces::default(),
///     opening: None,
///     max_connections: 100,
///     timeout: Duration::from_secs(30),
///     access_log: false,
///     console: Err(NoConsole::TurnedOff),
///     advice: Advice::default(),
/// };
/// std::thread::spawn(move || serve(listener, warehouse, config, |_| {}));
///
/// let mut client = TcpStream::connect(address)?;
/// client.write_all(b"GET /api/themes HTTP/1.0\r\n\r\n")?;
/// let mut reply = String::new();
/// client.read_to_string(&mut reply)?;
/// assert!(reply.ends_with(r#""themes":[]}"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[expect(clippy::disallowed_types, reason = "it hands the warehouse to `access`")]
pub fn serve(
    listener: TcpListener,
    warehouse: terra_warehouse::Warehouse,
    config: Config,
    on_ready: impl FnOnce(Listening),
) -> io::Result<()> {
    http::raise_open_file_limit();
    let address = listener.local_addr()?;
    listener.set_nonblocking(true)?;

    let _upkeep = warehouse.upkeep();
    let intake = config.console.as_ref().ok().map(|console| Arc::clone(&console.intake));
    let gate = access::Gate::new(warehouse, config, address)?;
    let executor = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let served = executor.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let signal = http::stop_signal()?;
        intake.iter().for_each(Intake::resume);
        let stop = async {
            signal.await;
            // An upload would hold up the end for as long as its client went on sending.
            intake.iter().for_each(Intake::stop);
        };
        gate.start_background_work();
        let listening = Listening { address, operator_url: gate.operator_url(), console_url: gate.console_url() };
        let dispatcher = http::Dispatcher::new(gate, routes::router());
        on_ready(listening);
        http::serve(listener, dispatcher, stop).await;
        Ok(())
    });
    // Dropping it would wait for any thread that a frozen disk is holding.
    executor.shutdown_background();
    served
}
