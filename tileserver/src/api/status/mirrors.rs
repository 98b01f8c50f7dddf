//! The mirrors and their scrub, for the status page.

use serde::Serialize;
use terra_warehouse::{MirrorStatus, Status};
use utoipa::ToSchema;

use crate::config::Advice;

#[derive(Serialize, ToSchema)]
#[schema(as = Mirror)]
pub struct MirrorRow {
    number: usize,
    state: String,
    /// What is wrong, and the remedy.
    #[schema(required)]
    detail: Option<String>,
    #[schema(required)]
    free_bytes: Option<u64>,
    /// In commits.
    #[schema(required)]
    lag: Option<u64>,
    #[schema(required)]
    last_scrub: Option<String>,
    /// The numbers of the mirrors that would go down with this one's file system.
    shares_disk_with: Vec<usize>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Scrub)]
pub enum ScrubRow {
    NeverRun,
    Pass {
        checked: u64,
        total: u64,
        repaired: u64,
        /// When the last whole pass ended; null while one is under way.
        #[schema(required)]
        finished: Option<String>,
    },
}

pub fn mirror_row(mirror: &MirrorStatus, advice: &Advice) -> MirrorRow {
    MirrorRow {
        number: mirror.number,
        state: mirror.state.to_string(),
        detail: (advice.mirror)(mirror),
        free_bytes: mirror.free_bytes,
        lag: mirror.lag,
        last_scrub: mirror.last_scrub.map(|time| time.to_string()),
        shares_disk_with: mirror.shares_disk_with.clone(),
    }
}

pub fn scrub_row(status: &Status) -> ScrubRow {
    if let Some(pass) = status.scrub {
        return ScrubRow::Pass { checked: pass.checked, total: pass.total, repaired: pass.repaired, finished: None };
    }
    match status.mirrors.iter().filter_map(|mirror| mirror.last_scrub).max() {
        Some(finished) => ScrubRow::Pass { checked: 0, total: 0, repaired: 0, finished: Some(finished.to_string()) },
        None => ScrubRow::NeverRun,
    }
}
