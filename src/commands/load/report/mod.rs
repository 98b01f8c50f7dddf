//! The summary of a load or a withdrawal, for people and as JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::HumanDuration;
use serde::{Serialize, Serializer};
use terra_grid::{Scale, ThemeName, Vintage, Zone};
use terra_loader::{Cost, Finding, Rejected, SceneAction, SceneReport, Summary};
use terra_warehouse::{CommitId, MirrorProblem, SceneId};

use crate::commands::advice;
use crate::commands::text::{count, printable_lines, size};

/// What a load or a withdrawal did.
pub fn outcome(summary: &Summary) -> String {
    let mut groups = BTreeMap::new();
    for scene in &summary.scenes {
        *groups.entry((scene.action, scene.layer())).or_insert(0) += 1;
    }
    let mut lines: Vec<String> = note_lines(summary).collect();
    for ((action, layer), number) in groups {
        let scenes = count(number, "scene");
        lines.push(match action {
            SceneAction::Added => format!("Loaded {scenes} into {layer}"),
            SceneAction::Replaced => format!("Replaced {scenes} in {layer}"),
            SceneAction::Relinked => format!("Relinked {scenes} in {layer} to moved files"),
            SceneAction::Updated => format!("Updated the settings of {scenes} in {layer}"),
            SceneAction::Recut => format!("Cut {scenes} again in {layer}"),
            SceneAction::Unchanged => format!("Left {scenes} unchanged in {layer}"),
            SceneAction::Withdrawn => format!("Withdrew {scenes} from {layer}"),
        });
    }
    if !summary.rejects.is_empty() {
        lines.push(format!("Rejected {}", count(summary.rejects.len(), "file")));
    }
    let Cost { tiles, bytes, seconds } = summary.cost;
    if tiles > 0 {
        lines.push(format!("Cut {} in {seconds:.1} s, {} on each mirror", count(tiles, "tile"), size(bytes)));
    }
    lines.extend(super::shards::waiting_line(&summary.waiting_for_shards));
    printable_lines(lines)
}

pub fn planned_load(summary: &Summary) -> String {
    let mut lines = plan_lines(summary);
    lines.push(format!(
        "Would load {} and reject {}: about {}, {} on each mirror, {}. Nothing was changed.",
        count(summary.scenes.iter().filter(|scene| is_cut(scene)).count(), "scene"),
        summary.rejects.len(),
        count(summary.cost.tiles, "tile"),
        size(summary.cost.bytes),
        HumanDuration(Duration::from_secs_f64(summary.cost.seconds.max(1.0))),
    ));
    printable_lines(lines)
}

pub fn planned_withdrawal(summary: &Summary) -> String {
    let mut lines = plan_lines(summary);
    lines.push(format!("Would withdraw {}. Nothing was changed.", count(summary.scenes.len(), "scene")));
    printable_lines(lines)
}

/// What a dry run decided about each scene, and its notes.
fn plan_lines(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for scene in &summary.scenes {
        let zones: Vec<String> = scene.zones().iter().map(ToString::to_string).collect();
        let fate = match scene.action {
            SceneAction::Added => "would go into",
            SceneAction::Replaced => "would replace its old version in",
            SceneAction::Relinked => "would be relinked in",
            SceneAction::Updated => "would have its settings updated in",
            SceneAction::Recut => "would be cut again in",
            SceneAction::Unchanged => "is already in",
            SceneAction::Withdrawn => "would be withdrawn from",
        };
        lines.push(format!("{} {fate} {}, zone {}", scene.path().display(), scene.layer(), zones.join(" ")));
        for finding in decisions(scene) {
            lines.push(format!("  {:<9} {}", finding.subject, advice::loader::finding(finding)));
        }
    }
    lines.extend(note_lines(summary));
    lines
}

fn note_lines(summary: &Summary) -> impl Iterator<Item = String> {
    summary.notes.iter().map(|note| format!("note: {}", advice::loader::note(note)))
}

fn is_cut(scene: &SceneReport) -> bool {
    matches!(scene.action, SceneAction::Added | SceneAction::Replaced | SceneAction::Recut)
}

/// What this change decided about a scene.
fn decisions(scene: &SceneReport) -> impl Iterator<Item = &Finding> {
    let findings = if is_cut(scene) { Some(scene.findings()) } else { None };
    findings.into_iter().flat_map(|findings| findings.iter())
}

#[derive(Serialize)]
pub struct Json<'a> {
    scenes: Vec<SceneJson<'a>>,
    rejects: Vec<RejectJson>,
    notes: Vec<String>,
    mirrors_down: &'a [MirrorProblem],
    #[serde(flatten)]
    cost: Cost,
    commit: Option<CommitId>,
    waiting_for_shards: &'a [usize],
}

#[derive(Serialize)]
struct SceneJson<'a> {
    action: SceneAction,
    id: Option<SceneId>,
    path: String,
    theme: &'a ThemeName,
    vintage: Vintage,
    scale: Scale,
    zones: &'a [Zone],
    #[serde(serialize_with = "decisions_by_subject")]
    decisions: &'a SceneReport,
}

#[derive(Serialize)]
struct RejectJson {
    path: String,
    cause: String,
}

impl<'a> Json<'a> {
    pub fn of(summary: &'a Summary) -> Self {
        let scene_json = |scene: &'a SceneReport| SceneJson {
            action: scene.action,
            id: scene.id,
            path: scene.path().display().to_string(),
            theme: &scene.layer().theme,
            vintage: scene.layer().vintage,
            scale: scene.scale(),
            zones: scene.zones(),
            decisions: scene,
        };
        let reject_json = |rejected: &Rejected| RejectJson {
            path: rejected.path.display().to_string(),
            cause: advice::loader::rejection(rejected),
        };
        Self {
            scenes: summary.scenes.iter().map(scene_json).collect(),
            rejects: summary.rejects.iter().map(reject_json).collect(),
            notes: summary.notes.iter().map(advice::loader::note).collect(),
            mirrors_down: &summary.mirror_problems,
            cost: summary.cost,
            commit: summary.commit,
            waiting_for_shards: &summary.waiting_for_shards,
        }
    }
}

fn decisions_by_subject<S: Serializer>(scene: &SceneReport, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(decisions(scene).map(|finding| (finding.subject, advice::loader::finding(finding))))
}
