//! `terra serve`.

mod console;
mod jobs;
mod opening;
mod scans;
mod scene_details;
mod watch;

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use bytesize::ByteSize;
use clap::ArgGroup;
use serde::Serialize;
use terra_grid::TileMatrixSet;
use terra_mosaic::SceneTiles;
use terra_tileserver::{Config, FeaturedPlaces, Listening, PublicUrl};
use terra_warehouse::Warehouse;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::watch::Watcher;
use super::{Context, Outcome, advice, load};

const LOADING: &str = "Loading";
/// The tiles of scenes that are shown by themselves get one part in this many of `--cache`.
const SCENE_CACHE_PARTS: u64 = 8;
const SOURCES: &str = "sources";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the web map and the tile API, loading any paths first
    Serve(Box<Options>),
}

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_args = only_with_sources, group(ArgGroup::new(SOURCES).args(["paths", "watch"]).multiple(true)))]
pub struct Options {
    /// Where to listen. Beyond loopback, anyone who can reach it sees every theme that is not private
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = address)]
    listen: SocketAddr,
    /// Memory for tiles and pixels; 0 turns every cache off
    #[arg(long, default_value = "512MB", value_name = "SIZE")]
    cache: ByteSize,
    /// The address that clients use, where the server is behind a proxy
    #[arg(long, env = "TERRA_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Also offer tiles in this projected system, such as a State Plane zone
    #[arg(long, value_name = "EPSG:N", value_parser = matrix_set)]
    matrix_set: Vec<TileMatrixSet>,
    /// A GeoJSON file of places for the map to offer, each with a name
    #[arg(long, value_name = "FILE")]
    featured: Option<PathBuf>,
    /// How long browsers and proxies may reuse a tile without asking whether it has changed
    #[arg(long, default_value_t = 0, value_name = "SECONDS")]
    max_age: u32,
    /// Connections past this many get a 503
    #[arg(long, default_value_t = 4096, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_connections: u32,
    /// Drop a client that is idle, or has stopped sending or reading, for this long
    #[arg(long, default_value_t = 30, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Log every request
    #[arg(long)]
    access_log: bool,
    #[command(flatten)]
    console: console::Options,
    #[command(flatten)]
    watching: watch::Options,
    #[command(flatten, next_help_heading = LOADING)]
    load: load::Options,
}

#[derive(Serialize)]
struct Serving {
    url: String,
    /// The status page, with a token that lasts until this server stops.
    operator_url: String,
}

impl Serving {
    fn text(&self) -> String {
        format!("Serving on {}\nOperator's link, until this server stops: {}", self.url, self.operator_url)
    }
}

pub fn run(Command::Serve(options): Command, context: &Context) -> Result<Outcome> {
    let watched = options.watching.watch;
    if let Some(folder) = watched.as_ref().filter(|_| options.watching.is_pass) {
        start_log(context.json);
        watch::pass::run(folder, &options.load, context);
        return Ok(Outcome::Done);
    }

    // Whatever can fail at once does so before a load that may take hours.
    if let Some(folder) = &watched {
        watch::open_folder(folder, None)?;
        options.load.resolve(&options.load.machine.loader()?)?;
    }
    let featured = match &options.featured {
        Some(path) => FeaturedPlaces::read(path)?,
        None => FeaturedPlaces::default(),
    };
    let listener = TcpListener::bind(options.listen)
        .with_context(|| format!("cannot listen on {}; pick another address with --listen", options.listen))?;
    let load::Loaded { outcome, scenes } = if options.load.paths.is_empty() {
        load::Loaded { outcome: Outcome::Done, scenes: Vec::new() }
    } else {
        load::load(&options.load, context)?
    };
    // An empty warehouse at a mistyped or unmounted path would report itself ready. So one is made only for a watcher,
    // or for a person who is told so and is given the console to fill it with.
    let may_create = watched.is_some() || options.console.admits_starter(context);
    let warehouse = if may_create { context.open_or_create_warehouse()? } else { Warehouse::open(&context.warehouse)? };

    let loader = options.load.machine.loader()?;
    let datum_grids = loader.datum_grids().clone();
    let scene_tile_bytes = options.cache.as_u64() / SCENE_CACHE_PARTS;

    start_log(context.json);
    let start_watcher = |folder| Watcher::start(folder, options.watching.settle, warehouse.clone());
    let _watcher = watched.map(start_watcher).transpose()?;
    let console = options.console.open(&warehouse, &loader, &options.load.machine, context);
    let config = Config {
        cache_bytes: options.cache.as_u64() - scene_tile_bytes,
        max_age: Duration::from_secs(options.max_age.into()),
        public_url: options.public_url,
        matrix_sets: options.matrix_set.into_iter().map(|set| set.using(&datum_grids)).collect(),
        datum_grids,
        scene_tiles: SceneTiles::new(loader.scene_cutter(), scene_tile_bytes).into(),
        featured,
        opening: opening::opening(&scenes, &warehouse.snapshot())?,
        max_connections: options.max_connections as usize,
        timeout: Duration::from_secs(options.timeout.into()),
        access_log: options.access_log,
        console,
        advice: advice::tileserver::IN_REPLIES,
    };
    terra_tileserver::serve(listener, warehouse, config, |Listening { address, operator_url, console_url }| {
        let serving = Serving { url: format!("http://{address}/"), operator_url };
        // A server has no need of its standard output, so it goes on without one.
        let _ = context
            .report(&serving, || format!("{}\n{}", serving.text(), options.console.announcement(console_url, context)));
    })?;
    Ok(outcome)
}

/// With nothing to load, `serve --private` would look as if it guarded something.
fn only_with_sources(argument: clap::Arg) -> clap::Arg {
    let is_for_loading = argument.get_help_heading() == Some(LOADING) && argument.get_env().is_none();
    if is_for_loading { argument.requires(SOURCES) } else { argument }
}

/// Where a server keeps its files if its warehouse is in a bucket, and so has no folder.
fn state_folder() -> Result<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state"))).context("set XDG_STATE_HOME")?;
    Ok(state.join("terra"))
}

fn start_log(as_json: bool) {
    // Reporting that a line could not be written would panic in whichever thread logged it, as when the disk is full.
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    // The S3 client would log each of its retries for as long as a store is down.
    let wanted = Targets::new().with_default(Level::INFO).with_target("object_store", Level::WARN);
    if as_json {
        log.json().flatten_event(true).finish().with(wanted).init();
    } else {
        log.finish().with(wanted).init();
    }
}

/// Reads `HOST:PORT`, or a port alone for loopback.
fn address(text: &str) -> Result<SocketAddr> {
    if let Ok(port) = text.parse() {
        return Ok(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    }
    text.to_socket_addrs()
        .ok()
        .and_then(|mut addresses| addresses.next())
        .context("expected HOST:PORT, as in 0.0.0.0:8080")
}

fn matrix_set(text: &str) -> Result<TileMatrixSet> {
    Ok(TileMatrixSet::regional(text.parse()?)?)
}
