//! What a server does for its warehouse while it runs: follow the head, repair, catch up, and scrub slowly.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use jiff::{SignedDuration, Timestamp};

use super::scrub::Pass;
use crate::format::file::FileId;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::mirrors::note::Note;
use crate::{Result, Warehouse};

const POLL: Duration = Duration::from_millis(200);
/// Each look at a bucket is a request that is paid for.
const BUCKET_POLL: Duration = Duration::from_millis(500);
const CLOSE_SEGMENTS_EVERY: Duration = Duration::from_secs(30);
/// A writer at work makes mirrors differ for a moment, so healing waits this long, and twice as long after each try.
const FIRST_HEAL: Duration = Duration::from_secs(1);
const SLOWEST_HEAL: Duration = Duration::from_secs(120);
/// Over all mirrors together.
const SCRUB_BYTES_PER_SECOND: f64 = 24e6;
/// Between reads, so that a large file does not keep requests from the processor.
const SCRUB_PAUSE: Duration = Duration::from_millis(2);
/// What a small file costs a disk, in bytes that it could have read in the time.
const SEEK_BYTES: u64 = 256 << 10;
const SCRUB_REST: SignedDuration = SignedDuration::from_hours(24);
const SAVE_PLACE_EVERY: Duration = Duration::from_secs(5);
/// Lets a server start answering before the scrub reads the catalog.
const SCRUB_DELAY: Duration = Duration::from_secs(1);
const SCRUB_RETRY: Duration = Duration::from_secs(60);

const LOST_TOUCH: &str = "cannot follow the warehouse";

/// The work goes on until this is dropped.
pub struct Upkeep {
    warehouse: Warehouse,
    _stop: Sender<()>,
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.warehouse.0.mirrors.defer_repairs(false);
    }
}

#[derive(Clone)]
struct Worker {
    warehouse: Warehouse,
    stop: Receiver<()>,
}

impl Warehouse {
    /// Keeps [`Self::snapshot`] current and the mirrors sound, on threads of its own.
    pub fn upkeep(&self) -> Upkeep {
        let (sender, stop) = crossbeam_channel::bounded(0);
        self.0.mirrors.defer_repairs(true);
        // A bucket's store checks and repairs its own copies.
        for task in [Worker::follow, Worker::mend, Worker::scrub].into_iter().take(if self.is_local() { 3 } else { 1 })
        {
            let worker = Worker { warehouse: self.clone(), stop: stop.clone() };
            std::thread::spawn(move || task(&worker));
        }
        Upkeep { warehouse: self.clone(), _stop: sender }
    }
}

impl Worker {
    /// Returns false when it is time to stop.
    fn rest(&self, time: Duration) -> bool {
        self.stop.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
    }

    fn follow(&self) {
        let (mut reported, mut closed) = (Vec::new(), Instant::now());
        while self.rest(if self.warehouse.is_local() { POLL } else { BUCKET_POLL }) {
            let faults = match self.warehouse.follow_head() {
                Ok(survey) => {
                    survey.findings.iter().filter_map(|one| Some(one.mirror.fault(one.obstacle()?))).collect()
                }
                // Its text may differ from one try to the next, and one line is enough.
                Err(_) if reported.first().is_some_and(|line: &String| line.starts_with(LOST_TOUCH)) => {
                    reported.clone()
                }
                Err(error) => vec![format!("{LOST_TOUCH}: {error}")],
            };
            if faults != reported {
                faults.iter().for_each(|fault| tracing::warn!("{fault}"));
                reported = faults;
            }
            // Files that were deleted with a mirror, or from the cache, take up space for as long as they are open.
            if closed.elapsed() >= CLOSE_SEGMENTS_EVERY {
                self.warehouse.0.mirrors.close_segments();
                closed = Instant::now();
            }
        }
    }

    fn mend(&self) {
        let mirrors = &self.warehouse.0.mirrors;
        let (mut wait, mut since) = (FIRST_HEAL, Instant::now());
        while self.rest(POLL) {
            while let Some(file) = mirrors.take_suspect() {
                if mirrors.repair(file, None).lost {
                    tracing::error!(file = file.name(), "no mirror has a good copy; run `terra scrub`");
                }
            }
            let lags = || {
                let survey = self.warehouse.survey(HUNG_AFTER);
                survey.is_ok_and(|survey| {
                    survey.findings.iter().any(|one| one.obstacle().is_none() && !one.mirror.is_current())
                })
            };
            if mirrors.all().iter().all(|mirror| mirror.is_current()) || !lags() {
                (wait, since) = (FIRST_HEAL, Instant::now());
            } else if since.elapsed() >= wait {
                if let Err(error) = self.warehouse.heal() {
                    tracing::warn!("cannot catch up the mirrors: {error}");
                }
                (wait, since) = ((wait * 2).min(SLOWEST_HEAL), Instant::now());
            }
        }
    }

    fn scrub(&self) {
        let mut pause = SCRUB_DELAY;
        while self.rest(pause) {
            pause = self.scrub_if_due().unwrap_or_else(|error| {
                tracing::warn!("cannot scrub: {error}");
                SCRUB_RETRY
            });
            *self.warehouse.0.scrub_progress.lock() = None;
        }
    }

    fn notes(&self) -> Vec<Note> {
        let mut current = self.warehouse.0.mirrors.responsive();
        current.retain(|mirror| mirror.is_current());
        Calls::on_each(&current, |store| Ok(Note::read(store))).gather(HUNG_AFTER).into_iter().flatten().collect()
    }

    /// Returns how long to rest.
    fn scrub_if_due(&self) -> Result<Duration> {
        let (mirrors, head) = (&*self.warehouse.0.mirrors, self.warehouse.survey(HUNG_AFTER)?.head);
        let notes = self.notes();
        let is_fresh =
            |note: &Note| note.finished.is_some_and(|time| Timestamp::now().duration_since(time) < SCRUB_REST);
        if head.commit.number == 0 || notes.iter().all(is_fresh) {
            return Ok(SCRUB_RETRY);
        }

        let pass = Pass::new(mirrors, &head, None);
        let cursor = notes.iter().filter_map(|note| FileId::from_name(note.cursor.as_ref()?)).max();
        let done = pass.files.partition_point(|&file| Some(file) <= cursor);
        pass.skip(done);
        let (mut bytes_before, mut saved) = (0, Instant::now());
        for file in &pass.files[done..] {
            let started = Instant::now();
            let progress = pass.check(&[*file], SCRUB_PAUSE);
            *self.warehouse.0.scrub_progress.lock() = Some(progress);
            let cost = progress.bytes - std::mem::replace(&mut bytes_before, progress.bytes) + SEEK_BYTES;
            let go_on = self
                .rest(Duration::from_secs_f64(cost as f64 / SCRUB_BYTES_PER_SECOND).saturating_sub(started.elapsed()));
            if !go_on || saved.elapsed() >= SAVE_PLACE_EVERY {
                for mirror in pass.covered() {
                    let cursor = Some(file.name());
                    Note::update(&mirror, move |note| note.cursor = cursor);
                }
                saved = Instant::now();
                // After gc, the list names files that are rightly gone. The next pass goes on from the same place.
                if !go_on || self.warehouse.survey(HUNG_AFTER)?.head.collections != head.collections {
                    return Ok(SCRUB_DELAY);
                }
            }
        }
        let latest = self.warehouse.survey(HUNG_AFTER)?.head;
        let scrubbed = pass.finish(&latest, latest.collections != head.collections);
        scrubbed.degraded.iter().for_each(|fault| tracing::warn!("{fault}"));
        scrubbed
            .beyond_repair
            .iter()
            .for_each(|loss| tracing::error!(file = loss.file, "beyond repair: {}", loss.what));
        // A mirror that cannot keep its note must not make the scrub run without rest.
        let all_noted = self.notes().iter().all(is_fresh);
        Ok(if all_noted { SCRUB_RETRY } else { SCRUB_REST.unsigned_abs() })
    }
}
