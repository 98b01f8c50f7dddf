//! The tokens that have been revoked, though the commit that says so may be waiting for a load.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use terra_warehouse::Warehouse;

use crate::tokens::{Token, revocation};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// It never forgets an id, because a revocation's file may go before this server has seen its commit.
#[derive(Default)]
pub struct RevokedTokens(RwLock<HashSet<String>>);

impl RevokedTokens {
    /// It looks for more on a thread of its own, which a frozen disk may hold.
    pub fn follow(warehouse: &Warehouse) -> Arc<Self> {
        let revoked = Arc::new(Self::default());
        let Some(folder) = revocation::folder_of(warehouse) else { return revoked };
        revoked.add(revocation::revoked_ids(&folder));
        let followed = Arc::downgrade(&revoked);
        std::thread::spawn(move || {
            while let Some(revoked) = followed.upgrade() {
                revoked.add(revocation::revoked_ids(&folder));
                std::thread::sleep(POLL_INTERVAL);
            }
        });
        revoked
    }

    pub fn add(&self, token_ids: Vec<String>) {
        self.0.write().extend(token_ids);
    }

    pub fn contains(&self, token: &Token) -> bool {
        self.0.read().contains(token.id())
    }
}
