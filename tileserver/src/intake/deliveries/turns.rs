//! One request at a time works on an upload, and the newest has the right of way.
//!
//! When a network drops, the server may hold the dead connection for a long while. The request that resumes the upload
//! must not wait for that.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard, watch};

#[derive(Clone, Default)]
pub struct Turns {
    /// How many turns have been asked for.
    claims: watch::Sender<u64>,
    lock: Arc<Mutex<()>>,
}

pub struct Turn {
    claim: u64,
    claims: watch::Receiver<u64>,
    _guard: OwnedMutexGuard<()>,
}

impl Turns {
    /// Tells whoever has the turn to store what they have received, and waits for that.
    pub async fn take(&self) -> Turn {
        let claim = self.interrupt();
        let guard = Arc::clone(&self.lock).lock_owned().await;
        Turn { claim, claims: self.claims.subscribe(), _guard: guard }
    }

    /// Gives the number of this claim.
    pub(super) fn interrupt(&self) -> u64 {
        let mut claim = 0;
        self.claims.send_modify(|count| {
            *count += 1;
            claim = *count;
        });
        claim
    }
}

impl Turn {
    pub async fn interrupted(&mut self) {
        let own = self.claim;
        // It fails if the upload has been removed, which interrupts it too.
        let _ = self.claims.wait_for(|latest| *latest != own).await;
    }
}
