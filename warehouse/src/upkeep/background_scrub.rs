//! A server's scrub: slow enough not to hold up requests, and able to go on from its place after a restart.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::scrub_pass::ScrubPass;
use super::spot_check::SpotCheck;
use super::stop_signal::StopSignal;
use crate::format::file::FileId;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::mirrors::scrub_record::ScrubRecord;
use crate::{Result, Warehouse};

/// Over all mirrors together.
const BYTES_PER_SECOND: f64 = 24e6;
/// What opening a file costs a disk, in bytes that it could have read in the time.
const SEEK_BYTES: u64 = 256 << 10;
/// This keeps a large file from taking the processor away from requests.
const PAUSE_BETWEEN_READS: Duration = Duration::from_millis(2);
const REST_BETWEEN_PASSES: SignedDuration = SignedDuration::from_hours(24);
const SAVE_CURSOR_EVERY: Duration = Duration::from_secs(5);
/// Lets a server start answering before the scrub reads the catalog.
const START_DELAY: Duration = Duration::from_secs(1);
/// How often to look whether a pass is due.
const POLL: Duration = Duration::from_secs(2);
/// After a pass that failed, or could not repair all that it found.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(60);

#[derive(PartialEq)]
enum PassEnd {
    Finished,
    /// The server is stopping, or gc has run and so the list of files is out of date.
    Interrupted,
}

pub fn keep_scrubbing(warehouse: &Warehouse, stop: &StopSignal) {
    let mut rest = START_DELAY;
    let mut repairs_reported = 0;
    while !stop.comes_within(rest) {
        rest = scrub_if_due(warehouse, &mut repairs_reported, stop).unwrap_or_else(|error| {
            tracing::warn!("cannot scrub: {error}");
            REST_AFTER_FAILURE
        });
        *warehouse.scrub_progress().lock() = None;
    }
}

/// Returns how long to rest.
fn scrub_if_due(warehouse: &Warehouse, repairs_reported: &mut u64, stop: &StopSignal) -> Result<Duration> {
    let records = read_records(warehouse);
    if warehouse.snapshot().number() == 0 || !is_due(warehouse, &records) {
        return Ok(POLL);
    }
    let head = warehouse.read_heads(HUNG_AFTER)?.head;
    let pass = ScrubPass::new(warehouse.mirrors(), &head, None, *repairs_reported);
    let cursor = records.iter().filter_map(|record| FileId::from_name(record.cursor.as_ref()?)).max();
    if check_slowly(warehouse, &pass, cursor, stop)? == PassEnd::Interrupted {
        return Ok(START_DELAY);
    }

    let scrubbed = pass.finish(&warehouse.read_heads(HUNG_AFTER)?.head);
    *repairs_reported += scrubbed.progress.repaired;
    for problem in &scrubbed.mirror_problems {
        tracing::warn!("{problem}");
    }
    for loss in &scrubbed.beyond_repair {
        tracing::error!(file = loss.file, "beyond repair: {}", loss.what);
    }
    // A mirror that cannot keep its record always looks due, and must not make the scrub run without rest.
    let all_recorded = read_records(warehouse).iter().all(is_recent);
    if !all_recorded {
        return Ok(REST_BETWEEN_PASSES.unsigned_abs());
    }
    Ok(if scrubbed.mirror_problems.is_empty() { POLL } else { REST_AFTER_FAILURE })
}

/// A pass is due after its day of rest, and at once when damage has turned up, since there is likely to be more.
fn is_due(warehouse: &Warehouse, records: &[ScrubRecord]) -> bool {
    let damage = warehouse.mirrors().damage.read();
    if records.iter().any(|record| !is_recent(record) || record.finished < damage.last_found) {
        return true;
    }
    let snapshot = warehouse.snapshot();
    // The spot check would find what is known already, or what such mirrors never had.
    if snapshot.staleness().is_some() || records.iter().any(|record| record.unrepaired > 0) {
        return false;
    }
    let Ok(heads) = warehouse.read_heads(HUNG_AFTER) else { return false };
    let holders = heads.readings.iter().filter(|reading| reading.holds(snapshot.id()));
    let holders: Vec<_> = holders.map(|reading| reading.mirror.clone()).collect();
    let check = SpotCheck::of(&snapshot);
    let answers = Calls::on_each(&holders, move |store| Ok(check.bad_files(store))).gather(HUNG_AFTER);
    let known = damage.bad_files();
    answers.into_iter().flatten().any(|bad| !bad.is_subset(&known))
}

/// Checks the files after `cursor` one by one, and rests after each for as long as keeps to the rate.
fn check_slowly(warehouse: &Warehouse, pass: &ScrubPass, cursor: Option<FileId>, stop: &StopSignal) -> Result<PassEnd> {
    let done = pass.files.partition_point(|&file| Some(file) <= cursor);
    pass.count_as_checked(done);
    let mut bytes_before = 0;
    let mut cursor_saved = Instant::now();
    for &file in &pass.files[done..] {
        let started = Instant::now();
        let progress = pass.check(&[file], PAUSE_BETWEEN_READS);
        *warehouse.scrub_progress().lock() = Some(progress);
        let cost_bytes = progress.bytes - bytes_before + SEEK_BYTES;
        bytes_before = progress.bytes;

        let time_at_rate = Duration::from_secs_f64(cost_bytes as f64 / BYTES_PER_SECOND);
        if stop.comes_within(time_at_rate.saturating_sub(started.elapsed())) {
            save_cursor(pass, file);
            return Ok(PassEnd::Interrupted);
        }
        if cursor_saved.elapsed() >= SAVE_CURSOR_EVERY {
            save_cursor(pass, file);
            cursor_saved = Instant::now();
            if pass.gc_has_run(&warehouse.read_heads(HUNG_AFTER)?.head) {
                return Ok(PassEnd::Interrupted);
            }
        }
    }
    Ok(PassEnd::Finished)
}

fn save_cursor(pass: &ScrubPass, file: FileId) {
    for mirror in pass.covered() {
        ScrubRecord::update(&mirror, move |record| record.cursor = Some(file.name()));
    }
}

fn read_records(warehouse: &Warehouse) -> Vec<ScrubRecord> {
    let calls = Calls::on_each(&warehouse.mirrors().responsive_and_current(), |store| Ok(ScrubRecord::read(store)));
    calls.gather(HUNG_AFTER).into_iter().flatten().collect()
}

fn is_recent(record: &ScrubRecord) -> bool {
    record.finished.is_some_and(|time| Timestamp::now().duration_since(time) < REST_BETWEEN_PASSES)
}
