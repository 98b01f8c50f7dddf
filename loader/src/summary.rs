//! The report on a load, a dry run or a withdrawal.

use serde::Serialize;
use terra_grid::{Scale, ThemeName, Vintage, Zone};
use terra_warehouse::{Reject, Scene, SceneId};

use crate::cut::{Estimate, Findings};
use crate::plan::{Addition, Plan};

/// What a load, a dry run or a withdrawal did.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub scenes: Vec<SceneReport>,
    pub rejects: Vec<Reject>,
    pub notes: Vec<String>,
    /// A line for each mirror that could not take the change.
    pub mirrors_down: Vec<String>,
    /// Tiles cut, the bytes that each mirror gained, and the time taken. For a dry run, estimates.
    #[serde(flatten)]
    pub cost: Estimate,
    /// `None` if nothing was recorded.
    pub commit: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct SceneReport {
    pub action: Action,
    /// A dry run does not read whole files, so it does not know a new scene's id.
    pub id: Option<SceneId>,
    pub path: String,
    pub theme: ThemeName,
    pub vintage: Vintage,
    pub scale: Scale,
    pub zones: Vec<Zone>,
    /// What was decided and why, by subject.
    #[serde(serialize_with = "as_map")]
    pub decisions: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Added,
    Replaced,
    Relinked,
    /// Its attribution changed.
    Updated,
    Unchanged,
    Withdrawn,
}

fn as_map<S: serde::Serializer>(pairs: &[(&'static str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().cloned())
}

impl SceneReport {
    pub(crate) fn of(scene: &Scene, action: Action) -> Self {
        let (theme, vintage, path) = (scene.layer.theme.clone(), scene.layer.vintage, scene.path.display().to_string());
        Self {
            action,
            id: Some(scene.id),
            path,
            theme,
            vintage,
            scale: scene.scale,
            zones: scene.zones.clone(),
            decisions: Vec::new(),
        }
    }
}

pub(crate) fn summarise(plan: &Plan, findings: &Findings) -> Summary {
    let mut summary = Summary::of(findings);
    summary.notes.extend(plan.notes.iter().cloned());
    summary.rejects = plan
        .rejects
        .iter()
        .map(|(path, fault)| Reject { path: path.display().to_string(), cause: fault.to_string(), public_cause: None })
        .collect();
    for Addition { surveyed, replaces, .. } in &plan.added {
        let report =
            SceneReport::of(&surveyed.scene, if replaces.is_some() { Action::Replaced } else { Action::Added });
        if let Some(cause) = findings.failed.get(&surveyed.scene.id) {
            summary.rejects.push(Reject { path: report.path, cause: cause.clone(), public_cause: None });
            continue;
        }
        let replaced = replaces.as_ref().map(|old| format!("replaces its old version, {}", old.id));
        summary.notes.extend(surveyed.notes.iter().chain(&replaced).map(|note| format!("{}: {note}", report.path)));
        summary.scenes.push(SceneReport { decisions: surveyed.reasons.0.clone(), ..report });
    }
    let updated = plan
        .updated
        .iter()
        .map(|(scene, has_moved)| SceneReport::of(scene, if *has_moved { Action::Relinked } else { Action::Updated }));
    summary.scenes.extend(updated.chain(plan.unchanged.iter().map(|scene| SceneReport::of(scene, Action::Unchanged))));
    summary
}

impl Summary {
    pub(crate) fn of(findings: &Findings) -> Self {
        let missing = findings
            .missing
            .iter()
            .map(|path| format!("{path}: moved or changed, so its stored pixels stood in for it"));
        let resumed = findings.resumed.then(|| "resumed an interrupted run".to_owned());
        Self {
            notes: resumed.into_iter().chain(missing).collect(),
            cost: Estimate { tiles: findings.tiles, ..Estimate::default() },
            ..Self::default()
        }
    }
}
