//! Reading one tile. Open segments are kept, and a tile in the page cache is read on the caller's own thread.

use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};

use super::Mirrors;
use super::mirror::Mirror;
use super::read::{Caching, HEDGE_AFTER};
use crate::format::file::FileRole;
use crate::format::segment::read_tile;
use crate::format::table::TableReader;
use crate::storage::Content;
use crate::{Digest, Result, Tile, TileId};

/// About a million tiles' worth.
const MAX_OPEN_SEGMENTS: u64 = 4096;
/// Segments take at most one in this many of the files that the process may open, and leave the rest to connections.
const OPEN_FILES_PER_SEGMENT: u64 = 4;

struct OpenSegment {
    mirror: Arc<Mirror>,
    content: Arc<dyn Content>,
    table: TableReader,
}

pub struct OpenSegments(Mutex<LruCache<Digest, Arc<OpenSegment>>>);

impl OpenSegments {
    pub fn new() -> Self {
        let open_file_limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let capacity = (open_file_limit / OPEN_FILES_PER_SEGMENT).min(MAX_OPEN_SEGMENTS);
        Self(Mutex::new(LruCache::new(NonZero::new(capacity as usize).unwrap_or(NonZero::<usize>::MIN))))
    }

    fn get(&self, segment: Digest) -> Option<Arc<OpenSegment>> {
        self.0.lock().get(&segment).cloned()
    }

    fn insert(&self, segment: Digest, open: OpenSegment) {
        let evicted = self.0.lock().push(segment, Arc::new(open));
        // Its file is closed here, outside the lock.
        drop(evicted);
    }

    fn clear(&self) {
        let mut open = self.0.lock();
        let empty = LruCache::new(open.cap());
        let evicted = std::mem::replace(&mut *open, empty);
        // Their files are closed outside the lock.
        drop(open);
        drop(evicted);
    }
}

impl Mirrors {
    /// The tile, if it can be had intact without waiting for a disk.
    pub fn tile_if_ready(&self, square_key: &str, id: TileId) -> Option<Tile> {
        let open = self.segments.get(id.segment)?;
        let read = |offset, buffer: &mut [u8]| open.content.read_if_cached(offset, buffer);
        read_tile(&open.table, &read, square_key, id.slot).ok()
    }

    /// Tries the cheapest way first: the page cache, then the copy that is open, then each mirror.
    pub fn tile(&self, square_key: &str, id: TileId) -> Result<Tile> {
        if let Some(tile) = self.tile_if_ready(square_key, id) {
            return Ok(tile);
        }
        if let Some(tile) = self.tile_from_open_segment(square_key, id) {
            return Ok(tile);
        }
        self.tile_from_any_mirror(square_key, id)
    }

    fn tile_from_open_segment(&self, square_key: &str, id: TileId) -> Option<Tile> {
        let open = self.segments.get(id.segment)?;
        let mirror = open.mirror.clone();
        if mirror.is_slow() {
            return None;
        }
        let square_key = square_key.to_owned();
        let tile = mirror.call(HEDGE_AFTER, move |_| {
            let read = |offset, buffer: &mut [u8]| open.content.read_at(offset, buffer);
            read_tile(&open.table, &read, &square_key, id.slot)
        });
        tile.ok()
    }

    /// Opens the segment afresh, because a file that was open may since have been replaced by a repaired one.
    fn tile_from_any_mirror(&self, square_key: &str, id: TileId) -> Result<Tile> {
        let square_key = square_key.to_owned();
        let open_and_read = move |content: Arc<dyn Content>| {
            let read = |offset, buffer: &mut [u8]| content.read_at(offset, buffer);
            let table = TableReader::open(&read, content.size())?;
            let tile = read_tile(&table, &read, &square_key, id.slot)?;
            Ok((content, table, tile))
        };
        let (mirror, opened) = self.first_good(FileRole::Segment.file(id.segment), Caching::Use, open_and_read)?;
        let (content, table, tile) = opened;
        // A segment that is only in memory is too large to keep.
        if content.path().is_some() {
            self.segments.insert(id.segment, OpenSegment { mirror, content, table });
        }
        Ok(tile)
    }

    /// Lets the disk take back the space of files that have been deleted.
    pub fn close_segments(&self) {
        self.segments.clear();
    }
}
