//! Writing the witness again where it is lost, damaged or behind the mirrors, as in a warehouse made before there
//! were witnesses. Any process does this, so that there is one by the time that mirrors fail.

use super::advance::witness_of;
use crate::mirrors::quorum::QuorumRead;
use crate::storage::Access;
use crate::{Error, Result, Warehouse};

impl Warehouse {
    pub(crate) fn needs_new_witness(&self, heads: &QuorumRead) -> bool {
        let Some(file) = self.mirrors().witness_file() else { return false };
        let names_head = heads.witness.as_ref().is_some_and(|witness| witness.commit == heads.head.commit);
        let is_in_order = names_head && file.was_intact();
        !is_in_order && heads.doubt.is_none() && heads.is_settled() && file.is_writable()
    }

    /// It does nothing while a writer is at work, since that writes the witness itself.
    pub(crate) fn renew_witness(&self) -> Result<()> {
        let Some(file) = self.mirrors().witness_file() else { return Ok(()) };
        let Some(locked) = self.try_lock(Access::Shared)? else { return Ok(()) };
        let heads = &locked.heads;
        if locked.voters() < self.mirrors().quorum() || !self.needs_new_witness(heads) {
            return Ok(());
        }
        let witness = witness_of(self.mirrors(), &heads.head, heads.witness.as_deref())?;
        file.store(&witness).map_err(Error::io(&file.path()))
    }
}
