//! What a server does for its warehouse while it runs: follow the head, repair, catch up, and scrub slowly.

use std::time::{Duration, Instant};

use super::background_scrub::keep_scrubbing;
use super::chore::Chore;
use super::stop_signal::{StopOnDrop, StopSignal};
use crate::mirrors::mirror::HUNG_AFTER;
use crate::{MirrorProblem, Staleness, Warehouse};

/// How often the head is read, and so how soon a change is served.
const POLL: Duration = Duration::from_millis(200);
/// Each look at a bucket is a request that is paid for.
const BUCKET_POLL: Duration = Duration::from_millis(500);
/// Files that were deleted with a mirror, or from the cache, take up space for as long as they are open.
const CLOSE_SEGMENTS_EVERY: Duration = Duration::from_secs(30);
/// The longest wait between tries at a mirror that lags, or at a witness that cannot be written.
const MAX_CATCH_UP_DELAY: Duration = Duration::from_secs(120);
/// Each try at damage that could not be repaired reads the whole catalog, and every copy of each bad file.
const MAX_RECHECK_DELAY: Duration = Duration::from_secs(1800);
/// How often to read the damage log, which in a bucket is a request that is paid for.
const DAMAGE_POLL: Duration = Duration::from_secs(1);
const BUCKET_DAMAGE_POLL: Duration = Duration::from_secs(30);

/// The work goes on until this is dropped.
pub struct Upkeep {
    warehouse: Warehouse,
    _stop: StopOnDrop,
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.warehouse.mirrors().stop_queueing_repairs();
    }
}

impl Warehouse {
    /// Keeps [`Self::snapshot`] current and the mirrors healthy, on threads of its own.
    pub fn upkeep(&self) -> Upkeep {
        let (stop, stop_on_drop) = StopSignal::new();
        let spawn = |task: fn(&Warehouse, &StopSignal)| {
            let warehouse = self.clone();
            let stop = stop.clone();
            std::thread::spawn(move || task(&warehouse, &stop));
        };
        spawn(keep_following);
        spawn(keep_rechecking);
        // A bucket's store checks and repairs its own copies.
        if self.is_local() {
            self.mirrors().start_queueing_repairs();
            spawn(keep_repairing);
            spawn(keep_scrubbing);
        }
        Upkeep { warehouse: self.clone(), _stop: stop_on_drop }
    }
}

/// What was last logged about following the head, so that a lasting problem is logged once.
#[derive(PartialEq)]
enum Logged {
    Following(Vec<MirrorProblem>, Option<Staleness>),
    /// The error is not kept, because its text may differ from one try to the next.
    CannotFollow,
}

fn keep_following(warehouse: &Warehouse, stop: &StopSignal) {
    let poll = if warehouse.is_local() { POLL } else { BUCKET_POLL };
    let mut logged = Logged::Following(Vec::new(), None);
    let mut renewal = Chore::new(MAX_CATCH_UP_DELAY);
    let mut segments_closed = Instant::now();
    while !stop.comes_within(poll) {
        match warehouse.follow_head() {
            Ok(heads) => {
                let staleness = heads.staleness_for(&warehouse.snapshot());
                let state = Logged::Following(heads.problems(), staleness.clone());
                if logged != state {
                    for problem in heads.problems() {
                        tracing::warn!("{problem}");
                    }
                    if let Some(staleness) = staleness {
                        let withheld: Vec<_> = staleness.withheld.iter().map(|theme| theme.as_str()).collect();
                        tracing::error!(withheld = withheld.join(" "), "{staleness}");
                    }
                }
                if warehouse.needs_new_witness(&heads) {
                    renewal.run_when_due(|| {
                        if let Err(error) = warehouse.renew_witness() {
                            tracing::warn!("cannot write the witness: {error}");
                        }
                    });
                } else {
                    renewal.reset();
                }
                logged = state;
            }
            Err(error) => {
                if logged != Logged::CannotFollow {
                    tracing::warn!("cannot follow the warehouse: {error}");
                }
                logged = Logged::CannotFollow;
            }
        }
        if segments_closed.elapsed() >= CLOSE_SEGMENTS_EVERY {
            warehouse.mirrors().close_segments();
            segments_closed = Instant::now();
        }
    }
}

/// Repairs the files that failed a read, and catches up the mirrors that lag.
fn keep_repairing(warehouse: &Warehouse, stop: &StopSignal) {
    let mirrors = warehouse.mirrors();
    let mut catching_up = Chore::new(MAX_CATCH_UP_DELAY);
    while !stop.comes_within(POLL) {
        while let Some(file) = mirrors.next_queued_repair() {
            if mirrors.repair(file, None).is_lost() {
                tracing::error!(file = file.name(), "no mirror has a good copy; scrub the warehouse");
            }
        }
        if !has_lagging_mirror(warehouse) {
            catching_up.reset();
            continue;
        }
        catching_up.run_when_due(|| {
            if let Err(error) = warehouse.catch_up_mirrors() {
                tracing::warn!("cannot catch up the mirrors: {error}");
            }
        });
    }
}

/// Tries again at the files in the damage log, which a mirror that comes back or a disk with room may put right.
fn keep_rechecking(warehouse: &Warehouse, stop: &StopSignal) {
    let mirrors = warehouse.mirrors();
    let poll = if warehouse.is_local() { DAMAGE_POLL } else { BUCKET_DAMAGE_POLL };
    let mut rechecking = Chore::new(MAX_RECHECK_DELAY);
    let mut current_before = 0;
    while !stop.comes_within(poll) {
        let current = mirrors.current().len();
        let has_regained_mirror = current > current_before;
        current_before = current;
        if has_regained_mirror || mirrors.damage.read().bad_files().is_empty() {
            rechecking.reset();
            continue;
        }
        rechecking.run_when_due(|| {
            if let Ok(heads) = warehouse.read_heads(HUNG_AFTER)
                && heads.doubt.is_none()
            {
                mirrors.recheck_damage(&heads.head);
            }
        });
    }
}

/// Whether some mirror is behind and could be written to.
fn has_lagging_mirror(warehouse: &Warehouse) -> bool {
    if warehouse.mirrors().all().iter().all(|mirror| mirror.is_current()) {
        return false;
    }
    let Ok(heads) = warehouse.read_heads(HUNG_AFTER) else { return false };
    heads.usable_mirrors().iter().any(|mirror| !mirror.is_current())
}
