//! What is loaded and how the mirrors are, for the status page. Folders are left out: `terra status` and `terra log`
//! show those.

use std::path::Path;

use axum::Json;
use serde::Serialize;
use terra_warehouse::{LogEntry, MirrorState, MirrorStatus, Reject};
use utoipa::ToSchema;

use crate::error::Result;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};

const MAX_LOADS: usize = 50;
const MAX_LINES: usize = 1000;

#[derive(Serialize, ToSchema)]
pub struct Status {
    /// `ok` or `degraded`.
    state: &'static str,
    version: &'static str,
    themes: Vec<ThemeSize>,
    /// Whether the request may see `mirrors` and `scrub`.
    details: bool,
    #[serde(flatten)]
    operator: Option<Details>,
}

#[derive(Serialize, ToSchema)]
struct ThemeSize {
    name: String,
    kind: &'static str,
    tiles: u64,
    bytes: u64,
    scenes: u64,
    bounds: [f64; 4],
}

#[derive(Serialize, ToSchema)]
struct Details {
    mirrors: Vec<Mirror>,
    scrub: Option<Scrub>,
    /// Newest first. Where any theme is private, it is empty without an operator's token.
    loads: Vec<Load>,
}

#[derive(Serialize, ToSchema)]
struct Mirror {
    number: usize,
    state: String,
    /// What is wrong, and the remedy.
    detail: Option<String>,
    free_bytes: Option<u64>,
    /// In commits.
    lag: Option<u64>,
    last_scrub: Option<String>,
    /// The numbers of the mirrors that would go down with this one's file system.
    shares_disk_with: Vec<usize>,
}

#[derive(Serialize, ToSchema)]
struct Scrub {
    checked: u64,
    total: u64,
    repaired: u64,
    /// When the last whole pass ended; null while one is under way.
    finished: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Load {
    time: String,
    action: String,
    scenes_added: usize,
    scenes_removed: usize,
    seconds: f64,
    notes: Vec<String>,
    rejects: Vec<Rejected>,
}

#[derive(Serialize, ToSchema)]
struct Rejected {
    file: String,
    cause: String,
}

/// The themes' sizes, and for the operator the mirrors, the scrub and past loads
#[utoipa::path(get, path = "/api/status", tag = "Operations", responses((status = 200, body = Status)))]
pub async fn status(visit: Visit) -> Result<Json<Status>> {
    let health = visit.app().health.survey(&visit.app().warehouse).await?;
    let loads = visit.work(Lane::Medium, |visit| visit.log(MAX_LOADS)).await;
    let theme = |theme: Chosen| ThemeSize {
        name: theme.name().to_string(),
        kind: theme.kind().as_str(),
        tiles: theme.summary().tiles,
        bytes: theme.summary().bytes,
        scenes: theme.vintages().map(|vintage| vintage.scenes).sum(),
        bounds: theme.bounds().into(),
    };
    let is_sound = loads.is_ok() && health.mirrors.iter().all(|mirror| mirror.state == MirrorState::Ok);
    Ok(Json(Status {
        state: if is_sound { "ok" } else { "degraded" },
        version: env!("CARGO_PKG_VERSION"),
        themes: visit.themes().map(theme).collect(),
        details: visit.is_operator(),
        operator: visit.is_operator().then(|| Details {
            mirrors: health.mirrors.iter().map(mirror).collect(),
            scrub: scrub(&health),
            // The mirrors' states matter most just when the log cannot be read.
            loads: loads.iter().flatten().map(load).collect(),
        }),
    }))
}

fn mirror(status: &MirrorStatus) -> Mirror {
    let detail = status.detail.as_ref().map(|detail| without_folders(&detail.replace(&status.path, "its folder")));
    Mirror {
        number: status.number,
        state: status.state.to_string(),
        detail,
        free_bytes: status.free_bytes,
        lag: status.lag,
        last_scrub: status.last_scrub.map(|time| time.to_string()),
        shares_disk_with: status.shares_disk_with.clone(),
    }
}

fn scrub(health: &terra_warehouse::Status) -> Option<Scrub> {
    let finished = health.mirrors.iter().filter_map(|mirror| mirror.last_scrub).max();
    match (health.scrub, finished) {
        (Some(pass), _) => {
            Some(Scrub { checked: pass.checked, total: pass.total, repaired: pass.repaired, finished: None })
        }
        (None, finished) => Some(Scrub { checked: 0, total: 0, repaired: 0, finished: Some(finished?.to_string()) }),
    }
}

fn load(entry: &LogEntry) -> Load {
    let rejected = |Reject { path, cause, .. }: &Reject| {
        let file = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Rejected { cause: without_folders(&cause.replace(path, &file)), file }
    };
    Load {
        time: entry.time.to_string(),
        action: entry.report.action.clone(),
        scenes_added: entry.added.len(),
        scenes_removed: entry.removed.len(),
        seconds: entry.report.seconds,
        notes: entry.report.notes.iter().take(MAX_LINES).map(|note| without_folders(note)).collect(),
        rejects: entry.report.rejects.iter().take(MAX_LINES).map(rejected).collect(),
    }
}

/// A message with each absolute path in it cut down to its last part.
fn without_folders(message: &str) -> String {
    let mut pieces = message.split(" /");
    let first = pieces.next().unwrap_or_default();
    // A folder's name may hold spaces, so a path is taken to run on to the end of its clause.
    let last_part = |piece: &'_ str| {
        let clause = [": ", "; ", ", "].iter().filter_map(|end| piece.find(end)).min().unwrap_or(piece.len());
        piece[piece[..clause].rfind('/').map_or(0, |slash| slash + 1)..].to_owned()
    };
    let first = if first.starts_with('/') { last_part(first) } else { first.to_owned() };
    std::iter::once(first).chain(pieces.map(last_part)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_lose_their_folders() {
        let message = "/data/June flight/a.tif: covers /data/b.tif in part, so give --vintage and/or --theme";
        assert_eq!(without_folders(message), "a.tif: covers b.tif in part, so give --vintage and/or --theme");
    }
}
