//! How the warehouse is, checked afresh for each request and answered by a deadline.

use std::sync::Arc;

use terra_warehouse::{MirrorState, Status, Warehouse};
use tokio::time::Instant;

use super::timed_read::{FreshRead, Unread};

/// What anyone may know of the warehouse. An `Operator` can read the details.
pub struct Health(Result<Arc<Status>, Unread>);

impl Health {
    /// Whether nothing needs the operator's attention.
    pub fn is_well(&self) -> bool {
        self.status().is_ok_and(|status| status.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok))
    }

    pub fn can_serve(&self) -> bool {
        use MirrorState::{Damaged, Full, Lagging, Ok, ReadOnly};
        self.status().is_ok_and(|status| {
            status.mirrors.iter().any(|mirror| matches!(mirror.state, Ok | Lagging | Full | ReadOnly | Damaged))
        })
    }

    /// It lists every theme, private ones too.
    pub(in crate::access) fn status(&self) -> Result<&Status, &Unread> {
        self.0.as_deref()
    }
}

pub struct HealthCheck(FreshRead<Arc<Status>>);

impl HealthCheck {
    pub fn new() -> Self {
        Self(FreshRead::new())
    }

    pub async fn check(&self, warehouse: &Warehouse, deadline: Instant) -> Health {
        let warehouse = warehouse.clone();
        Health(self.0.get(deadline, move || Ok(Arc::new(warehouse.status()?))).await)
    }
}
