//! What only the operator may see: the mirrors, the scrub, past changes and the server's own counters.

use prometheus_client::metrics::counter::Counter;
use terra_warehouse::{LogEntry, MirrorStatus, ScrubProgress};

use super::context::{RequestContext, Role};
use super::state::health::Health;
use crate::reply::{ApiError, Result};
use crate::runtime::{Lane, Runtime};

/// Proof that a request is an operator's. The gate decides who is one.
pub struct Operator(RequestContext);

/// How the cache of encoded pictures is doing.
#[derive(Default)]
pub struct CacheCounts {
    pub hits: Counter,
    pub misses: Counter,
    pub bytes: u64,
}

impl Operator {
    pub fn of(context: &RequestContext) -> Result<Self> {
        match context.client().role {
            Role::OperatorByToken | Role::OperatorOnThisMachine => Ok(Self(context.clone())),
            Role::Viewer => Err(ApiError::OperatorOnly { advice: context.advice().operator_token }),
        }
    }

    pub fn mirrors<'a>(&self, health: &'a Health) -> &'a [MirrorStatus] {
        &health.status().mirrors
    }

    /// The pass that is under way.
    pub fn scrub(&self, health: &Health) -> Option<ScrubProgress> {
        health.status().scrub
    }

    /// The latest changes, newest first. Their file names can tell of private themes, so where there is any such theme,
    /// only an operator's token gets them.
    pub async fn log(&self, limit: usize) -> Result<Vec<LogEntry>> {
        let has_private_theme = self.0.commit().snapshot.themes().iter().any(|summary| summary.theme.private);
        if has_private_theme && self.0.client().role != Role::OperatorByToken {
            return Ok(Vec::new());
        }
        let read = move |context: &RequestContext| {
            let mut entries = context.state().warehouse.log(limit)?;
            // A later commit may hold the first private theme.
            entries.retain(|entry| entry.number <= context.commit().snapshot.number());
            Ok(entries)
        };
        self.0.run(Lane::Catalog, read).await
    }

    pub fn runtime(&self) -> &Runtime {
        &self.0.state().runtime
    }

    pub fn cache_counts(&self) -> CacheCounts {
        let Some(cache) = &self.0.state().pictures else { return CacheCounts::default() };
        CacheCounts { hits: cache.hits.clone(), misses: cache.misses.clone(), bytes: cache.bytes() }
    }
}
