//! What is loaded and how the mirrors are, for the status page.
//!
//! It names no folder, so of a change it shows only the words that were written to be public.

use std::path::Path;

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Kind};
use terra_warehouse::{LogEntry, MirrorStatus, Reject, Report};
use utoipa::ToSchema;

use crate::access::{Health, Operator, RequestContext, VisibleLayer};
use crate::config::Advice;
use crate::reply::Result;
use crate::reply::schema::{Bbox, ThemeKind};

const MAX_LOADS: usize = 50;
/// Of one load's notes, and of its rejects.
const MAX_LINES: usize = 1000;
const NO_PUBLIC_CAUSE: &str = "the cause may name folders, so it is only in the warehouse's log";
const NO_PUBLIC_NOTES: &str = "its notes may name folders, so they are only in the warehouse's log";

#[derive(Serialize, ToSchema)]
#[schema(as = Status)]
pub struct StatusPage {
    state: OverallState,
    version: &'static str,
    themes: Vec<ThemeSize>,
    /// Whether the request may see `mirrors`, `scrub` and `loads`. If not, they are left out.
    details: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    mirrors: Option<Vec<MirrorRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scrub: Option<ScrubRow>,
    /// Newest first. Where any theme is private, it is empty without an operator's token.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    loads: Option<Vec<LoadRow>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum OverallState {
    Ok,
    Degraded,
}

#[derive(Serialize, ToSchema)]
struct ThemeSize {
    name: String,
    #[schema(value_type = ThemeKind)]
    kind: Kind,
    tiles: u64,
    bytes: u64,
    scenes: u64,
    #[schema(value_type = Bbox)]
    bounds: Bounds,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Mirror)]
struct MirrorRow {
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
enum ScrubRow {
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

#[derive(Serialize, ToSchema)]
#[schema(as = Load)]
struct LoadRow {
    time: String,
    action: String,
    scenes_added: usize,
    scenes_removed: usize,
    seconds: f64,
    notes: Vec<String>,
    rejects: Vec<RejectRow>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Rejected)]
struct RejectRow {
    file: String,
    cause: String,
}

/// The themes' sizes, and for the operator the mirrors, the scrub and past loads
#[utoipa::path(get, path = "/api/status", tag = "Operations", responses((status = 200, body = StatusPage)))]
pub async fn status(context: RequestContext) -> Result<Json<StatusPage>> {
    let health = context.health().await?;
    let mut page = StatusPage {
        state: if health.is_every_mirror_ok() { OverallState::Ok } else { OverallState::Degraded },
        version: env!("CARGO_PKG_VERSION"),
        themes: context.themes().map(|theme| theme_size(&theme)).collect(),
        details: false,
        mirrors: None,
        scrub: None,
        loads: None,
    };
    let Ok(operator) = Operator::of(&context) else { return Ok(Json(page)) };

    page.details = true;
    page.mirrors = Some(operator.mirrors(&health).iter().map(|mirror| mirror_row(mirror, context.advice())).collect());
    page.scrub = Some(scrub_row(&operator, &health));
    // The mirrors' states matter most just when the log cannot be read, so that does not fail the request.
    let log = operator.log(MAX_LOADS).await;
    if log.is_err() {
        page.state = OverallState::Degraded;
    }
    page.loads = Some(log.unwrap_or_default().iter().map(load_row).collect());
    Ok(Json(page))
}

fn theme_size(theme: &VisibleLayer) -> ThemeSize {
    ThemeSize {
        name: theme.theme_name().to_string(),
        kind: theme.kind(),
        tiles: theme.theme_summary().tiles,
        bytes: theme.theme_summary().bytes,
        scenes: theme.vintages().map(|vintage| vintage.scenes).sum(),
        bounds: theme.bounds(),
    }
}

fn mirror_row(mirror: &MirrorStatus, advice: &Advice) -> MirrorRow {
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

fn scrub_row(operator: &Operator, health: &Health) -> ScrubRow {
    if let Some(pass) = operator.scrub(health) {
        return ScrubRow::Pass { checked: pass.checked, total: pass.total, repaired: pass.repaired, finished: None };
    }
    match operator.mirrors(health).iter().filter_map(|mirror| mirror.last_scrub).max() {
        Some(finished) => ScrubRow::Pass { checked: 0, total: 0, repaired: 0, finished: Some(finished.to_string()) },
        None => ScrubRow::NeverRun,
    }
}

fn load_row(entry: &LogEntry) -> LoadRow {
    LoadRow {
        time: entry.time.to_string(),
        action: entry.report.action.to_string(),
        scenes_added: entry.added.len(),
        scenes_removed: entry.removed.len(),
        seconds: entry.report.seconds,
        notes: public_notes(&entry.report),
        rejects: entry.report.rejects.iter().take(MAX_LINES).map(reject_row).collect(),
    }
}

fn public_notes(report: &Report) -> Vec<String> {
    if report.public_notes.is_empty() && !report.notes.is_empty() {
        return vec![NO_PUBLIC_NOTES.to_owned()];
    }
    report.public_notes.iter().take(MAX_LINES).cloned().collect()
}

fn reject_row(reject: &Reject) -> RejectRow {
    RejectRow {
        file: Path::new(&reject.path).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        cause: reject.public_cause.as_deref().unwrap_or(NO_PUBLIC_CAUSE).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use terra_warehouse::Action;

    use super::*;

    #[test]
    fn a_reject_shows_its_file_name_and_only_a_public_cause() {
        let path = "/data/June flight/a.zip".to_owned();
        let cause = format!("unzip '{path}' first");
        let mut reject = Reject::new(path, cause, "unzip it first".to_owned());
        assert_eq!(reject_row(&reject).file, "a.zip");
        assert_eq!(reject_row(&reject).cause, "unzip it first");

        reject.public_cause = None;
        assert_eq!(reject_row(&reject).cause, NO_PUBLIC_CAUSE);
    }

    #[test]
    fn only_public_notes_are_shown() {
        let mut report = Report::new(Action::Load);
        assert!(public_notes(&report).is_empty());

        report.notes.push("/data/a.tif: loaded once".to_owned());
        assert_eq!(public_notes(&report), [NO_PUBLIC_NOTES]);

        report.public_notes.push("a.tif: loaded once".to_owned());
        assert_eq!(public_notes(&report), ["a.tif: loaded once"]);
    }
}
