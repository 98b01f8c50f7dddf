//! The decoded pixels and the open files of all the scenes in a load, under one budget.
//!
//! The cutter works in squares, but a striped file decodes a whole width at a time. Pages of such a file that no longer
//! fit in memory go to a temporary file, so that a scene of any size is still decoded once.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::num::NonZeroUsize;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use parking_lot::{Condvar, Mutex};
use terra_raster::Rect;

use crate::Fault;
use crate::format::Decoder;
use crate::input::scratch_file;

const BASE_BYTES: usize = 96 << 20;
const BYTES_PER_THREAD: usize = 16 << 20;
const MOST_OPEN_FILES: NonZeroUsize = NonZeroUsize::new(48).unwrap();

/// Pixels as 32-bit words: one each for colour, two for heights.
pub type Page = Arc<Vec<u32>>;

pub struct Pages {
    budget_bytes: usize,
    state: Mutex<State>,
    changed: Condvar,
    open: Mutex<LruCache<u64, Arc<dyn Decoder>>>,
    sources: AtomicU64,
}

struct State {
    /// Each with whether it is dear: worth writing out when it is evicted.
    in_memory: LruCache<(u64, Rect), (Page, bool)>,
    bytes: usize,
    /// Each source's pages, in memory or not, with the offset and length of those that were written out.
    known: HashMap<u64, HashMap<Rect, Option<(u64, usize)>>>,
    decoding: HashSet<(u64, Rect)>,
    spill: Option<File>,
    spill_bytes: u64,
    /// Offsets in the temporary file that can be used again, by their length.
    free: HashMap<usize, Vec<u64>>,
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

    pub fn with_budget(budget_bytes: usize) -> Arc<Self> {
        let state = State {
            in_memory: LruCache::unbounded(),
            bytes: 0,
            known: HashMap::new(),
            decoding: HashSet::new(),
            spill: None,
            spill_bytes: 0,
            free: HashMap::new(),
        };
        let open = Mutex::new(LruCache::new(MOST_OPEN_FILES));
        Arc::new(Self {
            budget_bytes,
            state: Mutex::new(state),
            changed: Condvar::new(),
            open,
            sources: AtomicU64::new(0),
        })
    }

    /// How large the temporary file has grown.
    pub fn spill_bytes(&self) -> u64 {
        self.state.lock().spill_bytes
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
        loop {
            if let Some((page, _)) = state.in_memory.get(&(source, rect)) {
                return Ok(Found::Page(Arc::clone(page)));
            }
            if let (Some(&Some((offset, words))), Some(spill)) =
                (state.known.get(&source).and_then(|pages| pages.get(&rect)), &state.spill)
            {
                let mut page = vec![0; words];
                spill.read_exact_at(bytemuck::cast_slice_mut(&mut page), offset).map_err(scratch)?;
                let page = Arc::new(page);
                state.insert((source, rect), Arc::clone(&page), true, self.budget_bytes)?;
                return Ok(Found::Page(page));
            }
            if state.decoding.insert((source, block)) {
                return Ok(Found::Claimed(Claim(self, (source, block))));
            }
            if !may_wait {
                return Ok(Found::Busy);
            }
            self.changed.wait(&mut state);
        }
    }

    pub(super) fn insert(&self, source: u64, rect: Rect, page: Page, is_dear: bool) -> Result<(), Fault> {
        self.state.lock().insert((source, rect), page, is_dear, self.budget_bytes)?;
        // A block may be a whole picture, whose first rows can be cut while the rest is decoded.
        self.changed.notify_all();
        Ok(())
    }

    pub(super) fn forget(&self, source: u64) {
        self.open.lock().pop(&source);
        let mut state = self.state.lock();
        for (rect, place) in state.known.remove(&source).unwrap_or_default() {
            state.bytes -= state.in_memory.pop(&(source, rect)).map_or(0, |(page, _)| size_of_val(&page[..]));
            if let Some((offset, words)) = place {
                state.free.entry(words.next_power_of_two()).or_default().push(offset);
            }
        }
    }
}

impl State {
    fn insert(&mut self, key: (u64, Rect), page: Page, is_dear: bool, budget_bytes: usize) -> Result<(), Fault> {
        self.bytes += size_of_val(&page[..]);
        self.bytes -= self.in_memory.put(key, (page, is_dear)).map_or(0, |(old, _)| size_of_val(&old[..]));
        self.known.entry(key.0).or_default().entry(key.1).or_default();
        while self.bytes > budget_bytes
            && let Some(((source, rect), (page, is_dear))) = self.in_memory.pop_lru()
        {
            self.bytes -= size_of_val(&page[..]);
            let pages = self.known.entry(source).or_default();
            if !is_dear {
                pages.remove(&rect);
            } else if let Some(place @ None) = pages.get_mut(&rect) {
                let room = page.len().next_power_of_two();
                let offset = self.free.get_mut(&room).and_then(Vec::pop).unwrap_or_else(|| {
                    self.spill_bytes += 4 * room as u64;
                    self.spill_bytes - 4 * room as u64
                });
                let spill = if let Some(spill) = &self.spill { spill } else { self.spill.insert(scratch_file()?) };
                spill.write_all_at(bytemuck::cast_slice(&page), offset).map_err(scratch)?;
                *place = Some((offset, page.len()));
            }
        }
        Ok(())
    }
}

fn scratch(cause: std::io::Error) -> Fault {
    Fault::Scratch(cause.to_string())
}
