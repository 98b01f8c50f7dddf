//! A writer's two entries in the witness: the commit that it is about to publish, and then that it has.
//!
//! The first lets a later writer tell a head that a crash left on one mirror from a change that was acknowledged. It
//! also stops a change that could not be witnessed before anything has changed.

use std::sync::Arc;

use super::Session;
use crate::format::witness::{SideCommit, Witness};
use crate::witness::advance::witness_of;
use crate::{CommitId, Error, Result};

/// Whether a session began from the latest acknowledged commit.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Latest,
    /// It is to make good, or give up, the later commits. Until it has, the witness goes on naming them.
    Behind,
}

impl Session {
    /// Records that the head is about to name `id`, whose log leaves the present one at `base` and so drops `replaced`.
    pub(super) fn propose(&mut self, id: CommitId, base: CommitId, replaced: &[CommitId]) -> Result<()> {
        let Some(file) = self.mirrors.witness_file() else { return Ok(()) };
        let mut witness = match &self.witness {
            Some(witness) if self.start == Start::Behind || witness.commit == self.head.commit => (**witness).clone(),
            previous => witness_of(&self.mirrors, &self.head, previous.as_deref())?,
        };
        witness.proposed = Some(id);
        for &id in replaced.iter().chain([&id]) {
            witness.add_side_commit(SideCommit { id, base });
        }
        file.store(&witness).map_err(|cause| Error::WitnessUnwritable { path: file.path(), cause })?;
        self.witness = Some(Arc::new(witness));
        Ok(())
    }

    /// Makes the witness name the session's head, durably.
    pub fn witness_head(&mut self) -> Result<()> {
        let Some(file) = self.mirrors.witness_file() else { return Ok(()) };
        let is_head = |witness: &Witness| witness.commit == self.head.commit && witness.proposed.is_none();
        if self.witness.as_deref().is_some_and(is_head) && file.was_intact() {
            return Ok(());
        }
        let unwitnessed = |cause: String| Error::Unwitnessed { path: file.path(), cause };
        let witness = witness_of(&self.mirrors, &self.head, self.witness.as_deref());
        let witness = witness.map_err(|cause| unwitnessed(cause.to_string()))?;
        file.store(&witness).map_err(|cause| unwitnessed(cause.to_string()))?;
        self.witness = Some(Arc::new(witness));
        self.start = Start::Latest;
        Ok(())
    }
}
