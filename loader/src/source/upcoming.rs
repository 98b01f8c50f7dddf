//! The scenes that the cutter will come to next.
//!
//! A JPEG, a PNG or a TIFF of one strip is decoded by one thread, and the cutter's threads all work on the same scene.
//! Those that would wait for it decode the next scenes instead.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Source;

/// Each with whether a thread has taken it.
#[derive(Default)]
pub struct Upcoming(Mutex<VecDeque<(Weak<Source>, bool)>>);

impl Upcoming {
    /// In the order in which they will first be read.
    pub fn set<'a>(&self, sources: impl Iterator<Item = &'a Arc<Source>>) {
        let unread = sources.inspect(|source| source.was_read.store(false, Relaxed));
        *self.0.lock() = unread.map(|source| (Arc::downgrade(source), false)).collect();
    }

    /// It looks only one scene ahead for each thread, which bounds the room that they take.
    pub(super) fn take(&self) -> Option<Arc<Source>> {
        let unread = |source: &Weak<Source>| source.upgrade().filter(|source| !source.was_read.load(Relaxed));
        let mut queue = self.0.lock();
        while queue.pop_front_if(|(source, _)| unread(source).is_none()).is_some() {}
        let next = queue.iter_mut().filter_map(|(source, is_taken)| Some((unread(source)?, is_taken)));
        next.take(rayon::current_num_threads())
            .find_map(|(source, is_taken)| (!std::mem::replace(is_taken, true)).then_some(source))
    }
}
