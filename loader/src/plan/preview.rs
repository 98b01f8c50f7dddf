//! Says what carrying a plan out would do.

use terra_grid::ThemeName;
use terra_warehouse::Snapshot;

use super::commit::settle;
use super::cost::{self};
use super::edit::{Edit, Plan};
use super::originals;
use super::shard::Shard;
use super::summary::{SceneAction, SceneReport, Summary, notes_on, summarise};
use crate::context::Context;
use crate::report::Error;

/// The dry run of any plan. `base` is `None` before there is a warehouse.
pub fn preview(
    mut plan: Plan,
    shard: Option<Shard>,
    base: Option<&Snapshot>,
    context: &Context,
) -> Result<Summary, Error> {
    let mut carried_tiles = 0;
    if let Some(base) = base {
        settle(&mut plan, base, context)?;
        carried_tiles = plan.carries.size(base)?.tiles;
    }
    if let Some(shard) = shard {
        shard.take_share(&mut plan.edits)?;
    }
    let original_bytes = originals::estimate(&plan.edits, base, context)?;
    let mut cost = cost::estimate(&plan, base, context)?;
    cost.bytes += original_bytes;
    let report = |edit: &Edit| match edit {
        Edit::Add { new, .. } => SceneReport::of_revision(None, new, None, true),
        Edit::Revise { old, new, .. } | Edit::Carry { old, new } | Edit::Relabel { old, new } => {
            SceneReport::of_revision(Some(old), new, Some(old.id), edit.needs_cut())
        }
        Edit::Remove { old } => SceneReport::of_stored(old, SceneAction::Withdrawn),
    };
    let scenes = plan.edits.iter().map(report).collect();
    plan.notes.extend(notes_on(&plan.holes));
    let summary = summarise(scenes, &plan.unchanged, plan.rejects, plan.skipped, plan.notes);
    let is_private =
        |theme: &&ThemeName| plan.make_private.contains(*theme) || base.is_some_and(|base| base.is_private(theme));
    let private_themes = summary.scenes.iter().map(|scene| &scene.layer().theme).filter(is_private).cloned().collect();
    Summary {
        cost,
        original_bytes,
        carried_tiles,
        alignments: plan.alignments,
        balances: plan.balances,
        private_themes,
        ..summary
    }
    .for_intent(plan.intent)
}
