//! Starting a session: bringing the mirrors to agree on one head.
//!
//! "Two of three, highest number wins" would lose acknowledged changes: a head that reached one mirror before a crash
//! could later outrank, or tie with, one that was acknowledged. So unless every mirror already agrees, a writer does as
//! in Paxos. It records a new epoch as promised on a quorum, adopts the highest head that it can see, copies that
//! head's files to the mirrors that lag, and writes the head back under the new epoch.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::locks::Locked;
use super::witnessing::Start;
use super::{Participant, Session};
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::FILE_TIMEOUT;
use crate::mirrors::head_reading::{HeadReading, Standing};
use crate::mirrors::quorum::{HeadBasis, QuorumRead};
use crate::mirrors::scrub_record::ScrubRecord;
use crate::storage::{Guard, TOP_FOLDER};
use crate::witness::staleness::Doubt;
use crate::{Error, MirrorCondition, Result};

impl Session {
    /// Agrees on the head with a quorum, and catches up the mirrors that lag.
    /// It is refused if the witness knows of a later commit.
    pub fn open(mirrors: Arc<Mirrors>, locked: Locked) -> Result<Self> {
        // A lone mirror is refused below, with what is wrong with the others.
        if let Some(refusal) = locked.heads.refusal_if_behind()
            && locked.heads.basis != HeadBasis::Minority
        {
            return Err(refusal);
        }
        let quorum = mirrors.quorum();
        let mut session = Self::open_with_quorum(mirrors, locked, quorum, Start::Latest)?;
        // Upkeep needs no witness, and a change finds out when it is proposed.
        let _ = session.witness_head();
        Ok(session)
    }

    /// As [`Self::open`], for a writer that brings the commits which the mirrors lack.
    pub fn open_to_restore(mirrors: Arc<Mirrors>, locked: Locked) -> Result<Self> {
        let quorum = mirrors.quorum();
        Self::open_with_quorum(mirrors, locked, quorum, Start::Behind)
    }

    /// Goes on from the head that was read, with whatever mirrors are left, in a new generation.
    pub fn open_without_quorum(mirrors: Arc<Mirrors>, mut locked: Locked) -> Result<Self> {
        locked.heads.head.start_generation();
        let start = if matches!(locked.heads.doubt, Some(Doubt::Behind(_))) { Start::Behind } else { Start::Latest };
        let mut session = Self::open_with_quorum(mirrors, locked, 0, start)?;
        // From here on one mirror must take each step, or a commit could be witnessed that no mirror holds.
        session.quorum = 1;
        Ok(session)
    }

    fn open_with_quorum(mirrors: Arc<Mirrors>, locked: Locked, quorum: usize, start: Start) -> Result<Self> {
        let Locked { locks, heads } = locked;
        let participants = heads.readings.iter().zip(locks).map(|(reading, lock)| Participant::new(reading, lock));
        let mut session = Self {
            mirrors,
            head: heads.head.clone(),
            quorum,
            witness: heads.witness.clone(),
            start,
            participants: Mutex::new(participants.collect()),
            queue: Mutex::default(),
            warnings: Mutex::default(),
        };
        if session.is_unanimous(&heads) {
            // Guards against a power cut that takes back a head which a killed writer left unsynced, and we rely on.
            session.call_all(FILE_TIMEOUT, |store| store.sync(TOP_FOLDER))?;
        } else {
            session.start_epoch(&heads)?;
        }
        Ok(session)
    }

    /// Whether every mirror is healthy and holds the same head, with no later epoch promised.
    fn is_unanimous(&self, heads: &QuorumRead) -> bool {
        let encoded = self.head.encode();
        let agrees = |reading: &HeadReading| reading.stored.as_ref().is_some_and(|stored| stored.bytes == encoded);
        self.problems().is_empty() && self.head.promised == self.head.epoch && heads.readings.iter().all(agrees)
    }

    fn start_epoch(&mut self, heads: &QuorumRead) -> Result<()> {
        let votes = heads.readings.iter().filter_map(HeadReading::vote);
        let epoch = votes.map(|head| head.promised).max().unwrap_or(0) + 1;
        // A head worked out from the commit files starts a generation, whose epochs nobody has used.
        if heads.basis != HeadBasis::CommitFiles {
            self.promise(epoch, heads)?;
        }
        self.catch_up_lagging(heads)?;
        self.swap(Head { epoch, promised: epoch, ..self.head.clone() })?;
        for reading in &heads.readings {
            let got_its_head_back = reading.vote().is_none() && reading.mirror.is_current();
            if got_its_head_back {
                reading.mirror.count_repair();
                self.mirrors.damage.update(|record| record.count_repair(reading.mirror.number));
                // Whatever ruined its head may have ruined more, so a server scrubs it without delay.
                ScrubRecord::update(&reading.mirror, |record| *record = ScrubRecord::default());
            }
        }
        Ok(())
    }

    /// Records `epoch` in the head of each mirror that has one, and changes nothing else in it.
    fn promise(&self, epoch: u64, heads: &QuorumRead) -> Result<()> {
        self.require_voters(heads)?;
        self.swap_each(|mirror| {
            let own_head = heads.reading_of(mirror).vote()?;
            Some(Head { promised: epoch, ..own_head.clone() })
        });
        self.require_voters(heads)
    }

    /// Fails unless a quorum of the healthy mirrors have a vote.
    fn require_voters(&self, heads: &QuorumRead) -> Result<()> {
        let voters = self.healthy().iter().filter(|mirror| heads.reading_of(mirror).vote().is_some()).count();
        if voters >= self.quorum {
            return Ok(());
        }
        let mut problems = self.problems();
        for reading in &heads.readings {
            if matches!(reading.standing, Standing::HeadLost) {
                problems.push(reading.mirror.problem(MirrorCondition::HeadLost));
            }
        }
        Err(Error::NoQuorum { problems })
    }

    fn catch_up_lagging(&self, heads: &QuorumRead) -> Result<()> {
        let (mut holders, mut lagging): (Vec<_>, Vec<_>) =
            self.mirrors.all().into_iter().partition(|mirror| heads.reading_of(mirror).holds(self.head.commit));
        if heads.basis == HeadBasis::CommitFiles || holders.is_empty() {
            // No head says which mirrors are complete, so each gets whatever any of them has.
            holders = heads.usable_mirrors();
            lagging = heads.usable_mirrors();
        }
        self.catch_up(&holders, &lagging, &BTreeSet::new())?;
        Ok(())
    }
}

impl Participant {
    fn new(reading: &HeadReading, lock: std::io::Result<Guard>) -> Self {
        let lock_failure = lock.as_ref().err().map(|cause| MirrorCondition::Unwritable { cause: cause.to_string() });
        Self {
            mirror: reading.mirror.clone(),
            stored_head: reading.stored.clone(),
            failure: reading.obstacle().or(lock_failure),
            locks: lock.into_iter().collect(),
        }
    }
}
