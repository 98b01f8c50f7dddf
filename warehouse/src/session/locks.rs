//! Taking the mirrors' write locks.

use std::io;

use crate::Result;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::{FILE_TIMEOUT, LONG_TIMEOUT, no_answer};
use crate::mirrors::quorum::QuorumRead;
use crate::storage::{Access, Guard, Medium};

/// The locks that could be had, and the heads as they were read under them.
pub struct Locked {
    /// In order of mirror number: its lock, or why it cannot be locked.
    pub(super) locks: Vec<io::Result<Guard>>,
    pub heads: QuorumRead,
}

impl Locked {
    /// Locks every mirror that allows it, in order, and then calls `read_heads`. `None` if another writer holds any.
    pub fn try_take(
        mirrors: &Mirrors,
        access: Access,
        read_heads: impl FnOnce() -> Result<QuorumRead>,
    ) -> Result<Option<Self>> {
        let timeout = if mirrors.medium() == Medium::Bucket { LONG_TIMEOUT } else { FILE_TIMEOUT };
        let mut locks = Vec::new();
        for mirror in mirrors.all() {
            if mirror.is_hung() {
                locks.push(Err(no_answer()));
                continue;
            }
            match mirror.call(timeout, move |store| store.try_lock(access)) {
                Ok(Some(lock)) => locks.push(Ok(lock)),
                Ok(None) => return Ok(None),
                Err(cause) => locks.push(Err(cause)),
            }
        }
        Ok(Some(Self { locks, heads: read_heads()? }))
    }

    /// How many mirrors are locked and have a vote.
    pub fn voters(&self) -> usize {
        let readings_and_locks = self.heads.readings.iter().zip(&self.locks);
        readings_and_locks.filter(|(reading, lock)| reading.vote().is_some() && lock.is_ok()).count()
    }
}
