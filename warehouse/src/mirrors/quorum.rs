//! A quorum read: deciding from the mirrors' heads which is the latest, and whether it can be trusted.
//!
//! Each intact head of this warehouse is a vote, and `lineage` picks the latest. An acknowledged change is on two
//! mirrors, so any two votes include it. With fewer votes but every mirror present, the commit files decide. The witness
//! then tells whether the result is as late as it should be.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::Mirrors;
use super::calls::Patience;
use super::head_reading::{HeadReading, HeadReadings, Standing, votes};
use super::lineage::Lineage;
use super::mirror::Mirror;
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::witness::staleness::{Doubt, Staleness};
use crate::{CommitId, Digest, Error, MirrorProblem, Result, Snapshot};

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

impl HeadReadings {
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

fn obstacles(readings: &[HeadReading]) -> Vec<MirrorProblem> {
    readings.iter().filter_map(|reading| Some(reading.mirror.problem(reading.obstacle()?))).collect()
}
