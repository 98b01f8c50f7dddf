//! Plans corrections to stored scenes, which leave the tiles as a load with the new settings would have made them.
//!
//! | Step | Module |
//! |---|---|
//! | Work out each scene's new settings, fields, layer and date | `correction`, `draft` |
//! | Find the deep scenes whose new layer has another stretch | `stretch` |
//! | Inspect the files of those whose recipe may change | `reinspect` |
//! | Keep private scenes private, and a file once in each layer | `privacy`, `twins` |
//! | Hold them to their layers as a load does: kind, stretch, scale and clashes | `load/` |
//! | Give them their places in the stack | `top`, `restack` |

mod correction;
mod draft;
mod privacy;
mod reinspect;
mod restack;
mod stretch;
mod top;
mod twins;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use terra_grid::ThemeName;
use terra_warehouse::{Privacy, SceneId, Snapshot, ThemeSummary};

pub use self::correction::Correction;
use self::draft::Draft;
use crate::balance;
use crate::context::Context;
use crate::find::StoredFiles;
use crate::load::{self, Addition, Afresh, Candidate};
use crate::plan::{Edit, Guards, Intent, Plan};
use crate::report::{Error, Note, NoteKind, SettingName};
use crate::scene::{Description, LoadedScene, SettingsKnown};
use crate::selector;

#[derive(Clone, Debug, Default)]
pub struct EditOptions {
    /// Each is a layer, a scene's id, or the path of a file, zip or folder, which need not exist any more.
    pub selectors: Vec<PathBuf>,
    pub correction: Correction,
    /// `Private` makes the scenes' themes private. `Public` lets private scenes move to a public theme.
    pub privacy: Option<Privacy>,
    pub guards: Guards,
}

/// What holds for all of a plan's corrections.
#[derive(Clone, Copy)]
pub struct Terms {
    /// As in [`EditOptions`].
    pub privacy: Option<Privacy>,
    pub guards: Guards,
    pub intent: Intent,
}

/// One correction, for all the selected scenes or for none.
pub fn plan(options: &EditOptions, base: &Snapshot, context: &Context) -> Result<Plan, Error> {
    let scenes = context.in_pool(|| selector::select(&options.selectors, None, base))?;
    let pictures: HashSet<_> = scenes.iter().map(|scene| &scene.content_hash).collect();
    options.correction.settings.check_suit_pictures(pictures.len())?;
    let corrections = scenes.into_iter().map(|scene| (scene, &options.correction)).collect();
    let terms = Terms { privacy: options.privacy, guards: options.guards, intent: Intent::Correct };
    plan_each(corrections, terms, base, context)
}

/// Each scene may be given once. One that cannot be corrected is among the plan's rejects, if the intent allows any.
pub fn plan_each(
    corrections: Vec<(LoadedScene, &Correction)>,
    terms: Terms,
    base: &Snapshot,
    context: &Context,
) -> Result<Plan, Error> {
    let mut plan = Plan { guards: terms.guards, intent: terms.intent, ..Plan::default() };
    let mut files = StoredFiles::new(&context.scratch);
    let mut drafts = Vec::with_capacity(corrections.len());
    for (scene, correction) in corrections {
        let draft = Draft::new(with_exact_settings(scene, &mut files), correction, context.today());
        plan.notes.extend(note_on_kept_cutline(&draft));
        drafts.push(draft);
    }
    if terms.privacy == Some(Privacy::Private) {
        plan.make_private = privacy::themes_to_hide(&drafts, base)?;
    }
    stretch::match_layers(&mut drafts, base)?;
    let ids_where = |test: fn(&Draft) -> bool| -> HashSet<SceneId> {
        drafts.iter().filter(|draft| test(draft)).map(|draft| draft.old.id).collect()
    };
    let tops = ids_where(|draft| draft.correction.goes_on_top);
    let stretches = ids_where(|draft| draft.needs_stretch);

    let candidates = reinspect::make_candidates(drafts, &mut files, &mut plan, context)?;
    let candidates = privacy::keep_private(candidates, terms.privacy, &mut plan, base);
    let candidates = twins::reject(candidates, base, &mut plan.rejects)?;
    let kinds = if terms.intent == Intent::Correct { whole_themes(&candidates, base) } else { HashSet::new() };
    let additions = load::fit_in(candidates, &Afresh { stretches, kinds }, Some(base), &mut plan.rejects)?;
    let additions = load::reject_clashes(additions, &[], Some(base), context, &mut plan.rejects)?;
    add_edits(additions, &mut plan);

    top::raise(&tops, &mut plan, base)?;
    restack::keep_order_of_gone_scenes(&mut plan, context)?;
    restack::within_layers(&mut plan, base, context)?;
    set_aside_unchanged(&mut plan);
    if terms.intent == Intent::Correct && !plan.rejects.is_empty() {
        plan.rejects.sort_by(|a, b| a.path.cmp(&b.path));
        return Err(Error::Refused(plan.rejects));
    }
    load::settle_fill(&mut plan, Some(base), context)?;
    balance::fit_newcomers(&mut plan, base, context)?;
    Ok(plan)
}

/// Whether a plan can be committed on top of another loader's change to its themes. Scenes that change layer were held
/// against all that was in both layers.
pub fn survives_overtaking(plan: &Plan) -> bool {
    let stays = |edit: &Edit| {
        edit.old().zip(edit.revision()).is_none_or(|(old, new)| old.description.layer == new.description.layer)
    };
    plan.edits.iter().all(stays)
}

/// The settings of a record of the first version can be proven only while the scene is in the layer that it was loaded into.
fn with_exact_settings(scene: LoadedScene, files: &mut StoredFiles) -> LoadedScene {
    if scene.description.settings_known == SettingsKnown::All {
        return scene;
    }
    match files.file_of(&scene.description) {
        Ok(file) => scene.with_exact_settings(file.sidecars.stamps(files.scratch())),
        Err(_) => scene,
    }
}

fn note_on_kept_cutline(Draft { old, correction, .. }: &Draft) -> Option<Note> {
    let is_named = correction.drops(SettingName::Cutline) || correction.settings.cutline.is_some();
    let is_kept = correction.resets && old.description.settings.cutline.is_some() && !is_named;
    is_kept.then(|| Note::about(old.path(), NoteKind::KeepsCutline))
}

/// The themes of which every scene is a candidate, so that they may change their kind.
fn whole_themes(candidates: &[Candidate], base: &Snapshot) -> HashSet<ThemeName> {
    let mut counts: BTreeMap<&ThemeName, u64> = BTreeMap::new();
    for old in candidates.iter().flat_map(|candidate| &candidate.replaces) {
        *counts.entry(&old.description.layer.theme).or_default() += 1;
    }
    counts.retain(|theme, scenes| *scenes == scene_count(theme, base));
    counts.into_keys().cloned().collect()
}

fn scene_count(theme: &ThemeName, base: &Snapshot) -> u64 {
    base.theme(theme).map_or(0, ThemeSummary::scene_count)
}

fn add_edits(additions: Vec<Addition>, plan: &mut Plan) {
    for Addition { revision: new, replaces, notes, decoded } in additions {
        let Some(old) = replaces else { continue };
        plan.notes.extend(notes.into_iter().map(|kind| Note::about(new.path(), kind)));
        let only_changes_layer = old.has_picture_of(&new) && !old.has_pixels_of(&new);
        plan.edits.push(if only_changes_layer { Edit::Carry { old, new } } else { Edit::Revise { old, new, decoded } });
    }
}

/// Other stamps or findings are no change.
fn says_the_same(old: &Description, new: &Description) -> bool {
    old.settings == new.settings
        && old.fields == new.fields
        && old.captured == new.captured
        && old.original == new.original
}

/// A scene may have been on top already, or come out of its inspection as it was.
fn set_aside_unchanged(plan: &mut Plan) {
    for edit in std::mem::take(&mut plan.edits) {
        match edit {
            Edit::Relabel { old, new } if says_the_same(&old.description, &new.description) => plan.unchanged.push(old),
            other => plan.edits.push(other),
        }
    }
}
