//! The cutouts that clients are reading a range at a time, kept by what they were made from.

use std::sync::Arc;
use std::time::Duration;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::reply::Result;
use crate::reply::download::Download;

/// Ten of the largest photos, as they usually compress.
const MAX_BYTES: u64 = 512 << 20;
/// A reader that pauses for longer has its cutout drawn again, to the same bytes.
const MAX_IDLE: Duration = Duration::from_secs(120);
/// What an entry costs beyond its file's bytes.
const ENTRY_BYTES: usize = 400;

pub struct CutoutCache(Cache<u128, Arc<Download>>);

impl CutoutCache {
    pub fn new() -> Self {
        let weight =
            |_: &u128, file: &Arc<Download>| u32::try_from(file.file_bytes() + ENTRY_BYTES).unwrap_or(u32::MAX);
        // The default policy would turn a new cutout away, for one that was read often and is finished with.
        let cache = Cache::builder().eviction_policy(EvictionPolicy::lru());
        Self(cache.max_capacity(MAX_BYTES).weigher(weight).time_to_idle(MAX_IDLE).build())
    }

    pub fn get(&self, key: u128) -> Option<Arc<Download>> {
        self.0.get(&key)
    }

    /// The file kept under `key`, else the one that `make` gives. Requests that miss together wait for one call.
    pub fn get_or_make(&self, key: u128, make: impl FnOnce() -> Result<Download>) -> Result<Arc<Download>> {
        self.0.try_get_with(key, || make().map(Arc::new)).map_err(Arc::unwrap_or_clone)
    }

    /// Frees what has been idle for too long, or is past the limit. Nothing else does while no cutout is asked for.
    pub fn evict(&self) {
        self.0.run_pending_tasks();
    }
}
