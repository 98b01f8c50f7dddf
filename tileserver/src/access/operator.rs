//! What only the operator may see: the mirrors, the scrub, past changes and the server's own counters.

use prometheus_client::metrics::counter::Counter;
use terra_warehouse::{LogEntry, Status, ThemeSummary};

use super::context::RequestContext;
use super::state::health::Health;
use super::state::timed_read::Unread;
use crate::reply::{ApiError, Result};
use crate::runtime::Runtime;
use crate::tokens::Role;

/// As many as anyone reads on a status page.
const MAX_LOG_ENTRIES: usize = 50;

/// Proof that a request is an operator's or a monitor's.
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
        match context.client().token.as_ref().map(|token| token.grant.role) {
            Some(Role::Operator | Role::Monitor) => Ok(Self(context.clone())),
            Some(Role::Uploader | Role::Viewer) | None => {
                Err(ApiError::OperatorOnly { advice: context.advice().operator_token })
            }
        }
    }

    /// Whether its token unlocks no theme, like that of the server's own link.
    pub fn has_link_token(&self) -> bool {
        self.0.client().token.as_ref().is_some_and(|token| !token.grant.every_theme)
    }

    /// Private ones too.
    pub fn themes(&self) -> &[ThemeSummary] {
        self.0.commit().snapshot.themes()
    }

    /// All that the check of the warehouse found.
    pub fn findings<'a>(&self, health: &'a Health) -> Result<&'a Status, &'a Unread> {
        health.status()
    }

    /// The latest changes, newest first. It answers soon even if storage does not.
    pub async fn log(&self) -> Result<&[LogEntry], Unread> {
        let warehouse = self.0.state().warehouse.clone();
        let number = self.0.commit().snapshot.number();
        let read = move || {
            let mut entries = warehouse.log(MAX_LOG_ENTRIES)?;
            // The warehouse may have moved on since the request came.
            entries.retain(|entry| entry.number <= number);
            Ok(entries)
        };
        Ok(self.0.commit().log.get(self.0.monitoring_deadline(), read).await?)
    }

    pub fn runtime(&self) -> &Runtime {
        &self.0.state().runtime
    }

    pub fn cache_counts(&self) -> CacheCounts {
        let Some(cache) = &self.0.state().pictures else { return CacheCounts::default() };
        CacheCounts { hits: cache.hits.clone(), misses: cache.misses.clone(), bytes: cache.bytes() }
    }
}
