//! The health of each mirror, found without writing anything.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::mirrors::quorum::{HeadBasis, HeadReading, QuorumRead, Standing};
use crate::mirrors::scrub_record::ScrubRecord;
use crate::storage::DiskSpace;
use crate::{CommitId, MirrorCondition, Result, ScrubProgress, ThemeSummary, Warehouse};

/// With less room than this, a mirror cannot be sure of taking one more segment.
const MIN_FREE_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub commit: CommitId,
    /// Whether enough mirrors are up to take a change.
    pub writable: bool,
    pub mirrors: Vec<MirrorStatus>,
    pub themes: Vec<ThemeSummary>,
    /// The background pass that this process has under way.
    pub scrub: Option<ScrubProgress>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MirrorStatus {
    pub number: usize,
    pub path: String,
    pub state: MirrorState,
    /// What is wrong, and the remedy.
    pub detail: Option<MirrorCondition>,
    /// How many commits it is behind.
    pub lag: Option<u64>,
    pub last_scrub: Option<Timestamp>,
    pub free_bytes: Option<u64>,
    /// The numbers of the mirrors that would go down with this one's file system.
    pub shares_disk_with: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MirrorState {
    Ok,
    Lagging,
    Missing,
    Full,
    ReadOnly,
    Damaged,
    Hung,
    Unreadable,
    Foreign,
    Diverged,
}

impl fmt::Display for MirrorState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Lagging => "lagging",
            Self::Missing => "missing",
            Self::Full => "full",
            Self::ReadOnly => "read-only",
            Self::Damaged => "damaged",
            Self::Hung => "hung",
            Self::Unreadable => "unreadable",
            Self::Foreign => "foreign",
            Self::Diverged => "diverged",
        })
    }
}

impl Serialize for MirrorState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What a mirror tells apart from its head. It is all unknown for one that cannot be used or does not answer.
#[derive(Clone, Default)]
struct MirrorFacts {
    disk: Option<DiskSpace>,
    scrub: ScrubRecord,
}

impl Warehouse {
    pub fn status(&self) -> Result<Status> {
        let heads = self.read_heads(HUNG_AFTER)?;
        let snapshot = self.snapshot();
        let latest = match heads.basis {
            HeadBasis::Quorum | HeadBasis::CommitFiles => heads.head.commit,
            // A lone survivor may be behind what this process has already seen.
            HeadBasis::Minority => heads.head.commit.max(snapshot.id()),
        };
        let facts = read_facts(&heads);
        let mirrors: Vec<_> = heads.readings.iter().map(|reading| mirror_status(reading, latest, &facts)).collect();
        let can_take_changes = |mirror: &&MirrorStatus| {
            matches!(mirror.state, MirrorState::Ok | MirrorState::Lagging | MirrorState::Damaged)
        };
        let writable_mirrors = mirrors.iter().filter(can_take_changes).count();
        Ok(Status {
            commit: latest,
            writable: heads.basis != HeadBasis::Minority && writable_mirrors >= self.mirrors().quorum(),
            mirrors,
            themes: snapshot.themes().to_vec(),
            scrub: *self.scrub_progress().lock(),
        })
    }
}

/// In order of mirror number.
fn read_facts(heads: &QuorumRead) -> Vec<MirrorFacts> {
    let usable = heads.usable_mirrors();
    let calls =
        Calls::on_each(&usable, |store| Ok(MirrorFacts { disk: store.space()?, scrub: ScrubRecord::read(store) }));
    let mut facts = vec![MirrorFacts::default(); heads.readings.len()];
    for (mirror, answer) in usable.iter().zip(calls.gather(HUNG_AFTER)) {
        facts[mirror.number - 1] = answer.unwrap_or_default();
    }
    facts
}

fn mirror_status(reading: &HeadReading, latest: CommitId, all_facts: &[MirrorFacts]) -> MirrorStatus {
    let number = reading.mirror.number;
    let facts = &all_facts[number - 1];
    let mut shares_disk_with = Vec::new();
    for (other_number, other) in (1..).zip(all_facts) {
        if let Some(disk) = facts.disk
            && other_number != number
            && other.disk.is_some_and(|other_disk| other_disk.device == disk.device)
        {
            shares_disk_with.push(other_number);
        }
    }
    let condition = worst_condition(reading, latest, facts);
    MirrorStatus {
        number,
        path: reading.mirror.path.clone(),
        state: if reading.timed_out() {
            MirrorState::Hung
        } else {
            condition.as_ref().map_or(MirrorState::Ok, state_of)
        },
        detail: condition,
        lag: reading.vote().map(|head| latest.number.saturating_sub(head.commit.number)),
        last_scrub: facts.scrub.finished,
        free_bytes: facts.disk.map(|disk| disk.free_bytes),
        shares_disk_with,
    }
}

/// The first thing to put right, if anything is wrong.
fn worst_condition(reading: &HeadReading, latest: CommitId, facts: &MirrorFacts) -> Option<MirrorCondition> {
    if let Some(obstacle) = reading.obstacle() {
        Some(obstacle)
    } else if facts.disk.is_some_and(|disk| !disk.writable) {
        Some(MirrorCondition::ReadOnly)
    } else if facts.disk.is_some_and(|disk| disk.free_bytes < MIN_FREE_BYTES) {
        Some(MirrorCondition::Full)
    } else if matches!(reading.standing, Standing::HeadLost) {
        Some(MirrorCondition::HeadLost)
    } else if !reading.holds(latest) {
        Some(MirrorCondition::Lagging)
    } else if facts.scrub.unrepaired > 0 {
        Some(MirrorCondition::Unrepaired { files: facts.scrub.unrepaired })
    } else {
        None
    }
}

fn state_of(condition: &MirrorCondition) -> MirrorState {
    use MirrorCondition as Condition;
    match condition {
        Condition::Blank => MirrorState::Missing,
        Condition::Foreign => MirrorState::Foreign,
        Condition::Diverged { .. } => MirrorState::Diverged,
        Condition::Unreadable { .. } => MirrorState::Unreadable,
        Condition::ReadOnly | Condition::Unwritable { .. } => MirrorState::ReadOnly,
        Condition::Full => MirrorState::Full,
        Condition::Lagging | Condition::CatchUpFailed { .. } | Condition::DroppedOut => MirrorState::Lagging,
        Condition::HeadLost | Condition::Unrepaired { .. } | Condition::RepairFailed { .. } => MirrorState::Damaged,
        Condition::Repaired => MirrorState::Ok,
    }
}
