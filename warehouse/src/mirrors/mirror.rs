//! One mirror, and what this process has learnt of its health.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::storage::Store;
use crate::{MirrorCondition, MirrorProblem};

/// A mirror counts as hung when a call that was given up on is still running this much later.
pub const HUNG_AFTER: Duration = Duration::from_secs(2);
/// A hung mirror is left alone for at least this long between tries.
const MIN_RETRY_INTERVAL: Duration = Duration::from_secs(10);

pub struct Mirror {
    /// From 1, as people count them.
    pub number: usize,
    pub path: String,
    pub store: Arc<dyn Store>,
    /// Whether it held the latest head when that was last read. Such mirrors are read first, and no others repaired.
    current: AtomicBool,
    repairs: AtomicU64,
    /// Oldest first.
    abandoned: Mutex<Vec<AbandonedCall>>,
}

/// Tells whether a call is still running: the call holds the only strong reference, and drops it as it returns.
pub struct CallWatch(pub Weak<()>);

impl CallWatch {
    pub fn is_running(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// A call that its caller stopped waiting for.
struct AbandonedCall {
    watch: CallWatch,
    since: Instant,
}

impl Mirror {
    pub fn new(number: usize, path: String, store: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self {
            number,
            path,
            store,
            current: AtomicBool::new(false),
            repairs: AtomicU64::new(0),
            abandoned: Mutex::default(),
        })
    }

    /// Compares identity and not number, because a mirror that is being moved has the number of the one it replaces.
    pub fn is_among(self: &Arc<Self>, mirrors: &[Arc<Self>]) -> bool {
        mirrors.iter().any(|mirror| Arc::ptr_eq(self, mirror))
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

    pub fn count_repair(&self) {
        self.repairs.fetch_add(1, Ordering::Relaxed);
    }

    pub fn give_up_on(&self, watch: CallWatch) {
        self.abandoned.lock().push(AbandonedCall { watch, since: Instant::now() });
    }

    /// Whether any call that was given up on is still running.
    pub fn is_slow(&self) -> bool {
        let mut abandoned = self.abandoned.lock();
        abandoned.retain(|call| call.watch.is_running());
        !abandoned.is_empty()
    }

    /// Whether to leave the mirror alone for now. Each call to a hung mirror costs a thread, so the interval between
    /// tries grows to half the time for which it has hung.
    pub fn is_hung(&self) -> bool {
        let mut abandoned = self.abandoned.lock();
        abandoned.retain(|call| call.watch.is_running());
        let Some(oldest) = abandoned.first() else { return false };
        let hung_for = oldest.since.elapsed();
        let since_last_try = abandoned.last().unwrap_or(oldest).since.elapsed();
        hung_for >= HUNG_AFTER && since_last_try < MIN_RETRY_INTERVAL.max(hung_for / 2)
    }

    pub fn problem(&self, condition: MirrorCondition) -> MirrorProblem {
        MirrorProblem::Mirror { number: self.number, path: self.path.clone(), condition }
    }
}
