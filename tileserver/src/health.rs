//! The mirrors' health, found afresh for each request but never by more than one thread.

use std::sync::Arc;
use std::time::Instant;

use terra_warehouse::{Status, Warehouse};
use tokio::sync::Mutex;

use crate::error::{ApiError, Result};

/// The last survey, and when it began.
type Latest = Option<(Instant, Result<Arc<Status>>)>;

#[derive(Default)]
pub struct Health(Arc<Mutex<Latest>>);

impl Health {
    /// A survey waits on every disk, even one that hangs, so it stays off the pool. Requests that pile up share one.
    pub async fn survey(&self, warehouse: &Warehouse) -> Result<Arc<Status>> {
        let asked = Instant::now();
        let mut latest = self.0.clone().lock_owned().await;
        if let Some((_, status)) = latest.as_ref().filter(|(began, _)| *began >= asked) {
            return status.clone();
        }
        let warehouse = warehouse.clone();
        let survey = move || {
            let began = Instant::now();
            latest.insert((began, warehouse.status().map(Arc::new).map_err(Into::into))).1.clone()
        };
        tokio::task::spawn_blocking(survey).await.map_err(ApiError::internal)?
    }
}
