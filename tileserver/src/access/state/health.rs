//! The mirrors' health, checked afresh for each request but never by more than one thread.

use std::sync::Arc;
use std::time::Instant;

use terra_warehouse::{MirrorState, Status, Warehouse};
use tokio::sync::Mutex;

use crate::reply::{ApiError, Result};

/// What anyone may know of the mirrors. An `Operator` can read the details.
#[derive(Clone)]
pub struct Health(Arc<Status>);

impl Health {
    pub fn is_every_mirror_ok(&self) -> bool {
        self.0.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok)
    }

    pub fn is_any_mirror_readable(&self) -> bool {
        use MirrorState::{Damaged, Full, Lagging, Ok, ReadOnly};
        self.0.mirrors.iter().any(|mirror| matches!(mirror.state, Ok | Lagging | Full | ReadOnly | Damaged))
    }

    /// It lists every theme, private ones too.
    pub(in crate::access) fn status(&self) -> &Status {
        &self.0
    }
}

#[derive(Default)]
pub struct HealthCheck {
    latest: Arc<Mutex<Option<Checked>>>,
}

struct Checked {
    began: Instant,
    health: Result<Health>,
}

impl HealthCheck {
    /// A check waits on every disk, even one that hangs, so it stays off the pool. Requests that pile up behind one
    /// check all take the result of the next.
    pub async fn check(&self, warehouse: &Warehouse) -> Result<Health> {
        let asked = Instant::now();
        let mut latest = self.latest.clone().lock_owned().await;
        if let Some(checked) = &*latest
            && checked.began >= asked
        {
            return checked.health.clone();
        }
        let warehouse = warehouse.clone();
        let check = move || {
            let began = Instant::now();
            let health = warehouse.status().map(|status| Health(Arc::new(status))).map_err(ApiError::from);
            *latest = Some(Checked { began, health: health.clone() });
            health
        };
        tokio::task::spawn_blocking(check).await.map_err(ApiError::internal)?
    }
}
