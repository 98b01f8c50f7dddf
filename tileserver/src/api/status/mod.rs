//! What is loaded and how the warehouse is, for the status page. It answers even when storage does not.

mod loads;
mod mirrors;

use axum::Json;
use serde::Serialize;
use terra_grid::{Bounds, Kind};
use terra_warehouse::ThemeSummary;
use utoipa::ToSchema;

use crate::access::{Health, Operator, RequestContext, Unread};
use crate::reply::schema::{Bbox, ThemeKind};
use loads::{LoadRow, load_row};
use mirrors::{MirrorRow, ScrubRow, mirror_row, scrub_row, warehouse_problems};

const NOT_ANSWERING: &str = "the warehouse's disk or bucket is not answering";
const CHECK_FAILED: &str = "the warehouse cannot be read; the server's log has the cause";
const LOG_FAILED: &str = "the list of past changes cannot be read; the server's log has the cause";

#[derive(Serialize, ToSchema)]
#[schema(as = Status)]
pub struct StatusPage {
    state: OverallState,
    /// Whether imagery can be read, as `/ready` tells.
    ready: bool,
    version: &'static str,
    themes: Vec<ThemeSize>,
    /// Whether the request is an operator's. If not, `problems`, `mirrors`, `scrub` and `loads` are left out.
    details: bool,
    /// Whether the request's token unlocks no theme, as that of the server's own link and a monitor's do not.
    link_token: bool,
    /// What is wrong with the warehouse as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    problems: Option<Vec<String>>,
    /// Empty if they could not be checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    mirrors: Option<Vec<MirrorRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scrub: Option<ScrubRow>,
    /// Newest first. It is left out while the log cannot be read in time.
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

/// The themes' sizes, and for the operator the mirrors, the scrub and past loads
#[utoipa::path(get, path = "/api/status", tag = "Operations", responses((status = 200, body = StatusPage)))]
pub async fn status(context: RequestContext) -> Json<StatusPage> {
    match Operator::of(&context) {
        Ok(operator) => Json(for_operator(&context, &operator).await),
        Err(_) => Json(for_anyone(&context, &context.health().await)),
    }
}

fn for_anyone(context: &RequestContext, health: &Health) -> StatusPage {
    StatusPage {
        state: if health.is_well() { OverallState::Ok } else { OverallState::Degraded },
        ready: health.can_serve(),
        version: env!("CARGO_PKG_VERSION"),
        themes: context.themes().map(|theme| theme_size(theme.theme_summary())).collect(),
        details: false,
        link_token: false,
        problems: None,
        mirrors: None,
        scrub: None,
        loads: None,
    }
}

async fn for_operator(context: &RequestContext, operator: &Operator) -> StatusPage {
    let (health, log) = tokio::join!(context.health(), operator.log());
    let mut page = for_anyone(context, &health);
    page.details = true;
    page.link_token = operator.has_link_token();
    page.themes = operator.themes().iter().map(theme_size).collect();

    let mut problems = Vec::new();
    let mut mirrors = Vec::new();
    match operator.findings(&health) {
        Ok(status) => {
            mirrors.extend(status.mirrors.iter().map(|mirror| mirror_row(mirror, context.advice())));
            problems = warehouse_problems(status, context.advice());
            page.scrub = Some(scrub_row(status));
        }
        Err(Unread::Late) => problems.push(NOT_ANSWERING.to_owned()),
        Err(Unread::Failed(_)) => problems.push(CHECK_FAILED.to_owned()),
    }
    match log {
        Ok(entries) => page.loads = Some(entries.iter().map(load_row).collect()),
        // A long log in a distant bucket is slow to read the first time, and nothing is wrong.
        Err(Unread::Late) => {}
        Err(Unread::Failed(_)) => {
            page.state = OverallState::Degraded;
            problems.push(LOG_FAILED.to_owned());
        }
    }
    page.problems = Some(problems);
    page.mirrors = Some(mirrors);
    page
}

fn theme_size(summary: &ThemeSummary) -> ThemeSize {
    ThemeSize {
        name: summary.theme.name.to_string(),
        kind: summary.theme.kind,
        tiles: summary.tiles,
        bytes: summary.bytes,
        scenes: summary.scene_count(),
        bounds: summary.bounds,
    }
}
