//! Judging the mirrors' heads by the log: which is the latest, and which have diverged from it.
//!
//! Rank alone is not enough. Mirrors that were restored from an old copy go on to outrank one that holds later
//! changes. So a mirror is overwritten only if the log includes all that it had acknowledged.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::Mirrors;
use super::calls::{Calls, FILE_TIMEOUT};
use super::head_reading::{HeadReading, Standing, votes};
use super::mirror::Mirror;
use crate::format::commit::Commit;
use crate::format::file::{FileId, FileRole};
use crate::format::from_json;
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::storage::if_found;
use crate::{CommitId, Error, Result};

#[derive(Clone, Copy)]
pub struct Lineage<'a> {
    pub mirrors: &'a Mirrors,
    pub witness: Option<&'a Witness>,
}

impl Lineage<'_> {
    /// Whether the log of `latest` has all that was acknowledged up to `commit`.
    pub fn includes(self, latest: CommitId, commit: CommitId) -> Result<bool> {
        let acknowledged = self.witness.map_or(commit, |witness| witness.acknowledged_part_of(commit));
        self.mirrors.leads_to(acknowledged, latest)
    }

    /// Whether the witness knows of a change that the log of `commit` lacks.
    pub fn is_behind_witness(self, commit: CommitId) -> bool {
        let Some(witness) = self.witness else { return false };
        // Only a commit that is later than the witness's has a log to read, and so one that may be unreadable.
        !witness.is_latest(commit) && !self.mirrors.leads_to(witness.commit, commit).unwrap_or(true)
    }

    /// The head of highest rank, unless one that it has outranked by mistake prevails.
    pub fn latest_vote(self, readings: &[HeadReading]) -> Option<Head> {
        let mut heads: Vec<_> = votes(readings).collect();
        heads.sort_by_key(|head| Reverse(head.rank()));
        let highest = *heads.first()?;
        let mut latest = highest;
        for &other in &heads[1..] {
            let has_more = self.includes(latest.commit, other.commit).is_ok_and(|included| !included);
            if has_more && self.prevails(other, latest, readings) {
                latest = other;
            }
        }
        Some(Head { generation: highest.generation, ..latest.clone() })
    }

    /// Whether to go on from `other`, which holds acknowledged commits that `higher` lacks.
    fn prevails(self, other: &Head, higher: &Head, readings: &[HeadReading]) -> bool {
        let is_higher_behind = self.is_behind_witness(higher.commit);
        if self.is_behind_witness(other.commit) != is_higher_behind {
            return is_higher_behind;
        }
        // A new generation is somebody's decision to go on without it.
        if other.generation < higher.generation {
            return false;
        }
        let holders = readings.iter().filter(|reading| reading.holds(other.commit)).count();
        holders >= self.mirrors.quorum() || self.mirrors.leads_to(higher.commit, other.commit).unwrap_or(false)
    }

    /// Takes the vote from each mirror whose commit is not known to be in the log of `latest`.
    pub fn mark_diverged(self, readings: &mut [HeadReading], latest: CommitId) {
        for reading in readings {
            let Some(commit) = reading.vote().map(|head| head.commit) else { continue };
            match self.includes(latest, commit) {
                Ok(true) => {}
                Ok(false) => reading.standing = Standing::Diverged { last_commit: commit.number },
                Err(_) => {
                    let cause = "the log cannot be read back to its last commit, so it is left untouched";
                    reading.standing = Standing::Unreachable(io::Error::other(cause));
                }
            }
        }
    }

    /// As [`Self::mark_diverged`] for the mirrors that have lost their heads, whose commit files must speak for them.
    pub fn mark_diverged_without_head(self, readings: &mut [HeadReading], latest: CommitId) {
        let is_headless = |reading: &HeadReading| matches!(reading.standing, Standing::HeadLost);
        if !readings.iter().any(is_headless) {
            return;
        }
        let voters = readings.iter().filter(|reading| reading.vote().is_some());
        let voters: Vec<_> = voters.map(|reading| reading.mirror.clone()).collect();
        let known = commit_files(&voters).unwrap_or_default();
        for reading in readings.iter_mut().filter(|reading| is_headless(reading)) {
            if let Some(last) = self.last_commit_lacking(latest, &reading.mirror, &known) {
                reading.standing = Standing::Diverged { last_commit: last.number };
            }
        }
    }

    /// The last of a mirror's commit files that the log of `latest` lacks. Those that are `known` elsewhere do not
    /// count, since a writer that crashed leaves its commit file on every mirror.
    pub fn last_commit_lacking(
        self,
        latest: CommitId,
        mirror: &Arc<Mirror>,
        known: &BTreeSet<FileId>,
    ) -> Option<CommitId> {
        let held = commit_files(std::slice::from_ref(mirror)).unwrap_or_default();
        let unknown = held.difference(known).filter_map(|&file| id_of_own_copy(mirror, file));
        unknown.filter(|&id| matches!(self.includes(latest, id), Ok(false))).max()
    }

    /// Moves a head on to the latest commit file in any mirror.
    ///
    /// A commit file is written only once all that it names is durable, so any of them is a whole state. Of two with
    /// the same number, the earlier was abandoned by a writer that crashed.
    pub fn reconstruct(self, mut head: Head) -> Result<Head> {
        let mut commits = Vec::new();
        for file in commit_files(&self.mirrors.responsive())? {
            let commit: Commit = from_json(file.name(), self.mirrors.read(file)?)?;
            commits.push((CommitId { number: commit.log.number, digest: file.digest }, commit.log.time));
        }
        commits.sort_by_key(|&(id, time)| Reverse((id.number, time, id.digest)));
        let mut newest_first = commits.iter().map(|&(id, _)| id);
        let newest = newest_first.clone().next();
        if let Some(latest) = newest_first.find(|&id| self.may_be_head(id)).or(newest) {
            head.commit = latest;
        }
        // How far gc has gone is no longer known, so nothing can be undone.
        head.undo_floor = head.commit.number + 1;
        head.start_generation();
        Ok(head)
    }

    fn may_be_head(self, id: CommitId) -> bool {
        let Some(witness) = self.witness else { return true };
        let is_side_commit = witness.acknowledged_part_of(id) != id;
        witness.is_latest(id) || (!is_side_commit && !self.is_behind_witness(id))
    }
}

/// `None` if the mirror's copy is damaged.
fn id_of_own_copy(mirror: &Arc<Mirror>, file: FileId) -> Option<CommitId> {
    let json = mirror.call(FILE_TIMEOUT, move |store| store.open(&file.name())?.read_all()).ok()?;
    let commit: Commit = from_json(file.name(), &json).ok()?;
    (file.role.file_of(&json) == file).then_some(CommitId { number: commit.log.number, digest: file.digest })
}

pub fn commit_files(mirrors: &[Arc<Mirror>]) -> Result<BTreeSet<FileId>> {
    let listings = Calls::on_each(mirrors, |store| store.list(FileRole::Commit.folder())).gather(FILE_TIMEOUT);
    let mut files = BTreeSet::new();
    for (mirror, listing) in mirrors.iter().zip(listings) {
        let names = if_found(listing).map_err(Error::io(&mirror.path))?.unwrap_or_default();
        files.extend(names.iter().filter_map(|name| FileId::from_name(name)));
    }
    Ok(files)
}
