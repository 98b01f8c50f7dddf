//! Swapping the mirrors' heads, which is the one step that makes a change count.

use std::io;

use bytes::Bytes;

use super::Session;
use crate::format::FORMAT;
use crate::format::commit::Commit;
use crate::format::file::{FileId, FileRole};
use crate::format::head::Head;
use crate::format::to_json;
use crate::mirrors::calls::{Calls, FILE_TIMEOUT};
use crate::mirrors::mirror::Mirror;
use crate::mirrors::quorum::QuorumRead;
use crate::storage::Medium;
use crate::{CommitId, Digest, Error, Result};

#[derive(PartialEq)]
pub(super) enum SwapOutcome {
    /// Each mirror has taken its new head, or has been left out.
    Swapped,
    /// Another writer swapped a bucket's head first.
    Overtaken,
}

impl Session {
    /// Makes all that was put durable, then the commit, then the head that names it, then the witness.
    /// `None` if another writer got there first, whose head is then this session's.
    pub fn publish(&mut self, commit: &Commit) -> Result<Option<CommitId>> {
        let json = Bytes::from(to_json(commit));
        let id = CommitId { number: commit.log.number, digest: Digest::of(&json) };
        self.flush()?;
        self.propose(id, commit.parent, &[])?;
        let file = self.put(FileRole::Commit, json)?;
        self.flush()?;
        match self.swap(Head { commit: id, ..self.head.clone() }) {
            Ok(()) => self.witness_head().map(|()| Some(id)),
            Err(Error::Conflict) => self.adopt_winning_head(id, file),
            Err(error) => Err(error),
        }
    }

    /// Publishes a head whose files and commits are durable already. Its log leaves the present one at `base`, and so
    /// drops the commits `replaced`.
    pub fn publish_head(&mut self, head: Head, base: CommitId, replaced: &[CommitId]) -> Result<()> {
        self.propose(head.commit, base, replaced)?;
        self.swap(head)?;
        self.witness_head()
    }

    /// Takes the head of the writer that overtook this one. Returns our commit's `id` if that head includes it.
    fn adopt_winning_head(&mut self, id: CommitId, file: FileId) -> Result<Option<CommitId>> {
        let heads = QuorumRead::take(&self.mirrors, Some(self.head.warehouse), FILE_TIMEOUT)?;
        // Our swap may have worked, with its reply lost, and another writer have built on it since.
        let was_published = self.mirrors.leads_to(id, heads.head.commit)?;
        if !was_published {
            self.call_all(FILE_TIMEOUT, move |store| store.delete(&file.name()))?;
            // gc can have run only if our lease lapsed. It may then have deleted what we put.
            if heads.head.collections != self.head.collections {
                return Err(Error::Conflict);
            }
        }
        for (participant, reading) in self.participants.get_mut().iter_mut().zip(heads.readings) {
            participant.stored_head = reading.stored;
        }
        self.head = heads.head;
        Ok(was_published.then_some(id))
    }

    /// Makes `head` the next head.
    pub fn swap(&mut self, head: Head) -> Result<()> {
        self.require_quorum()?;
        let head = Head { format: FORMAT, sequence: self.head.sequence + 1, ..head };
        if self.swap_each(|_| Some(head.clone())) == SwapOutcome::Overtaken {
            return Err(Error::Conflict);
        }
        if !self.has_quorum() {
            return Err(Error::Unconfirmed { problems: self.problems() });
        }
        for mirror in self.healthy() {
            mirror.set_current(true);
        }
        self.head = head;
        Ok(())
    }

    /// Swaps in the head, if any, that `head_for` gives each healthy mirror.
    pub(super) fn swap_each(&self, head_for: impl Fn(&Mirror) -> Option<Head>) -> SwapOutcome {
        let mut calls = Calls::new();
        let mut targets = Vec::new();
        for participant in self.participants.lock().iter().filter(|participant| participant.failure.is_none()) {
            if let Some(head) = head_for(&participant.mirror) {
                let expected = participant.stored_head.clone();
                calls.start(&participant.mirror, move |store| store.swap_head(expected.as_ref(), head.encode()));
                targets.push(participant.mirror.clone());
            }
        }
        let results = calls.gather(FILE_TIMEOUT);
        // A bucket is the only mirror of its warehouse, and other writers may rightly swap its head.
        let is_bucket = self.mirrors.medium() == Medium::Bucket;
        if is_bucket && matches!(results[..], [Ok(None)]) {
            return SwapOutcome::Overtaken;
        }
        // Directories are locked, so one whose head has changed cannot be trusted.
        let changed = || io::Error::other("its head was changed by something else");
        let results = results.into_iter().map(|result| result?.ok_or_else(changed)).collect();
        for (mirror, stored) in self.leave_out_failed(&targets, results) {
            self.update_participant(&mirror, |participant| participant.stored_head = Some(stored));
        }
        SwapOutcome::Swapped
    }
}
