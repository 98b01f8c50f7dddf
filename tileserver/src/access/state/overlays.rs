//! Keeps overlays' files open. Each is known by its content, so it outlives the commits that do not replace it.

use std::sync::Arc;
use std::thread;

use moka::sync::Cache;
use terra_overlay::{Overlay, Record};
use terra_warehouse::{Digest, Snapshot, StoredOverlay};

use crate::reply::{ApiError, Result};

/// Each holds a file descriptor.
const MAX_OPEN_OVERLAYS: u64 = 200;

pub struct OpenOverlays(Cache<Digest, Arc<Overlay>>);

impl OpenOverlays {
    pub fn new() -> Self {
        Self(Cache::new(MAX_OPEN_OVERLAYS))
    }

    /// Asks an overlay's file. If that has been damaged since it was opened, another mirror's is asked. Blocks.
    pub fn ask<T>(
        &self,
        snapshot: &Snapshot,
        stored: &StoredOverlay,
        ask: impl Fn(&Overlay) -> Result<T, terra_overlay::Error>,
    ) -> Result<T> {
        if let Ok(overlay) = self.open(snapshot, stored)
            && let Ok(answer) = ask(&overlay)
        {
            return Ok(answer);
        }
        self.0.invalidate(&stored.id);
        snapshot.distrust_attachment(stored.id);
        ask(&*self.open(snapshot, stored)?).map_err(ApiError::storage)
    }

    /// Opens those that are searched, so that the first search does not wait. Blocks.
    pub fn open_searched(&self, snapshot: &Snapshot) {
        for stored in snapshot.overlays() {
            if Record::read(snapshot, &stored).is_ok_and(|record| !record.settings.search.is_empty()) {
                // A failure is logged, and the first search tries again.
                let _ = self.open(snapshot, &stored);
            }
        }
    }

    /// Lets go of those that have been replaced or removed.
    pub fn keep_only_those_of(&self, snapshot: &Snapshot) {
        let current = snapshot.overlays();
        for (id, _) in &self.0 {
            if current.iter().all(|stored| stored.id != *id) {
                self.0.invalidate(&*id);
            }
        }
        self.0.run_pending_tasks();
    }

    fn open(&self, snapshot: &Snapshot, stored: &StoredOverlay) -> Result<Arc<Overlay>> {
        let open = || {
            let file = snapshot.overlay_file(&stored.name)?.ok_or(ApiError::NoOverlay)?;
            let overlay = Arc::new(Overlay::open(&file.path).map_err(ApiError::storage)?);
            let to_warm = overlay.clone();
            thread::spawn(move || to_warm.warm().map_err(ApiError::storage));
            Ok(overlay)
        };
        self.0.try_get_with(stored.id, open).map_err(Arc::unwrap_or_clone)
    }
}
