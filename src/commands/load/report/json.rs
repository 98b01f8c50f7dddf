//! The summary of a load or a withdrawal as JSON. It is never grouped or cut short.

use serde::{Serialize, Serializer};
use terra_grid::{Scale, ThemeName, Vintage, Zone};
use terra_loader::{Balanced, Cost, Rejected, SceneAction, SceneReport, Skipped, Summary};
use terra_warehouse::{CommitId, MirrorProblem, Placed, SceneId};

use super::alignments::AlignmentJson;
use super::decisions;
use super::review::{RejectReview, SceneReview, UnplacedReview};
use crate::commands::advice;

#[derive(Serialize)]
pub struct Json<'a> {
    scenes: Vec<SceneJson<'a>>,
    rejects: Vec<RejectJson<'a>>,
    skipped: Vec<SkippedJson<'a>>,
    notes: Vec<String>,
    /// The same, with no flag or command in them.
    plain_notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alignments: Vec<AlignmentJson<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    balances: &'a [Balanced],
    /// The layers that `terra balance` would improve.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps_in: Vec<String>,
    mirrors_down: &'a [MirrorProblem],
    #[serde(flatten)]
    cost: Cost,
    original_bytes: u64,
    carried_tiles: u64,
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
    /// As in `photo@2020`, if it has changed layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    placed: Placed,
    scale: Scale,
    zones: &'a [Zone],
    #[serde(serialize_with = "decisions_by_subject")]
    decisions: &'a SceneReport,
    #[serde(flatten)]
    review: Option<SceneReview<'a>>,
}

#[derive(Serialize)]
struct RejectJson<'a> {
    path: String,
    cause: String,
    /// The cause, with no flag and no other file's folder.
    problem: String,
    #[serde(flatten)]
    review: Option<RejectReview<'a>>,
}

#[derive(Serialize)]
struct SkippedJson<'a> {
    path: String,
    cause: String,
    #[serde(flatten)]
    review: Option<UnplacedReview<'a>>,
}

impl<'a> Json<'a> {
    /// For the dry run of a load.
    pub fn for_review(summary: &'a Summary) -> Self {
        let mut json = Self::of(summary);
        for (json, scene) in json.scenes.iter_mut().zip(&summary.scenes) {
            json.review = Some(SceneReview::of(scene, summary));
        }
        for (json, rejected) in json.rejects.iter_mut().zip(&summary.rejects) {
            json.review = Some(RejectReview::of(rejected, summary));
        }
        for (json, skipped) in json.skipped.iter_mut().zip(&summary.skipped) {
            json.review = Some(UnplacedReview::of(&skipped.path, summary));
        }
        json
    }

    pub fn of(summary: &'a Summary) -> Self {
        let scene_json = |scene: &'a SceneReport| SceneJson {
            action: scene.action,
            id: scene.id,
            path: scene.path().display().to_string(),
            theme: &scene.layer().theme,
            vintage: scene.layer().vintage,
            from: scene.former_layer.as_ref().map(ToString::to_string),
            placed: scene.placed(),
            scale: scene.scale(),
            zones: scene.zones(),
            decisions: scene,
            review: None,
        };
        let reject_json = |rejected: &Rejected| RejectJson {
            path: rejected.path.display().to_string(),
            cause: advice::loader::rejection(rejected),
            problem: advice::question::problem(&rejected.cause),
            review: None,
        };
        let skipped_json = |file: &Skipped| SkippedJson {
            path: file.path.display().to_string(),
            cause: file.reason.to_string(),
            review: None,
        };
        Self {
            scenes: summary.scenes.iter().map(scene_json).collect(),
            rejects: summary.rejects.iter().map(reject_json).collect(),
            skipped: summary.skipped.iter().map(skipped_json).collect(),
            notes: summary.notes.iter().map(advice::loader::note).collect(),
            plain_notes: summary.notes.iter().map(ToString::to_string).collect(),
            alignments: summary.alignments.iter().map(AlignmentJson::of).collect(),
            balances: &summary.balances,
            steps_in: summary.steps.iter().map(ToString::to_string).collect(),
            mirrors_down: &summary.mirror_problems,
            cost: summary.cost,
            original_bytes: summary.original_bytes,
            carried_tiles: summary.carried_tiles,
            commit: summary.commit,
            waiting_for_shards: &summary.waiting_for_shards,
        }
    }
}

fn decisions_by_subject<S: Serializer>(scene: &SceneReport, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(decisions::of(scene).map(|finding| (finding.subject, advice::loader::finding(finding))))
}
