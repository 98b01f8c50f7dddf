//! Reading one tile. Open segments are kept, and a tile in the page cache is read on the caller's own thread.

use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};

use super::mirror::Mirror;
use super::{HEDGE_AFTER, Mirrors, Source};
use crate::format::file::Role;
use crate::format::segment::read_tile;
use crate::format::table::Table;
use crate::storage::Content;
use crate::{Digest, Result, Tile, TileId};

struct OpenSegment {
    mirror: Arc<Mirror>,
    content: Arc<dyn Content>,
    table: Table,
}

pub struct OpenSegments(Mutex<LruCache<Digest, Arc<OpenSegment>>>);

impl OpenSegments {
    /// Takes at most a quarter of the files that the process may open, and leaves the rest to connections.
    pub fn new() -> Self {
        let capacity = getrlimit(Resource::Nofile).current.map_or(u64::MAX, |limit| limit / 4).min(4096);
        Self(Mutex::new(LruCache::new(NonZero::new(capacity as usize).unwrap_or(NonZero::<usize>::MIN))))
    }

    fn get(&self, segment: Digest) -> Option<Arc<OpenSegment>> {
        self.0.lock().get(&segment).cloned()
    }
}

impl Mirrors {
    /// The tile, if it can be had intact without waiting for a disk.
    pub fn tile_if_ready(&self, square_key: &str, id: TileId) -> Option<Tile> {
        let open = self.segments.get(id.segment)?;
        read_tile(&open.table, &|offset, buffer| open.content.read_if_cached(offset, buffer), square_key, id.slot).ok()
    }

    pub fn tile(&self, square_key: &str, id: TileId) -> Result<Tile> {
        if let Some(tile) = self.tile_if_ready(square_key, id) {
            return Ok(tile);
        }
        if let Some(open) = self.segments.get(id.segment).filter(|open| !open.mirror.is_slow()) {
            let (mirror, key) = (open.mirror.clone(), square_key.to_owned());
            let read = mirror.call(HEDGE_AFTER, move |_| {
                read_tile(&open.table, &|offset, buffer| open.content.read_at(offset, buffer), &key, id.slot)
            });
            if let Ok(tile) = read {
                return Ok(tile);
            }
        }
        // Opened afresh, because the file that was open may since have been replaced by a repaired one.
        let (file, key) = (Role::Segment.file(id.segment), square_key.to_owned());
        let (mirror, (content, table, tile)) = self.first_good(file, Source::Nearest, move |content| {
            let read = |offset, buffer: &mut [u8]| content.read_at(offset, buffer);
            let table = Table::open(&read, content.size())?;
            let tile = read_tile(&table, &read, &key, id.slot)?;
            Ok((content, table, tile))
        })?;
        // One that is only in memory is too large to keep.
        if content.path().is_some() {
            let evicted = self.segments.0.lock().push(id.segment, Arc::new(OpenSegment { mirror, content, table }));
            // Closed outside the lock.
            drop(evicted);
        }
        Ok(tile)
    }

    /// Lets the disk take back the space of files that have been deleted.
    pub fn close_segments(&self) {
        let mut open = self.segments.0.lock();
        let empty = LruCache::new(open.cap());
        let closing = std::mem::replace(&mut *open, empty);
        drop(open);
        drop(closing);
    }
}
