//! The decoded pixels and the open files of all the scenes in a load, under one budget.
//!
//! The cutter works in squares, but a striped file decodes a whole width at a time. Pages of such a file that no longer
//! fit in memory go to a temporary file, so that a scene of any size is still decoded once.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use parking_lot::{Condvar, Mutex};
use terra_raster::Rect;

use super::spill::{Slot, Spill};
use super::upcoming::Upcoming;
use crate::Fault;
use crate::format::Decoder;

const BASE_BYTES: usize = 96 << 20;
const BYTES_PER_THREAD: usize = 16 << 20;
const MOST_OPEN_FILES: NonZeroUsize = NonZeroUsize::new(48).unwrap();

/// Pixels as 32-bit words: one each for colour, two for heights.
pub type Page = Arc<Vec<u32>>;

pub struct Pages {
    pub upcoming: Upcoming,
    budget_bytes: usize,
    /// Never held across a read or a write of the temporary file.
    state: Mutex<State>,
    changed: Condvar,
    spill: Arc<Spill>,
    open: Mutex<LruCache<u64, Arc<dyn Decoder>>>,
    sources: AtomicU64,
}

struct State {
    /// Each with whether it is dear: worth writing out when it is evicted.
    in_memory: LruCache<(u64, Rect), (Page, bool)>,
    bytes: usize,
    /// Each source's pages, in memory or not.
    known: HashMap<u64, HashMap<Rect, Backing>>,
    decoding: HashSet<(u64, Rect)>,
}

/// Where a page is, other than among those in memory.
#[derive(Clone, Default)]
enum Backing {
    #[default]
    None,
    BeingWritten(Page),
    Written(Arc<Slot>),
}

pub enum Found<'a> {
    Page(Page),
    /// Another thread is decoding the block.
    Busy,
    /// The caller is to decode the block.
    Claimed(Claim<'a>),
}

pub struct Claim<'a>(&'a Pages, (u64, Rect));

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.state.lock().decoding.remove(&self.1);
        self.0.changed.notify_all();
    }
}

impl Pages {
    pub fn new() -> Arc<Self> {
        Self::with_budget(BASE_BYTES + BYTES_PER_THREAD * rayon::current_num_threads())
    }

    fn with_budget(budget_bytes: usize) -> Arc<Self> {
        let state =
            State { in_memory: LruCache::unbounded(), bytes: 0, known: HashMap::new(), decoding: HashSet::new() };
        Arc::new(Self {
            upcoming: Upcoming::default(),
            budget_bytes,
            state: Mutex::new(state),
            changed: Condvar::new(),
            spill: Arc::default(),
            open: Mutex::new(LruCache::new(MOST_OPEN_FILES)),
            sources: AtomicU64::new(0),
        })
    }

    /// How large the temporary file has grown.
    pub fn spill_bytes(&self) -> u64 {
        self.spill.bytes()
    }

    pub(super) fn new_source(&self) -> u64 {
        self.sources.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn open(&self, source: u64) -> Option<Arc<dyn Decoder>> {
        self.open.lock().get(&source).cloned()
    }

    pub(super) fn keep_open(&self, source: u64, decoder: Arc<dyn Decoder>) {
        self.open.lock().put(source, decoder);
    }

    pub(super) fn is_decoding(&self, source: u64, block: Rect) -> bool {
        self.state.lock().decoding.contains(&(source, block))
    }

    pub(super) fn find(&self, source: u64, block: Rect, rect: Rect, may_wait: bool) -> Result<Found<'_>, Fault> {
        let mut state = self.state.lock();
        let slot = loop {
            if let Some((page, _)) = state.in_memory.get(&(source, rect)) {
                return Ok(Found::Page(Arc::clone(page)));
            }
            match state.backing(source, rect).cloned().unwrap_or_default() {
                Backing::BeingWritten(page) => return Ok(Found::Page(page)),
                Backing::Written(slot) => break slot,
                Backing::None if state.decoding.insert((source, block)) => {
                    return Ok(Found::Claimed(Claim(self, (source, block))));
                }
                Backing::None if may_wait => self.changed.wait(&mut state),
                Backing::None => return Ok(Found::Busy),
            }
        };
        drop(state);
        let page = Arc::new(slot.read()?);
        self.insert(source, rect, Arc::clone(&page), true)?;
        Ok(Found::Page(page))
    }

    pub(super) fn insert(&self, source: u64, rect: Rect, page: Page, is_dear: bool) -> Result<(), Fault> {
        let evicted = self.state.lock().insert((source, rect), page, is_dear, self.budget_bytes);
        // A block may be a whole picture, whose first rows can be cut while the rest is decoded.
        self.changed.notify_all();
        for ((source, rect), page) in evicted {
            let slot = Arc::new(self.spill.write(&page)?);
            if let Some(backing) = self.state.lock().backing(source, rect) {
                *backing = Backing::Written(slot);
            }
        }
        Ok(())
    }

    /// Those of `rects` that are held, in memory or not.
    pub(super) fn held(&self, source: u64, rects: impl Iterator<Item = Rect>) -> Vec<Rect> {
        let mut state = self.state.lock();
        rects.filter(|rect| state.backing(source, *rect).is_some()).collect()
    }

    pub(super) fn release(&self, source: u64, rects: &[Rect]) {
        let mut state = self.state.lock();
        rects.iter().for_each(|rect| state.remove(source, *rect));
    }

    pub(super) fn forget(&self, source: u64) {
        self.open.lock().pop(&source);
        let mut state = self.state.lock();
        state.known.remove(&source).unwrap_or_default().into_keys().for_each(|rect| state.remove(source, rect));
    }
}

impl State {
    fn backing(&mut self, source: u64, rect: Rect) -> Option<&mut Backing> {
        self.known.get_mut(&source)?.get_mut(&rect)
    }

    fn remove(&mut self, source: u64, rect: Rect) {
        self.bytes -= self.in_memory.pop(&(source, rect)).map_or(0, |(page, _)| size_of_val(&page[..]));
        self.known.get_mut(&source).map(|pages| pages.remove(&rect));
    }

    /// Returns the evicted pages that the caller is to write out.
    fn insert(&mut self, key: (u64, Rect), page: Page, is_dear: bool, budget_bytes: usize) -> Vec<((u64, Rect), Page)> {
        self.bytes += size_of_val(&page[..]);
        self.bytes -= self.in_memory.put(key, (page, is_dear)).map_or(0, |(old, _)| size_of_val(&old[..]));
        self.known.entry(key.0).or_default().entry(key.1).or_default();
        let mut evicted = Vec::new();
        while self.bytes > budget_bytes
            && let Some(((source, rect), (page, is_dear))) = self.in_memory.pop_lru()
        {
            self.bytes -= size_of_val(&page[..]);
            if !is_dear {
                self.remove(source, rect);
            } else if let Some(backing @ Backing::None) = self.backing(source, rect) {
                *backing = Backing::BeingWritten(Arc::clone(&page));
                evicted.push(((source, rect), page));
            }
        }
        evicted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_get_back_each_page_as_it_was_while_others_spill_and_release() {
        let pages = Pages::with_budget(4000);
        let page_at = |rect: Rect| Arc::new(vec![rect.x as u32; 100 + rect.x as usize]);
        std::thread::scope(|scope| {
            for seed in 0..4 {
                let (pages, mut random) = (&pages, fastrand::Rng::with_seed(seed));
                scope.spawn(move || {
                    for _ in 0..5000 {
                        let rect = Rect::new(random.i64(0..60), 0, 1, 1);
                        match pages.find(0, rect, rect, true).unwrap() {
                            Found::Page(page) => assert_eq!(page, page_at(rect)),
                            _claim => pages.insert(0, rect, page_at(rect), true).unwrap(),
                        }
                        if random.u8(..4) == 0 {
                            pages.release(0, &[rect]);
                        }
                    }
                });
            }
        });
        // Sixty pages, and a few on their way, of a kilobyte each: the room of released ones is used again.
        assert!((10_000..100_000).contains(&pages.spill_bytes()), "{}", pages.spill_bytes());
    }
}
