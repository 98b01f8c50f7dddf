//! How the warehouse is, checked afresh for each request and answered by a deadline.

use std::sync::Arc;
use std::time::Duration;

use terra_warehouse::{Status, Warehouse};
use tokio::time::Instant;

use super::timed_read::{FreshRead, Unread};

/// A mirror is asked two questions, and counts as hung if either takes half of this. That is short of a request's
/// deadline, so one frozen disk does not hide that the others are answering.
const MAX_MIRROR_WAIT: Duration = Duration::from_secs(2);

/// What anyone may know of the warehouse. An `Operator` can read the details.
pub struct Health(Result<Arc<Status>, Unread>);

impl Health {
    /// Whether nothing needs the operator's attention.
    pub fn is_well(&self) -> bool {
        self.status().is_ok_and(Status::is_healthy)
    }

    pub fn can_serve(&self) -> bool {
        self.status().is_ok_and(Status::can_serve)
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
        Health(self.0.get(deadline, move || Ok(Arc::new(warehouse.status_within(MAX_MIRROR_WAIT)?))).await)
    }
}
