//! A quorum read: reading every mirror's head, and deciding which is the latest and where each mirror stands.
//!
//! Each intact head of this warehouse is a vote, and `lineage` picks the latest. An acknowledged change is on two
//! mirrors, so any two votes include it. With fewer votes but every mirror present, the commit files decide. The witness
//! then tells whether the result is as late as it should be.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::Mirrors;
use super::calls::{Calls, Patience, no_answer};
use super::lineage::Lineage;
use super::mirror::Mirror;
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::storage::StoredHead;
use crate::witness::staleness::{Doubt, Staleness};
use crate::{CommitId, Digest, Error, MirrorCondition, MirrorProblem, Result, Snapshot};

pub enum Standing {
    Voter(Head),
    /// Its head is lost or damaged. It has no vote, and the rest of it is in doubt until it has been scrubbed.
    HeadLost,
    /// As `HeadLost`, and this writer leaves it alone.
    LeftForScrub,
    /// Absent or empty, as an unmounted disk is.
    Blank,
    /// A mirror of another warehouse.
    Foreign,
    /// It holds acknowledged commits that are not in the log.
    Diverged {
        last_commit: u64,
    },
    Unreachable(io::Error),
}

/// What one mirror answered.
pub struct HeadReading {
    pub mirror: Arc<Mirror>,
    pub stored: Option<StoredHead>,
    pub standing: Standing,
}

impl HeadReading {
    fn new(mirror: Arc<Mirror>, answer: io::Result<Option<StoredHead>>) -> Result<Self> {
        let stored = match answer {
            Ok(stored) => stored,
            Err(error) => {
                let is_blank = error.kind() == ErrorKind::NotFound;
                let standing = if is_blank { Standing::Blank } else { Standing::Unreachable(error) };
                return Ok(Self { mirror, stored: None, standing });
            }
        };
        let head = match &stored {
            Some(stored) => Head::decode(&mirror.path, &stored.bytes)?,
            None => None,
        };
        Ok(Self { mirror, stored, standing: head.map_or(Standing::HeadLost, Standing::Voter) })
    }

    pub fn vote(&self) -> Option<&Head> {
        match &self.standing {
            Standing::Voter(head) => Some(head),
            _ => None,
        }
    }

    pub fn holds(&self, commit: CommitId) -> bool {
        self.vote().is_some_and(|head| head.commit == commit)
    }

    pub fn timed_out(&self) -> bool {
        matches!(&self.standing, Standing::Unreachable(cause) if cause.kind() == ErrorKind::TimedOut)
    }

    /// Why a writer must leave this mirror alone.
    pub fn obstacle(&self) -> Option<MirrorCondition> {
        match &self.standing {
            Standing::Voter(_) | Standing::HeadLost => None,
            Standing::LeftForScrub => Some(MirrorCondition::HeadLost),
            Standing::Blank => Some(MirrorCondition::Blank),
            Standing::Foreign => Some(MirrorCondition::Foreign),
            Standing::Diverged { last_commit } => Some(MirrorCondition::Diverged { last_commit: *last_commit }),
            Standing::Unreachable(cause) => Some(MirrorCondition::Unreadable { cause: cause.to_string() }),
        }
    }

    /// Whether the mirror is there and is ours, with or without its head.
    pub fn is_usable(&self) -> bool {
        self.obstacle().is_none()
    }
}

/// What the choice of the latest head rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeadBasis {
    /// A quorum of heads, so it includes every acknowledged change.
    Quorum,
    /// The commit files of all the mirrors, so it does too. Too few heads were readable.
    CommitFiles,
    /// Too few mirrors, so it may lack acknowledged changes.
    Minority,
}

/// Every mirror's answer, and the witness as it stood meanwhile.
pub struct HeadReadings {
    /// In order of mirror number.
    pub readings: Vec<HeadReading>,
    warehouse: Digest,
    witness: Option<Arc<Witness>>,
}

impl HeadReadings {
    /// `manifest_id` is the warehouse's id according to its manifest.
    pub fn take(mirrors: &Mirrors, manifest_id: Option<Digest>, patience: Patience) -> Result<Self> {
        let mut witness = read_witness(mirrors)?;
        let mut readings = read_heads(mirrors, patience)?;
        // A writer that moved both meanwhile would make the heads seem to contradict the witness.
        loop {
            let witness_now = read_witness(mirrors)?;
            if witness_now == witness {
                break;
            }
            witness = witness_now;
            readings = read_heads(mirrors, patience)?;
        }
        let warehouse = warehouse_id(&readings, mirrors.quorum(), manifest_id);
        for reading in &mut readings {
            if reading.vote().is_some_and(|head| head.warehouse != warehouse) {
                reading.standing = Standing::Foreign;
            }
        }
        Ok(Self { readings, warehouse, witness: witness.filter(|witness| witness.warehouse == warehouse) })
    }

    /// Also tells each mirror whether it is current. It fails if no mirror is usable.
    pub fn decide(self, mirrors: &Mirrors) -> Result<QuorumRead> {
        let Self { mut readings, warehouse, witness } = self;
        let lineage = Lineage { mirrors, witness: witness.as_deref() };
        let latest_vote = lineage.latest_vote(&readings);
        if let Some(latest) = &latest_vote {
            lineage.mark_diverged(&mut readings, latest.commit);
        }
        let basis = if votes(&readings).count() >= mirrors.quorum() {
            HeadBasis::Quorum
        } else if readings.iter().all(HeadReading::is_usable) {
            HeadBasis::CommitFiles
        } else {
            HeadBasis::Minority
        };
        let head = match latest_vote {
            Some(latest) if basis == HeadBasis::CommitFiles => lineage.reconstruct(latest)?,
            Some(latest) => {
                lineage.mark_diverged_without_head(&mut readings, latest.commit);
                latest
            }
            None if readings.iter().any(HeadReading::is_usable) => lineage.reconstruct(Head::first(warehouse))?,
            None => return Err(Error::unreadable("the head", &obstacles(&readings))),
        };
        for reading in &readings {
            // A mirror that was only slow to answer stays as it was.
            if !reading.timed_out() {
                reading.mirror.set_current(reading.holds(head.commit));
            }
        }
        let doubt = match &witness {
            Some(witness) if witness.is_latest(head.commit) => None,
            Some(witness) if lineage.is_behind_witness(head.commit) => Some(Doubt::Behind(witness.clone())),
            // A witness that has itself missed changes vouches for nothing.
            _ => (basis == HeadBasis::Minority).then_some(Doubt::Unvouched),
        };
        mirrors.may_be_behind.store(doubt.is_some(), Ordering::Relaxed);
        Ok(QuorumRead { readings, head, basis, witness, doubt })
    }
}

pub struct QuorumRead {
    /// In order of mirror number.
    pub readings: Vec<HeadReading>,
    /// The latest.
    pub head: Head,
    pub basis: HeadBasis,
    pub witness: Option<Arc<Witness>>,
    /// `None` if the head is known to include every acknowledged change.
    pub doubt: Option<Doubt>,
}

impl QuorumRead {
    /// It waits `timeout` longer for the last mirror than the others took.
    pub fn take(mirrors: &Mirrors, manifest_id: Option<Digest>, timeout: Duration) -> Result<Self> {
        HeadReadings::take(mirrors, manifest_id, Patience::AfterOthers(timeout))?.decide(mirrors)
    }

    /// Whether a quorum holds the head as it is, so that no later writer can go on from an earlier commit.
    pub fn is_settled(&self) -> bool {
        let is_head = |vote: &&Head| vote.commit == self.head.commit && vote.rank() == self.head.rank();
        2 * votes(&self.readings).filter(is_head).count() > self.readings.len()
    }

    /// The head's commit, unless a reader already shows a later one whose mirrors have since gone or been set back.
    pub fn commit_to_show(&self, shown: &Snapshot) -> (CommitId, Option<Doubt>) {
        let id = shown.id();
        let is_as_late = id.number >= self.head.commit.number;
        let is_latest = self.witness.as_ref().is_some_and(|witness| witness.is_latest(id));
        match &self.doubt {
            Some(Doubt::Behind(_)) if is_latest => (id, None),
            Some(Doubt::Behind(witness)) if is_as_late && witness.position_of(id).is_some() => (id, self.doubt.clone()),
            Some(Doubt::Unvouched) if is_as_late => (id, shown.doubt().cloned()),
            None if self.basis == HeadBasis::Minority && is_as_late && is_latest => (id, None),
            _ => (self.head.commit, self.doubt.clone()),
        }
    }

    /// What to tell the operator. Mirrors that are behind are stale even while a reader shows what it saw before.
    pub fn staleness_for(&self, shown: &Snapshot) -> Option<Staleness> {
        let (id, doubt) = self.commit_to_show(shown);
        let doubt = doubt.or_else(|| self.doubt.clone().filter(|doubt| matches!(doubt, Doubt::Behind(_))))?;
        Some(doubt.staleness(id, shown.themes()))
    }

    /// The error for a writer, if the witness knows of a later commit.
    pub fn refusal_if_behind(&self) -> Option<Error> {
        let Some(Doubt::Behind(witness)) = &self.doubt else { return None };
        Some(Error::Behind {
            found: self.head.commit.number,
            witnessed: witness.commit.number,
            survivor: self.survivor(),
        })
    }

    /// The number of a mirror that is there and is ours, and if possible has its head.
    pub fn survivor(&self) -> usize {
        let voter = self.readings.iter().find(|reading| reading.holds(self.head.commit));
        let survivor = voter.or_else(|| self.readings.iter().find(|reading| reading.is_usable()));
        survivor.map_or(0, |reading| reading.mirror.number)
    }

    pub fn reading_of(&self, mirror: &Mirror) -> &HeadReading {
        &self.readings[mirror.number - 1]
    }

    pub fn usable_mirrors(&self) -> Vec<Arc<Mirror>> {
        self.readings.iter().filter(|reading| reading.is_usable()).map(|reading| reading.mirror.clone()).collect()
    }

    /// The mirrors that a writer must leave alone.
    pub fn problems(&self) -> Vec<MirrorProblem> {
        obstacles(&self.readings)
    }

    /// Keeps a writer off the mirrors that have lost their heads, unless there is no quorum without them.
    /// Their other files are in doubt too, and only a scrub checks those.
    pub fn leave_lost_heads_for_scrub(&mut self) {
        if self.basis == HeadBasis::CommitFiles {
            return;
        }
        for reading in &mut self.readings {
            if matches!(reading.standing, Standing::HeadLost) {
                reading.standing = Standing::LeftForScrub;
            }
        }
    }
}

pub fn votes(readings: &[HeadReading]) -> impl Iterator<Item = &Head> {
    readings.iter().filter_map(HeadReading::vote)
}

fn obstacles(readings: &[HeadReading]) -> Vec<MirrorProblem> {
    readings.iter().filter_map(|reading| Some(reading.mirror.problem(reading.obstacle()?))).collect()
}

fn read_witness(mirrors: &Mirrors) -> Result<Option<Arc<Witness>>> {
    mirrors.witness_file().map_or(Ok(None), |file| file.read())
}

/// A reading for every mirror, though those that have hung are not asked.
fn read_heads(mirrors: &Mirrors, patience: Patience) -> Result<Vec<HeadReading>> {
    let asked = mirrors.responsive();
    let answers = patience.gather(Calls::on_each(&asked, |store| store.read_head()));
    let mut answers: Vec<_> = asked.iter().zip(answers).collect();
    let mut readings = Vec::new();
    for mirror in mirrors.all() {
        let answer = match answers.iter().position(|(asked, _)| Arc::ptr_eq(asked, &mirror)) {
            Some(index) => answers.swap_remove(index).1,
            None => Err(no_answer()),
        };
        readings.push(HeadReading::new(mirror, answer)?);
    }
    Ok(readings)
}

/// The id that a quorum of heads has, else the manifest's, else that of the first head.
fn warehouse_id(readings: &[HeadReading], quorum: usize, manifest_id: Option<Digest>) -> Digest {
    let ids: Vec<_> = votes(readings).map(|head| head.warehouse).collect();
    let has_quorum = |id: &Digest| ids.iter().filter(|&other| other == id).count() >= quorum;
    ids.iter().copied().find(has_quorum).or(manifest_id).or(ids.first().copied()).unwrap_or_default()
}
