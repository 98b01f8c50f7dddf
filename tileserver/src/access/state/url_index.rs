//! Which cached picture each URL gave within one commit. Anyone who asks for the URL gets it, so it must be public.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use axum::http::Uri;
use parking_lot::RwLock;

use super::picture_cache::CachedPicture;

/// About the size of a small tile, so the index has room for as many URLs as the cache has for tiles.
const CACHE_BYTES_PER_URL: u64 = 8192;
/// Longer than any tile's URL, and than a usual GetMap.
const MAX_URL_BYTES: usize = 400;

pub struct UrlIndex {
    /// Weak, so that the index keeps no picture in memory once the cache has let it go.
    pictures: RwLock<HashMap<Box<str>, Weak<CachedPicture>>>,
    capacity: usize,
}

impl UrlIndex {
    pub fn new(cache_bytes: u64) -> Self {
        Self { pictures: RwLock::default(), capacity: (cache_bytes / CACHE_BYTES_PER_URL) as usize }
    }

    pub fn get(&self, uri: &Uri) -> Option<Arc<CachedPicture>> {
        let url = uri.path_and_query()?.as_str();
        self.pictures.read().get(url)?.upgrade()
    }

    pub fn insert(&self, uri: &Uri, picture: &Arc<CachedPicture>) {
        let Some(url) = uri.path_and_query() else { return };
        if self.capacity == 0 || url.as_str().len() > MAX_URL_BYTES {
            return;
        }
        let mut pictures = self.pictures.write();
        if pictures.len() >= self.capacity {
            // The pictures stay cached, so starting afresh costs each URL one trip through its handler.
            pictures.clear();
        }
        pictures.insert(url.as_str().into(), Arc::downgrade(picture));
    }
}
