//! Plans the balancing of whole vintages, or takes their balance away.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use terra_grid::{Kind, Layer, Vintage};
use terra_mosaic::SceneCutter;
use terra_warehouse::Snapshot;

use super::block::{self, IfDamaged};
use super::member::{Member, Part};
use super::reference::Reference;
use crate::context::Context;
use crate::pixels::{Decoded, SceneReader};
use crate::plan::{Edit, Guards, Intent, Plan};
use crate::report::{Balanced, Error};
use crate::scene::{Balance, LoadedScene};
use crate::selector::Selector;

#[derive(Clone, Debug)]
pub struct BalanceOptions {
    /// A theme, or `THEME@VINTAGE`.
    pub layer: String,
    pub colours: Colours,
    pub guards: Guards,
}

/// The colours that the scenes are to have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Colours {
    /// Even, and on the whole as they were.
    Even,
    /// Even, and like those of this layer.
    Matching(String),
    /// Those of their files, with no seams.
    Original,
}

pub fn plan(
    options: &BalanceOptions,
    base: &Snapshot,
    cutter: Box<dyn SceneCutter>,
    context: &Context,
) -> Result<Plan, Error> {
    let layers = layers_named(&options.layer, base)?;
    let reference = match &options.colours {
        Colours::Matching(name) => Some(Reference::named(name, &layers, base, cutter)?),
        Colours::Even | Colours::Original => None,
    };
    // A survey takes many days, and each day is a vintage. Another year is another survey.
    let mut years: BTreeMap<Vintage, Vec<Layer>> = BTreeMap::new();
    for layer in layers {
        years.entry(layer.vintage.whole_year()).or_default().push(layer);
    }

    let mut plan = Plan { guards: options.guards, intent: Intent::Correct, ..Plan::default() };
    for layers in years.into_values() {
        let mut scenes = context.in_pool(|| Selector::Layers(layers.clone()).loaded_scenes(base))?;
        if options.colours == Colours::Original {
            plan.unchanged.extend(scenes.extract_if(.., |scene| scene.recipe.balance.is_none()));
            require_files(&scenes, context)?;
            let no_balances = vec![None; scenes.len()];
            revise(scenes, no_balances, &mut plan, context);
            continue;
        }

        require_files(&scenes, context)?;
        // The solve is then the same whatever their ids, which depend on the layer that each was first loaded into.
        scenes.sort_by(|a, b| {
            (a.description.layer.vintage, &a.description.name).cmp(&(b.description.layer.vintage, &b.description.name))
        });
        let members = scenes.iter().map(|scene| Member::new(scene.revision(), Some(scene.id), Part::Free)).collect();
        let solution = block::solve(members, reference.as_ref(), IfDamaged::Fail, base, context)?;
        let [difference_before, difference_after] = solution.differences;
        plan.balances.push(Balanced {
            layers,
            scenes: scenes.len(),
            difference_before,
            difference_after,
            alone: solution.alone,
            unmatched: reference.is_some().then_some(solution.unmatched),
        });
        revise(scenes, solution.balances, &mut plan, context);
    }

    if let Some(reference) = reference
        && plan.balances.iter().all(|block| block.unmatched == Some(block.scenes))
    {
        return Err(Error::NothingToMatch { layer: options.layer.clone(), reference: reference.name });
    }
    Ok(plan)
}

fn layers_named(name: &str, base: &Snapshot) -> Result<Vec<Layer>, Error> {
    let layers = match Selector::by_name(name, base)? {
        Some(Selector::Layers(layers)) => layers,
        Some(Selector::Scene(_)) => return Err(Error::BalancingOneScene(name.to_owned())),
        Some(Selector::Path(_)) | None => Vec::new(),
    };
    match layers.first().and_then(|layer| base.theme(&layer.theme)).map(|summary| &summary.theme) {
        None => Err(Error::NoSuchLayer(name.to_owned())),
        Some(theme) if !base.is_own(&theme.name) => Err(Error::BeyondProjects(theme.name.clone())),
        Some(theme) if theme.kind != Kind::Photo => {
            Err(Error::NotPhotos { theme: theme.name.clone(), kind: theme.kind })
        }
        Some(_) => Ok(layers),
    }
}

fn require_files(scenes: &[LoadedScene], context: &Context) -> Result<(), Error> {
    let path_if_gone = |scene: &LoadedScene| {
        let is_there = context.can_draw(&scene.description, &scene.recipe, &scene.content_hash)?;
        Ok((!is_there).then(|| scene.path().to_owned()))
    };
    let gone = || scenes.par_iter().map(path_if_gone).filter_map(Result::transpose).collect::<Result<Vec<_>, Error>>();
    let gone = context.in_pool(gone)?;
    if gone.is_empty() { Ok(()) } else { Err(Error::NeedsEveryFile { gone }) }
}

fn revise(scenes: Vec<LoadedScene>, balances: Vec<Option<Arc<Balance>>>, plan: &mut Plan, context: &Context) {
    let mut changed = Vec::new();
    for (scene, balance) in scenes.into_iter().zip(balances) {
        if scene.recipe.balance == balance {
            plan.unchanged.push(scene);
        } else {
            changed.push((scene, balance));
        }
    }
    let edit = |(old, balance): (LoadedScene, _)| {
        let mut new = old.revision();
        new.set_balance(balance);
        // It only tells the cutter how the file is best read. The cutter meets any error again.
        let reader = SceneReader::for_recipe(&context.readers, &old.description.source_to_draw(), &old.recipe);
        let decoded = reader.layout().map(|layout| Decoded::of(layout, Arc::default())).unwrap_or_default();
        Edit::Revise { old, new, decoded }
    };
    context.in_pool(|| plan.edits.par_extend(changed.into_par_iter().map(edit)));
}
