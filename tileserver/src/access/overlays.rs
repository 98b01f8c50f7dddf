//! The overlays that a request may see. A hidden one answers as one that was never imported.

use axum::http::HeaderValue;
use terra_overlay::{Overlay, Record, Settings, Summary};
use terra_warehouse::{Snapshot, StoredOverlay};

use super::context::RequestContext;
use super::state::Audience;
use crate::reply::{ApiError, Result};

#[derive(Clone)]
pub struct VisibleOverlay {
    context: RequestContext,
    stored: StoredOverlay,
}

/// What may be told of an overlay to whoever can see it.
pub struct OverlayDescription {
    /// Its name, if it was given no other.
    pub title: String,
    pub credit: Option<String>,
    pub colour: Option<String>,
    /// The field that labels its features.
    pub label: Option<String>,
    pub summary: Summary,
}

impl RequestContext {
    /// In order of name. One that stale mirrors withhold is left out.
    pub fn overlays(&self) -> impl Iterator<Item = VisibleOverlay> {
        let snapshot = &self.commit().snapshot;
        let current = snapshot.overlays().into_iter().filter(|stored| !snapshot.is_overlay_withheld(&stored.name));
        current.filter_map(|stored| self.if_visible(stored))
    }

    pub fn overlay(&self, name: &str) -> Result<VisibleOverlay> {
        let stored = name.parse().ok().and_then(|name| self.commit().snapshot.overlay(&name));
        stored.and_then(|stored| self.if_visible(stored)).ok_or(ApiError::NoOverlay)
    }

    /// The one rule of who sees which overlay.
    fn if_visible(&self, stored: StoredOverlay) -> Option<VisibleOverlay> {
        let is_unlocked = self.client().token.as_ref().is_some_and(|token| token.unlocks_overlay(&stored));
        (!stored.access.private || is_unlocked).then(|| VisibleOverlay { context: self.clone(), stored })
    }
}

impl VisibleOverlay {
    pub fn name(&self) -> &str {
        self.stored.name.as_str()
    }

    pub fn is_private(&self) -> bool {
        self.stored.access.private
    }

    /// It changes when the features do, and their ids may change with it.
    pub fn version(&self) -> String {
        self.stored.id.to_string()
    }

    /// For its tiles.
    pub fn cache_control(&self) -> HeaderValue {
        self.context.state().cache_control(if self.is_private() { Audience::Private } else { Audience::Public })
    }

    /// It does not open the overlay's file. Blocks.
    pub fn description(&self) -> Result<OverlayDescription> {
        let record = Record::read(self.snapshot()?, &self.stored)?;
        let title = record.title(&self.stored).to_owned();
        let Settings { credit, colour, label, .. } = record.settings;
        Ok(OverlayDescription { title, credit, colour, label, summary: record.summary })
    }

    /// Asks its file. Blocks.
    pub fn ask<T>(&self, ask: impl Fn(&Overlay) -> Result<T, terra_overlay::Error>) -> Result<T> {
        self.context.state().overlays.ask(self.snapshot()?, &self.stored, ask)
    }

    /// Fails if the overlay was replaced or removed by a change that the mirrors in reach lack.
    fn snapshot(&self) -> Result<&Snapshot> {
        let snapshot = &self.context.commit().snapshot;
        if snapshot.is_overlay_withheld(&self.stored.name) {
            return Err(terra_warehouse::Error::Withheld { what: format!("the overlay {}", self.name()) }.into());
        }
        Ok(snapshot)
    }
}
