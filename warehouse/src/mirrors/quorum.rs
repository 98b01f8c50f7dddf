//! A quorum read: reading every mirror's head, and deciding which is the latest and where each mirror stands.
//!
//! Each intact head of this warehouse is a vote, and the one of highest rank wins. An acknowledged change is on two
//! mirrors, so any two votes include it. With fewer votes but every mirror present, the commit files decide.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use super::Mirrors;
use super::calls::{Calls, FILE_TIMEOUT, no_answer};
use super::mirror::Mirror;
use crate::format::commit::Commit;
use crate::format::file::{FileId, FileRole};
use crate::format::from_json;
use crate::format::head::Head;
use crate::storage::{StoredHead, if_found};
use crate::{CommitId, Digest, Error, MirrorCondition, MirrorProblem, Result};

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
    /// It was given up for lost, and has come back with commits that the head does not know.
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

pub struct QuorumRead {
    /// In order of mirror number.
    pub readings: Vec<HeadReading>,
    /// The latest.
    pub head: Head,
    pub basis: HeadBasis,
}

impl QuorumRead {
    /// Also tells each mirror whether it is current. `manifest_id` is the warehouse's id according to its manifest.
    pub fn take(mirrors: &Mirrors, manifest_id: Option<Digest>, timeout: Duration) -> Result<Self> {
        let mut readings = read_heads(mirrors, timeout)?;
        let id = warehouse_id(&readings, mirrors.quorum(), manifest_id);
        for reading in &mut readings {
            if reading.vote().is_some_and(|head| head.warehouse != id) {
                reading.standing = Standing::Foreign;
            }
        }
        let highest = votes(&readings).max_by_key(|head| head.rank()).cloned();
        if let Some(highest) = &highest {
            mark_diverged(mirrors, &mut readings, highest);
        }

        let basis = if votes(&readings).count() >= mirrors.quorum() {
            HeadBasis::Quorum
        } else if readings.iter().all(HeadReading::is_usable) {
            HeadBasis::CommitFiles
        } else {
            HeadBasis::Minority
        };
        let head = match highest {
            Some(highest) if basis == HeadBasis::CommitFiles => reconstruct(mirrors, highest)?,
            Some(highest) => highest,
            None if readings.iter().any(HeadReading::is_usable) => reconstruct(mirrors, Head::first(id))?,
            None => return Err(Error::unreadable("the head", &obstacles(&readings))),
        };
        for reading in &readings {
            // A mirror that was only slow to answer stays as it was.
            if !reading.timed_out() {
                reading.mirror.set_current(reading.holds(head.commit));
            }
        }
        Ok(Self { readings, head, basis })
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

fn votes(readings: &[HeadReading]) -> impl Iterator<Item = &Head> {
    readings.iter().filter_map(HeadReading::vote)
}

fn obstacles(readings: &[HeadReading]) -> Vec<MirrorProblem> {
    readings.iter().filter_map(|reading| Some(reading.mirror.problem(reading.obstacle()?))).collect()
}

/// A reading for every mirror, though those that have hung are not asked.
fn read_heads(mirrors: &Mirrors, timeout: Duration) -> Result<Vec<HeadReading>> {
    let asked = mirrors.responsive();
    let answers = Calls::on_each(&asked, |store| store.read_head()).gather(timeout);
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

/// Takes the vote from each mirror of an older generation whose commit is not known to be in the log.
fn mark_diverged(mirrors: &Mirrors, readings: &mut [HeadReading], highest: &Head) {
    for reading in readings {
        if let Some(head) = reading.vote()
            && head.generation < highest.generation
            && !mirrors.leads_to(head.commit, highest.commit).unwrap_or(false)
        {
            reading.standing = Standing::Diverged { last_commit: head.commit.number };
        }
    }
}

/// Moves a head on to the latest commit file in any mirror.
///
/// A commit file is written only once all that it names is durable, so any of them is a whole state. Of two with the
/// same number, the earlier was abandoned by a writer that crashed.
fn reconstruct(mirrors: &Mirrors, mut head: Head) -> Result<Head> {
    let mut commits = Vec::new();
    for file in commit_files(mirrors)? {
        let commit: Commit = from_json(file.name(), mirrors.read(file)?)?;
        commits.push((CommitId { number: commit.log.number, digest: file.digest }, commit.log.time));
    }
    if let Some((latest, _)) = commits.into_iter().max_by_key(|&(id, time)| (id.number, time, id.digest)) {
        head.commit = latest;
    }
    // How far gc has gone is no longer known, so nothing can be undone.
    head.undo_floor = head.commit.number + 1;
    head.start_generation();
    Ok(head)
}

fn commit_files(mirrors: &Mirrors) -> Result<BTreeSet<FileId>> {
    let asked = mirrors.responsive();
    let listings = Calls::on_each(&asked, |store| store.list(FileRole::Commit.folder())).gather(FILE_TIMEOUT);
    let mut files = BTreeSet::new();
    for (mirror, listing) in asked.iter().zip(listings) {
        let names = if_found(listing).map_err(Error::io(&mirror.path))?.unwrap_or_default();
        files.extend(names.iter().filter_map(|name| FileId::from_name(name)));
    }
    Ok(files)
}
