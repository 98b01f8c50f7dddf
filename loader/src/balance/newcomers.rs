//! Keeps a balanced layer balanced. The scenes that a change brings into it, or redraws in it, are fitted to their
//! neighbours and laid over them. The neighbours stay as they are, so the change still cuts only its own ground.

use std::collections::{BTreeMap, HashSet};

use terra_grid::{Kind, Layer};
use terra_reader::gdal::Demand;
use terra_warehouse::{SceneId, SceneQuery, Snapshot};

use super::block::{self, IfDamaged};
use super::member::{Member, Part, field_of};
use crate::context::Context;
use crate::pixels::Decoded;
use crate::plan::{self, Edit, Plan};
use crate::report::{Error, Note, NoteKind};
use crate::scene::LoadedScene;

pub fn fit_newcomers(plan: &mut Plan, base: &Snapshot, context: &Context) -> Result<(), Error> {
    // It takes whole files, and changes neither what is loaded nor what that costs.
    if context.demand == Demand::Samples {
        return Ok(());
    }
    let mut by_layer: BTreeMap<Layer, Vec<usize>> = BTreeMap::new();
    for (place, edit) in plan.edits.iter().enumerate() {
        if let Some(new) = edit.revision().filter(|_| is_newcomer(edit)) {
            by_layer.entry(new.description.layer.clone()).or_default().push(place);
        }
    }
    let redrawn: HashSet<SceneId> =
        plan.edits.iter().filter(|edit| edit.changes_pixels()).filter_map(Edit::old).map(|old| old.id).collect();

    for (layer, places) in by_layer {
        let has_lost_balance = |place: &usize| {
            let edit = &plan.edits[*place];
            edit.old().is_some_and(|old| old.recipe.balance.is_some()) && !matches!(edit, Edit::Carry { .. })
        };
        if places.iter().any(has_lost_balance) || is_balanced(&layer, &redrawn, base)? {
            fit_in_layer(layer, &places, plan, base, context)?;
        }
    }
    Ok(())
}

/// A photo that has no balance for the layer that it will be in.
fn is_newcomer(edit: &Edit) -> bool {
    let Some(new) = edit.revision() else { return false };
    let changes_layer = edit.old().is_some_and(|old| old.description.layer != new.description.layer);
    new.description.kind == Kind::Photo && edit.changes_pixels() && (new.recipe.balance.is_none() || changes_layer)
}

/// A layer is balanced as a whole, so a few of the scenes that stay in it speak for all.
fn is_balanced(layer: &Layer, redrawn: &HashSet<SceneId>, base: &Snapshot) -> Result<bool, Error> {
    const WITNESSES: usize = 3;
    if base.zones(layer).is_empty() {
        return Ok(false);
    }
    let scenes = base.scan(SceneQuery::in_layer(layer, None));
    for scene in scenes.filter(|scene| !scene.as_ref().is_ok_and(|scene| redrawn.contains(&scene.id))).take(WITNESSES) {
        if scene?.seam.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn fit_in_layer(
    layer: Layer,
    places: &[usize],
    plan: &mut Plan,
    base: &Snapshot,
    context: &Context,
) -> Result<(), Error> {
    let can_draw = |scene: &LoadedScene| context.can_draw(&scene.description, &scene.recipe, &scene.content_hash);
    let joins_layer =
        |edit: &Edit| is_newcomer(edit) && edit.revision().is_some_and(|new| new.description.layer == layer);
    let mut neighbours = plan::neighbours(&plan.edits, joins_layer, base)?;
    neighbours.retain(|near| near.after.description.layer == layer && near.after.description.kind == Kind::Photo);

    let mut newcomers = Vec::new();
    for &place in places {
        let edit = &plan.edits[place];
        let Some(new) = edit.revision() else { continue };
        if let Edit::Carry { old, .. } = edit
            && !can_draw(old)?
        {
            continue;
        }
        // Scenes that are all moved together have nothing to be fitted to, and keep what they were matched with.
        let part = match edit.old() {
            Some(old) if neighbours.is_empty() && old.recipe.balance.is_some() && old.has_colours_of(new) => {
                Part::Moved(field_of(old)?)
            }
            _ => Part::Free,
        };
        newcomers.push((place, Member::new(new.clone(), edit.old().map(|old| old.id), part)));
    }
    if newcomers.is_empty() {
        return Ok(());
    }
    newcomers.sort_by_key(|(_, member)| !matches!(member.part, Part::Free));
    let (places, mut members): (Vec<usize>, Vec<Member>) = newcomers.into_iter().unzip();
    for near in &neighbours {
        // A link that has expired must not keep a neighbour from being loaded.
        members.push(Member::neighbour(&near.after, can_draw(&near.after).unwrap_or(false))?);
    }

    let balances = block::solve(members, None, IfDamaged::LeaveOut, base, context)?.balances;
    let mut scenes = 0;
    for (place, balance) in places.into_iter().zip(balances).filter(|(_, balance)| balance.is_some()) {
        let edit = &mut plan.edits[place];
        if let Edit::Carry { old, new } = edit {
            *edit = Edit::Revise { old: old.clone(), new: new.clone(), decoded: Decoded::default() };
        }
        if let Some(new) = edit.revision_mut() {
            new.set_balance(balance);
            scenes += 1;
        }
    }
    if scenes > 0 {
        plan.notes.push(Note::general(NoteKind::FittedToNeighbours { layer, scenes }));
    }
    Ok(())
}
