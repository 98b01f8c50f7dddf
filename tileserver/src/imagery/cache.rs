//! Encoded images, kept by what they were made from, so that no load ever needs to invalidate one.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use moka::sync::Cache;
use parking_lot::RwLock;

use super::Image;
use crate::error::{ApiError, Result};
use crate::http::metrics::Counter;

/// What an entry costs beyond its image's bytes.
const ENTRY_BYTES: usize = 400;
/// Telling moka of every hit would cost more than the look-up. One in this many keeps its ranking right.
const HITS_PER_TOUCH: u32 = 16;
const MAX_ADDRESS_BYTES: usize = 400;

pub struct ImageCache {
    images: Option<Cache<u128, Arc<Image>>>,
    public_policy: HeaderValue,
    private_policy: HeaderValue,
    pub hits: Counter,
    pub misses: Counter,
}

impl ImageCache {
    pub fn new(bytes: u64, max_age: Duration) -> Self {
        let weight = |_: &u128, image: &Arc<Image>| u32::try_from(image.body.len() + ENTRY_BYTES).unwrap_or(u32::MAX);
        let policy = |audience| match max_age.as_secs() {
            0 => format!("{audience}, no-cache"),
            seconds => format!("{audience}, max-age={seconds}"),
        };
        // A static value is copied into each reply with no reference count, and there is one cache in a process.
        let policy = |audience| HeaderValue::from_static(policy(audience).leak());
        Self {
            images: (bytes > 0).then(|| Cache::builder().max_capacity(bytes).weigher(weight).build()),
            public_policy: policy("public"),
            private_policy: policy("private"),
            hits: Counter::default(),
            misses: Counter::default(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.images.is_some()
    }

    pub fn bytes(&self) -> u64 {
        self.images.as_ref().map_or(0, Cache::weighted_size)
    }

    /// What other caches may do with an image.
    pub fn policy(&self, is_private: bool) -> HeaderValue {
        if is_private { &self.private_policy } else { &self.public_policy }.clone()
    }

    /// The image kept under `key`, else the one that `make` gives. Requests that miss together share one call.
    pub fn get_or_make(&self, key: u128, make: impl FnOnce() -> Result<Image>) -> Result<Arc<Image>> {
        let Some(images) = &self.images else { return make().map(Arc::new) };
        let entry = images.entry(key).or_try_insert_with(|| Ok(Arc::new(Image { key, ..make()? })));
        let entry = entry.map_err(Arc::<ApiError>::unwrap_or_clone)?;
        if entry.is_fresh() { &self.misses } else { &self.hits }.add();
        Ok(entry.into_value())
    }

    /// Counts a hit on an image that was found by its address.
    pub fn note_hit(&self, image: &Image) {
        self.hits.add();
        if image.hits.fetch_add(1, Relaxed).is_multiple_of(HITS_PER_TOUCH)
            && let Some(images) = &self.images
        {
            images.get(&image.key);
        }
    }
}

/// Which cached image each URL gave within one commit. It keeps no image alive.
pub struct Addresses {
    images: RwLock<HashMap<Box<str>, Weak<Image>>>,
    capacity: usize,
}

impl Addresses {
    pub fn new(cache_bytes: u64) -> Self {
        Self { images: RwLock::default(), capacity: (cache_bytes / 8192) as usize }
    }

    pub fn get(&self, uri: &Uri) -> Option<Arc<Image>> {
        self.images.read().get(uri.path_and_query()?.as_str())?.upgrade()
    }

    pub fn insert(&self, uri: &Uri, image: &Arc<Image>) {
        let Some(address) = uri.path_and_query().map(|address| address.as_str()) else { return };
        if self.capacity == 0 || address.len() > MAX_ADDRESS_BYTES {
            return;
        }
        let mut images = self.images.write();
        if images.len() >= self.capacity {
            // The images stay cached, so starting afresh costs each URL one trip through the router.
            images.clear();
        }
        images.insert(address.into(), Arc::downgrade(image));
    }
}
