//! Bounds the memory of large replies that slow clients have yet to read.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::reply::{ApiError, Result};

const MIB: usize = 1 << 20;
const BUDGET_MIB: usize = 512;
/// Any picture that the cache may keep is smaller than this, so the cache never holds part of the budget.
const MIN_COUNTED_BYTES: usize = 3 * MIB;

/// A permit for each mebibyte that may still wait to be sent.
pub struct ReplyBudget(Arc<Semaphore>);

struct CountedBody {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for CountedBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl ReplyBudget {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(BUDGET_MIB)))
    }

    /// A reply's body, which counts against the budget until the last of it is sent.
    pub fn count(&self, bytes: Bytes) -> Result<Bytes> {
        if bytes.len() < MIN_COUNTED_BYTES {
            return Ok(bytes);
        }
        let mebibytes = bytes.len().div_ceil(MIB) as u32;
        let permit = self.0.clone().try_acquire_many_owned(mebibytes).map_err(|_| ApiError::Overloaded)?;
        Ok(Bytes::from_owner(CountedBody { bytes, _permit: permit }))
    }
}
