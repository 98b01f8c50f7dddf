//! One mirror, and what this process has learnt of its health.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::calls::{Calls, no_answer};
use crate::storage::Store;

/// A mirror counts as hung when a call that was given up on is still running this much later.
pub const HUNG_AFTER: Duration = Duration::from_secs(2);
const FIRST_RETRY: Duration = Duration::from_secs(10);

pub struct Mirror {
    /// From 1, as people count them.
    pub number: usize,
    pub path: String,
    pub store: Arc<dyn Store>,
    /// Whether it last held the head. Only such mirrors are repaired, and they are read first.
    current: AtomicBool,
    repairs: AtomicU64,
    /// The calls that were given up on, and when, oldest first.
    late: Mutex<Vec<(Weak<()>, Instant)>>,
}

impl Mirror {
    pub fn new(number: usize, path: String, store: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self {
            number,
            path,
            store,
            current: AtomicBool::new(false),
            repairs: AtomicU64::new(0),
            late: Mutex::default(),
        })
    }

    pub fn is_current(&self) -> bool {
        self.current.load(Ordering::Relaxed)
    }

    pub fn set_current(&self, current: bool) {
        self.current.store(current, Ordering::Relaxed);
    }

    /// How many of its files this process has rewritten.
    pub fn repairs(&self) -> u64 {
        self.repairs.load(Ordering::Relaxed)
    }

    pub fn note_repair(&self) {
        self.repairs.fetch_add(1, Ordering::Relaxed);
    }

    pub fn give_up_on(&self, call: Weak<()>) {
        self.late.lock().push((call, Instant::now()));
    }

    /// How long ago the oldest and the newest of the calls that are still running were given up on.
    fn lateness(&self) -> Option<(Duration, Duration)> {
        let mut late = self.late.lock();
        late.retain(|(call, _)| call.strong_count() > 0);
        Some((late.first()?.1.elapsed(), late.last()?.1.elapsed()))
    }

    pub fn is_slow(&self) -> bool {
        self.lateness().is_some()
    }

    /// Each call to a hung mirror costs a thread, so it is tried again at ever longer intervals.
    pub fn is_hung(&self) -> bool {
        self.lateness().is_some_and(|(oldest, newest)| oldest >= HUNG_AFTER && newest < FIRST_RETRY.max(oldest / 2))
    }

    pub fn call<T: Send + 'static>(
        self: &Arc<Self>,
        timeout: Duration,
        call: impl FnOnce(&dyn Store) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let mut calls = Calls::new();
        calls.start(self, call);
        calls.next(timeout).map_or_else(|| Err(no_answer()), |(_, result)| result)
    }

    /// A line for people about something wrong with this mirror.
    pub fn fault(&self, cause: impl std::fmt::Display) -> String {
        format!("mirror {} ({}): {cause}", self.number, self.path)
    }
}
