//! What all requests share.

use std::any::Any;
use std::io;
use std::net::SocketAddr;
use std::num::NonZero;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use moka::sync::Cache;
use parking_lot::RwLock;
use terra_mosaic::Renderer;
use terra_warehouse::{Snapshot, Warehouse};
use tokio::sync::Semaphore;

use crate::Config;
use crate::health::Health;
use crate::http::exposure::Exposure;
use crate::http::metrics::Metrics;
use crate::imagery::cache::{Addresses, ImageCache};
use crate::places::Places;
use crate::pool::Pool;
use crate::tokens::Tokens;

/// Large replies that clients have yet to read may hold this many mebibytes between them.
const UNSENT_MIB: usize = 512;
const MEMO_ENTRIES: u64 = 256;

pub struct App {
    pub config: Config,
    pub exposure: Exposure,
    pub renderer: Renderer,
    pub images: ImageCache,
    pub places: Places,
    pub pool: Pool,
    pub metrics: Metrics,
    /// A permit for each connection that may still be opened.
    pub connections: Arc<Semaphore>,
    /// A permit for each mebibyte of large replies that may still wait to be sent.
    pub unsent: Arc<Semaphore>,
    pub warehouse: Warehouse,
    pub health: Health,
    edition: RwLock<Arc<Edition>>,
}

/// One commit, with what has been worked out from it. The next commit drops it all, so nothing is ever invalidated.
pub struct Edition {
    pub snapshot: Arc<Snapshot>,
    pub addresses: Addresses,
    pub tokens: OnceLock<Tokens>,
    pub memo: Cache<String, Arc<dyn Any + Send + Sync>>,
}

impl App {
    pub fn new(warehouse: Warehouse, config: Config, address: SocketAddr) -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let pixel_bytes = config.cache_bytes / 4;
        Ok(Self {
            exposure: Exposure::new(address, config.public_url.clone()),
            renderer: Renderer::new(pixel_bytes),
            images: ImageCache::new(config.cache_bytes - pixel_bytes, config.max_age),
            places: Places::default(),
            pool: Pool::start(cores, !warehouse.is_local())?,
            metrics: Metrics::default(),
            connections: Arc::new(Semaphore::new(config.max_connections)),
            unsent: Arc::new(Semaphore::new(UNSENT_MIB)),
            edition: RwLock::new(Edition::new(warehouse.snapshot(), &config)),
            warehouse,
            health: Health::default(),
            config,
        })
    }

    /// Moves on to each new commit even if no request comes, because `gc` spares whatever an old one needs.
    pub async fn follow(self: Arc<Self>) {
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            self.edition();
        }
    }

    /// The newest commit that the warehouse has seen.
    pub fn edition(&self) -> Arc<Edition> {
        let edition = self.edition.read().clone();
        if Arc::ptr_eq(&edition.snapshot, &self.warehouse.snapshot()) {
            return edition;
        }
        let mut edition = self.edition.write();
        let newest = self.warehouse.snapshot();
        if !Arc::ptr_eq(&edition.snapshot, &newest) {
            *edition = Edition::new(newest, &self.config);
        }
        edition.clone()
    }
}

impl Edition {
    fn new(snapshot: Arc<Snapshot>, config: &Config) -> Arc<Self> {
        let addresses = Addresses::new(config.cache_bytes);
        Arc::new(Self { snapshot, addresses, tokens: OnceLock::new(), memo: Cache::new(MEMO_ENTRIES) })
    }
}
