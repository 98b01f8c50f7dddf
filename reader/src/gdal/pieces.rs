//! The pieces that have been converted, within a budget of disk. Those that were read longest ago make room.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use parking_lot::Mutex;
use tempfile::TempDir;
use terra_raster::Rect;

use super::picture::TILE_PIXELS;
use crate::{Image, Result, Scratch, Source, open_image};

/// The budget is this, or a share of the free disk if that is less.
const MAX_KEPT_BYTES: u64 = 32 << 30;
const FREE_DISK_PER_KEPT_BYTE: u64 = 4;
/// Each takes a file descriptor.
const MAX_OPEN_PIECES: NonZeroUsize = NonZeroUsize::new(64).unwrap();

/// How one picture is divided.
pub struct PieceGrid {
    /// Tells it from all other pictures'.
    id: u64,
    whole: Rect,
    piece_size: (u32, u32),
    pixel_bytes: u64,
}

impl PieceGrid {
    /// The piece that holds a pixel.
    pub fn piece_at(&self, x: u32, y: u32) -> Rect {
        let (width, height) = self.piece_size;
        let left = x - x % width;
        let top = y - y % height;
        Rect::new(left.into(), top.into(), width.min(self.whole.width - left), height.min(self.whole.height - top))
    }

    /// What its pixels take, in whole tiles.
    pub fn bytes_of(&self, piece: Rect) -> u64 {
        let padded = |pixels: u32| u64::from(pixels.next_multiple_of(TILE_PIXELS));
        padded(piece.width) * padded(piece.height) * self.pixel_bytes
    }
}

/// A piece as a GeoTIFF. Dropping it removes the file.
pub struct PieceFile(pub TempDir);

impl PieceFile {
    pub fn path(&self) -> PathBuf {
        self.0.path().join("piece.tif")
    }
}

/// A grid's id, and a piece of it.
type PieceKey = (u64, Rect);
/// Its lock is held while the piece is converted, so that threads which want the same one wait.
type Slot = Arc<Mutex<Option<PieceFile>>>;

struct Kept {
    /// With their bytes.
    slots: LruCache<PieceKey, (Slot, u64)>,
    open: LruCache<PieceKey, Arc<Image>>,
    bytes: u64,
    budget_bytes: u64,
}

pub struct Pieces {
    kept: Mutex<Kept>,
    grid_count: AtomicU64,
}

impl Pieces {
    pub fn new() -> Self {
        let open = LruCache::new(MAX_OPEN_PIECES);
        let kept = Kept { slots: LruCache::unbounded(), open, bytes: 0, budget_bytes: MAX_KEPT_BYTES };
        Self { kept: Mutex::new(kept), grid_count: AtomicU64::new(0) }
    }

    pub fn fit_budget_to(&self, free_bytes: Option<u64>) {
        let share = free_bytes.map_or(MAX_KEPT_BYTES, |bytes| bytes / FREE_DISK_PER_KEPT_BYTE);
        self.kept.lock().budget_bytes = share.min(MAX_KEPT_BYTES);
    }

    pub fn new_grid(&self, whole: Rect, piece_size: (u32, u32), pixel_bytes: u64) -> PieceGrid {
        PieceGrid { id: self.grid_count.fetch_add(1, Ordering::Relaxed), whole, piece_size, pixel_bytes }
    }

    /// Opens a piece, and first calls `convert` unless it is kept.
    pub fn get(
        &self,
        grid: &PieceGrid,
        piece: Rect,
        scratch: &Scratch,
        convert: impl FnOnce() -> Result<PieceFile>,
    ) -> Result<Arc<Image>> {
        let key = (grid.id, piece);
        let slot = self.kept.lock().slot(key, grid.bytes_of(piece));
        let mut converted = slot.lock();
        if let Some(image) = self.kept.lock().open.get(&key) {
            return Ok(Arc::clone(image));
        }
        let file = match &mut *converted {
            Some(file) => file,
            unconverted => unconverted.insert(convert()?),
        };
        let image = Arc::new(open_image(Source::File(file.path()).open(scratch)?)?);
        self.kept.lock().open.put(key, Arc::clone(&image));
        Ok(image)
    }
}

impl Kept {
    /// Makes room for a new one.
    fn slot(&mut self, key: PieceKey, bytes: u64) -> Slot {
        if let Some((slot, _)) = self.slots.get(&key) {
            return Arc::clone(slot);
        }
        self.bytes += bytes;
        while self.bytes > self.budget_bytes
            && let Some((oldest, (_, freed))) = self.slots.pop_lru()
        {
            self.open.pop(&oldest);
            self.bytes -= freed;
        }
        let slot = Slot::default();
        self.slots.put(key, (Arc::clone(&slot), bytes));
        slot
    }
}
