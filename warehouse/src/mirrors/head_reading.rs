//! Asking each mirror for its head, and what its answer alone says of it.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use super::Mirrors;
use super::calls::{Calls, Patience, no_answer};
use super::mirror::Mirror;
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::storage::StoredHead;
use crate::{CommitId, Digest, MirrorCondition, Result};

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

/// Every mirror's answer, and the witness as it stood meanwhile.
pub struct HeadReadings {
    /// In order of mirror number.
    pub readings: Vec<HeadReading>,
    pub warehouse: Digest,
    pub witness: Option<Arc<Witness>>,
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
}

pub fn votes(readings: &[HeadReading]) -> impl Iterator<Item = &Head> {
    readings.iter().filter_map(HeadReading::vote)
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
