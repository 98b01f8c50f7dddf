//! Learns where a scene has data from the blocks that are decoded anyway, to inspect it and to cut it.
//!
//! A scan remembers which blocks it has seen, so that only the others have to be decoded to finish it. What it finds
//! depends on the scene's pixels alone: not on their order, nor on who decoded them.

use std::sync::atomic::{AtomicBool, Ordering};

use fixedbitset::FixedBitSet;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use terra_raster::Rect;
use terra_reader::Layout;

use super::height_check::HeightCheck;
use super::page::Page;
use crate::scene::CellGrid;

const FASTEST_ZSTD_LEVEL: i32 = 1;

/// For a scene that is being added. Any number of readers and threads can add to it.
#[derive(Default)]
pub struct DataScan {
    pub(super) picture: PictureScan,
    pub(super) mask: PictureScan,
    /// Every block of relief that is scanned must pass this.
    pub(super) height_check: Option<HeightCheck>,
}

/// A scan as far as it has got, for another run of the same version of Terra to go on with. It is compressed, because a
/// checkpoint holds one for every scene that has been cut.
#[derive(Serialize, Deserialize)]
pub struct SavedScan(Vec<u8>);

impl DataScan {
    pub fn new(height_check: Option<HeightCheck>) -> Self {
        Self { height_check, ..Self::default() }
    }

    /// Says that what it has seen so far is not worth saving, because every run inspects the scene again.
    pub fn end_inspection(&self) {
        self.picture.has_news.store(false, Ordering::Relaxed);
        self.mask.has_news.store(false, Ordering::Relaxed);
    }

    /// `None` if there is nothing to keep, as for an opaque scene.
    pub fn save(&self) -> Option<SavedScan> {
        let scans = [&self.picture, &self.mask];
        if !scans.iter().any(|scan| scan.has_news.load(Ordering::Relaxed)) {
            return None;
        }
        let bytes = postcard::to_stdvec(&scans.map(|scan| scan.state.lock().clone())).ok()?;
        zstd::bulk::compress(&bytes, FASTEST_ZSTD_LEVEL).ok().map(SavedScan)
    }

    /// Takes in what was seen of the same file, with the same recipe. If that cannot be read, its blocks are
    /// decoded again.
    pub fn merge(&self, SavedScan(compressed): &SavedScan) {
        let Ok(bytes) = zstd::decode_all(&compressed[..]) else { return };
        let Ok([picture, mask]) = postcard::from_bytes::<[State; 2]>(&bytes) else { return };
        self.picture.merge(picture);
        self.mask.merge(mask);
    }
}

/// The scan of a scene's own picture, or of its mask.
#[derive(Default)]
pub(super) struct PictureScan {
    state: Mutex<State>,
    /// It has seen a block since the scene was inspected.
    has_news: AtomicBool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum State {
    /// Its header has not been read.
    #[default]
    Unopened,
    /// None of its pixels can be transparent, so none is looked at.
    Opaque,
    Scanning(Box<Progress>),
}

#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    cells: CellGrid,
    block_width: u32,
    block_height: u32,
    blocks_across: u32,
    /// Row by row.
    seen_blocks: FixedBitSet,
}

impl PictureScan {
    pub fn is_unopened(&self) -> bool {
        matches!(*self.state.lock(), State::Unopened)
    }

    /// Call this whenever the picture is opened. Only the first call counts.
    pub fn begin(&self, layout: &Layout, may_be_transparent: bool) {
        let mut state = self.state.lock();
        if matches!(*state, State::Unopened) {
            *state = if may_be_transparent { State::Scanning(Box::new(Progress::new(layout))) } else { State::Opaque };
        }
    }

    /// Whether the pages of this block have yet to be added.
    pub fn lacks(&self, block: Rect) -> bool {
        match &*self.state.lock() {
            State::Scanning(progress) => !progress.seen_blocks.contains(progress.block_number(block)),
            State::Unopened | State::Opaque => false,
        }
    }

    pub fn add_page(&self, rect: Rect, page: &Page) {
        if let State::Scanning(progress) = &mut *self.state.lock() {
            match page {
                Page::Colours(pixels) => progress.cells.add_pixels(rect, pixels),
                Page::Numbers(pixels) => progress.cells.add_pixels(rect, pixels),
            }
        }
    }

    /// Says that all of a block's pages have been added.
    pub fn finish_block(&self, block: Rect) {
        if let State::Scanning(progress) = &mut *self.state.lock() {
            let number = progress.block_number(block);
            progress.seen_blocks.grow_and_insert(number);
            self.has_news.store(true, Ordering::Relaxed);
        }
    }

    /// The blocks that are still needed to settle every cell that meets `window`.
    pub fn unseen_blocks(&self, picture: Rect, window: Rect) -> Vec<Rect> {
        let State::Scanning(progress) = &*self.state.lock() else { return Vec::new() };
        let Progress { block_width, block_height, .. } = **progress;
        let Some(needed) = progress.cells.whole_cells_round(window).intersection(picture) else { return Vec::new() };
        let blocks = needed.cells(block_width, block_height).filter_map(|(column, row)| {
            let left = column * i64::from(block_width);
            let top = row * i64::from(block_height);
            Rect::new(left, top, block_width, block_height).intersection(picture)
        });
        blocks.filter(|block| !progress.seen_blocks.contains(progress.block_number(*block))).collect()
    }

    pub fn cells(&self, picture: Rect) -> CellGrid {
        match &*self.state.lock() {
            State::Scanning(progress) => progress.cells.clone(),
            State::Unopened | State::Opaque => CellGrid::opaque(picture),
        }
    }

    fn merge(&self, other: State) {
        match (&mut *self.state.lock(), other) {
            (ours @ State::Unopened, theirs) => *ours = theirs,
            (State::Scanning(ours), State::Scanning(theirs)) => {
                ours.cells.add_data_of(&theirs.cells);
                ours.seen_blocks.union_with(&theirs.seen_blocks);
            }
            (State::Opaque | State::Scanning(_), _) => {}
        }
        self.has_news.store(true, Ordering::Relaxed);
    }
}

impl Progress {
    fn new(layout: &Layout) -> Self {
        let (block_width, block_height) = layout.block;
        Self {
            cells: CellGrid::transparent(layout.rect()),
            block_width,
            block_height,
            blocks_across: layout.width.div_ceil(block_width),
            seen_blocks: FixedBitSet::new(),
        }
    }

    fn block_number(&self, block: Rect) -> usize {
        let column = block.x as usize / self.block_width as usize;
        let row = block.y as usize / self.block_height as usize;
        row * self.blocks_across as usize + column
    }
}
