//! Encoded pictures, kept by what they were made from, so that no load ever needs to invalidate one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use moka::sync::Cache;
use prometheus_client::metrics::counter::Counter;

use crate::reply::picture::PictureReply;
use crate::reply::{ApiError, Result};

/// What an entry costs beyond its picture's bytes.
const ENTRY_BYTES: usize = 400;
/// Telling moka of every hit would cost more than the look-up. One in this many keeps its ranking right.
const HITS_PER_TOUCH: u32 = 16;

pub struct PictureCache {
    pictures: Cache<u128, Arc<CachedPicture>>,
    pub hits: Counter,
    pub misses: Counter,
}

pub struct CachedPicture {
    pub picture: PictureReply,
    key: u128,
    hits_by_url: AtomicU32,
}

impl PictureCache {
    pub fn new(max_bytes: u64) -> Self {
        let weight = |_: &u128, cached: &Arc<CachedPicture>| {
            u32::try_from(cached.picture.body_bytes() + ENTRY_BYTES).unwrap_or(u32::MAX)
        };
        let pictures = Cache::builder().max_capacity(max_bytes).weigher(weight).build();
        Self { pictures, hits: Counter::default(), misses: Counter::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.pictures.weighted_size()
    }

    /// The picture kept under `key`, else the one that `make` gives. Requests that miss together wait for one call.
    pub fn get_or_make(&self, key: u128, make: impl FnOnce() -> Result<PictureReply>) -> Result<Arc<CachedPicture>> {
        let make_entry = || Ok(Arc::new(CachedPicture { picture: make()?, key, hits_by_url: AtomicU32::new(0) }));
        let entry =
            self.pictures.entry(key).or_try_insert_with(make_entry).map_err(Arc::<ApiError>::unwrap_or_clone)?;
        let counter = if entry.is_fresh() { &self.misses } else { &self.hits };
        counter.inc();
        Ok(entry.into_value())
    }

    /// Counts a hit on a picture that was found by its URL.
    pub fn count_hit(&self, cached: &CachedPicture) {
        self.hits.inc();
        if cached.hits_by_url.fetch_add(1, Ordering::Relaxed).is_multiple_of(HITS_PER_TOUCH) {
            self.pictures.get(&cached.key);
        }
    }
}
