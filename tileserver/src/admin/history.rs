//! Who did what, and what undo and redo would do.

use axum::Json;
use serde::Serialize;
use terra_warehouse::{LogEntry, LoggedScene};
use utoipa::ToSchema;

use super::paging::Paging;
use crate::access::{Admin, OwnChange};
use crate::reply::Result;
use crate::request::Params;

/// Of each of a change's lists of scenes.
const MAX_SCENES: usize = 20;
/// Of a change's notes, and of its rejects.
const MAX_LINES: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct History {
    /// Newest first.
    changes: Vec<PastChange>,
    /// Whether there are older ones.
    more: bool,
    /// The change that undo would take back. An uploader has none.
    #[schema(required)]
    undo: Option<PastChange>,
    /// The change that redo would put back.
    #[schema(required)]
    redo: Option<PastChange>,
}

/// An uploader is told no numbers, since the gaps between them would count other projects' changes.
#[derive(Serialize, ToSchema)]
struct PastChange {
    #[schema(required)]
    number: Option<u64>,
    time: String,
    action: String,
    #[schema(required)]
    by: Option<String>,
    undone: bool,
    #[schema(required)]
    undoes: Option<u64>,
    #[schema(required)]
    redoes: Option<u64>,
    added: ChangedScenes,
    updated: ChangedScenes,
    removed: ChangedScenes,
    notes: Vec<String>,
    #[schema(inline)]
    rejects: Vec<LoggedReject>,
    #[schema(required)]
    seconds: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct ChangedScenes {
    count: usize,
    /// The first 20.
    #[schema(inline)]
    scenes: Vec<ChangedScene>,
}

#[derive(Serialize, ToSchema)]
struct ChangedScene {
    id: String,
    name: String,
    theme: String,
    vintage: String,
}

#[derive(Serialize, ToSchema)]
struct LoggedReject {
    file: String,
    cause: String,
}

/// The changes to the caller's projects; for an operator, the whole log
#[utoipa::path(get, path = "/api/admin/history", tag = "Console",
    params(
        ("offset" = Option<u32>, Query),
        ("limit" = Option<u32>, Query, description = "50 by default, and at most 1,000"),
    ),
    responses((status = 200, body = History)))]
pub async fn history(admin: Admin, params: Params) -> Result<Json<History>> {
    let paging = Paging::of(&params)?;
    admin.run(move |admin| page(admin, paging)).await.map(Json)
}

fn page(admin: &Admin, Paging { offset, limit }: Paging) -> Result<History> {
    let mut changes = Vec::new();
    for (index, change) in admin.changes().take(offset + limit + 1).enumerate() {
        let change = change?;
        if index >= offset {
            changes.push(past_change(change, admin));
        }
    }
    let more = changes.len() > limit;
    changes.truncate(limit);

    let reversible = admin.reversible()?;
    let undo = reversible.undo.map(|entry| past_change(OwnChange { entry, is_undone: false }, admin));
    let redo = reversible.redo.map(|entry| past_change(OwnChange { entry, is_undone: true }, admin));
    Ok(History { changes, more, undo, redo })
}

fn past_change(OwnChange { entry, is_undone }: OwnChange, admin: &Admin) -> PastChange {
    let LogEntry { report, .. } = entry;
    let is_operator = admin.is_operator();
    let rejects = report.rejects.into_iter().map(|reject| LoggedReject { file: reject.path, cause: reject.cause });
    PastChange {
        number: is_operator.then_some(entry.number),
        time: entry.time.to_string(),
        action: report.action.to_string(),
        by: entry.by,
        undone: is_undone,
        undoes: entry.undoes.filter(|_| is_operator),
        redoes: entry.redoes.filter(|_| is_operator),
        added: changed_scenes(entry.added),
        updated: changed_scenes(entry.updated),
        removed: changed_scenes(entry.removed),
        notes: report.notes.into_iter().take(MAX_LINES).collect(),
        rejects: rejects.take(MAX_LINES).collect(),
        seconds: is_operator.then_some(report.seconds),
    }
}

fn changed_scenes(scenes: Vec<LoggedScene>) -> ChangedScenes {
    let describe = |scene: LoggedScene| ChangedScene {
        id: scene.id.to_string(),
        name: scene.name,
        theme: scene.layer.theme.to_string(),
        vintage: scene.layer.vintage.to_string(),
    };
    ChangedScenes { count: scenes.len(), scenes: scenes.into_iter().take(MAX_SCENES).map(describe).collect() }
}
