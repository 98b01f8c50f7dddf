//! The mirrors, their scrub and what is wrong with them, for the status page.

use serde::Serialize;
use terra_warehouse::{MirrorStatus, ScrubProgress, Status};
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
    /// Known to be damaged or missing now.
    damaged_files: usize,
    /// Ever rewritten, by any server or command.
    repaired_files: u64,
    #[schema(required)]
    last_repair: Option<String>,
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
        damaged_files: mirror.damaged_files,
        repaired_files: mirror.repaired_files,
        last_repair: mirror.last_repair.map(|time| time.to_string()),
        shares_disk_with: mirror.shares_disk_with.clone(),
    }
}

pub fn scrub_row(status: &Status) -> ScrubRow {
    let row = |ScrubProgress { checked, total, repaired, .. }, finished| ScrubRow::Pass {
        checked,
        total,
        repaired,
        finished,
    };
    match (status.scrub, &status.last_scrub) {
        (Some(under_way), _) => row(under_way, None),
        (None, Some(last)) => row(last.progress, Some(last.finished.to_string())),
        (None, None) => ScrubRow::NeverRun,
    }
}

/// What is wrong beyond any one mirror.
pub fn warehouse_problems(status: &Status, advice: &Advice) -> Vec<String> {
    let mut problems = Vec::new();
    if status.lost_files > 0 {
        let files = if status.lost_files == 1 { "file" } else { "files" };
        problems.push(format!("no mirror has a good copy of {} {files}; {}", status.lost_files, advice.lost_files));
    }
    if let Some(stale) = &status.stale {
        let names: Vec<&str> = stale.withheld.iter().map(|theme| theme.as_str()).collect();
        problems.push(if names.is_empty() { stale.to_string() } else { format!("{stale}: {}", names.join(", ")) });
    }
    problems.extend(status.folder_problem.clone());
    problems
}
