//! Bounds the memory of all request bodies together.
//!
//! A body is charged as it arrives, never by the length that it announces. When the budget is spent, the body that has
//! been arriving for longest is thrown out to make room. So senders that stall lose their own place, and nobody else's.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::reply::{ApiError, Result};

/// Room for 32 of the largest bodies at once.
const BUDGET_BYTES: usize = 64 << 20;
/// A body up to this size is always let in: it is a quarter of what its connection's own buffer may take.
const MAX_EXEMPT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct BodyBudget(Arc<Mutex<Ledger>>);

#[derive(Default)]
struct Ledger {
    /// Of the bodies that are arriving, and of the whole ones that handlers still hold.
    charged_bytes: usize,
    /// By ticket, and so oldest first. The bytes are kept here, so that throwing a body out frees them at once.
    arriving: BTreeMap<u64, PartialBody>,
    next_ticket: u64,
}

struct PartialBody {
    bytes: Vec<u8>,
    /// Dropping this wakes the body's reader.
    _eviction: oneshot::Sender<()>,
}

/// One body's place in the budget while it arrives.
pub struct ArrivingBody {
    ledger: Arc<Mutex<Ledger>>,
    ticket: u64,
    eviction: oneshot::Receiver<()>,
}

struct WholeBody {
    ledger: Arc<Mutex<Ledger>>,
    bytes: Vec<u8>,
}

impl BodyBudget {
    pub fn begin(&self) -> ArrivingBody {
        let (sender, eviction) = oneshot::channel();
        let mut ledger = self.0.lock();
        let ticket = ledger.next_ticket;
        ledger.next_ticket += 1;
        ledger.arriving.insert(ticket, PartialBody { bytes: Vec::new(), _eviction: sender });
        ArrivingBody { ledger: self.0.clone(), ticket, eviction }
    }

    pub fn charged_bytes(&self) -> usize {
        self.0.lock().charged_bytes
    }
}

impl Ledger {
    fn discard(&mut self, ticket: u64) {
        if let Some(body) = self.arriving.remove(&ticket) {
            self.charged_bytes -= body.bytes.capacity();
        }
    }

    fn make_room(&mut self) {
        while self.charged_bytes > BUDGET_BYTES {
            let oldest = self.arriving.iter().find(|(_, body)| body.bytes.len() > MAX_EXEMPT_BYTES);
            let Some((&ticket, _)) = oldest else { return };
            self.discard(ticket);
        }
    }
}

impl ArrivingBody {
    /// Fails if this body has been thrown out.
    pub fn append(&self, chunk: &[u8]) -> Result<()> {
        let mut ledger = self.ledger.lock();
        let body = ledger.arriving.get_mut(&self.ticket).ok_or(ApiError::Overloaded)?;
        let capacity_before = body.bytes.capacity();
        body.bytes.extend_from_slice(chunk);
        let growth = body.bytes.capacity() - capacity_before;
        ledger.charged_bytes += growth;
        ledger.make_room();
        if ledger.arriving.contains_key(&self.ticket) { Ok(()) } else { Err(ApiError::Overloaded) }
    }

    /// Resolves when this body is thrown out.
    pub async fn evicted(&mut self) {
        let _ = (&mut self.eviction).await;
    }

    /// The whole body, which stays charged until the last use of it is dropped.
    pub fn finish(self) -> Result<Bytes> {
        let body = self.ledger.lock().arriving.remove(&self.ticket).ok_or(ApiError::Overloaded)?;
        Ok(Bytes::from_owner(WholeBody { ledger: self.ledger.clone(), bytes: body.bytes }))
    }
}

impl Drop for ArrivingBody {
    fn drop(&mut self) {
        self.ledger.lock().discard(self.ticket);
    }
}

impl AsRef<[u8]> for WholeBody {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for WholeBody {
    fn drop(&mut self) {
        self.ledger.lock().charged_bytes -= self.bytes.capacity();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LARGE_BYTES: usize = 2 << 20;

    fn arriving(budget: &BodyBudget, bytes: usize) -> Result<ArrivingBody> {
        let body = budget.begin();
        body.append(&vec![7; bytes])?;
        Ok(body)
    }

    #[tokio::test]
    async fn stalled_bodies_make_way_for_a_new_one_oldest_first() {
        let budget = BodyBudget::default();
        let small = arriving(&budget, 100).unwrap();
        let mut stalled: Vec<_> = (0..100).map(|_| arriving(&budget, LARGE_BYTES).unwrap()).collect();
        assert!(budget.charged_bytes() <= BUDGET_BYTES);
        assert_eq!(arriving(&budget, LARGE_BYTES).unwrap().finish().unwrap(), vec![7; LARGE_BYTES]);

        stalled[0].evicted().await;
        assert!(matches!(stalled[0].append(b"more"), Err(ApiError::Overloaded)));
        assert_eq!(stalled.pop().unwrap().finish().unwrap().len(), LARGE_BYTES);
        assert_eq!(small.finish().unwrap().len(), 100);
        drop(stalled);
        assert_eq!(budget.charged_bytes(), 0);
    }

    #[test]
    fn whole_bodies_stay_charged_while_they_are_held_but_never_shut_out_a_small_one() {
        let budget = BodyBudget::default();
        let whole = |bytes| arriving(&budget, bytes)?.finish();
        let mut held: Vec<_> = (0..BUDGET_BYTES / LARGE_BYTES).map(|_| whole(LARGE_BYTES).unwrap()).collect();
        assert!(matches!(whole(LARGE_BYTES), Err(ApiError::Overloaded)));
        assert!(whole(MAX_EXEMPT_BYTES).is_ok());
        held.pop();
        assert!(whole(LARGE_BYTES).is_ok());
    }
}
