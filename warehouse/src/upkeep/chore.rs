//! Background work that backs off.

use std::time::{Duration, Instant};

/// A writer at work makes mirrors differ for a moment, so a chore waits this long. The wait doubles after each try.
const FIRST_CHORE_DELAY: Duration = Duration::from_secs(1);

/// Work that is tried less and less often for as long as it stays needed.
pub struct Chore {
    max_delay: Duration,
    delay: Duration,
    waiting_since: Instant,
}

impl Chore {
    pub fn new(max_delay: Duration) -> Self {
        Self { max_delay, delay: FIRST_CHORE_DELAY, waiting_since: Instant::now() }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.max_delay);
    }

    pub fn run_when_due(&mut self, work: impl FnOnce()) {
        if self.waiting_since.elapsed() >= self.delay {
            work();
            self.delay = (self.delay * 2).min(self.max_delay);
            self.waiting_since = Instant::now();
        }
    }
}
