//! The guard against holes.
//!
//! Hidden pixels are not stored. If a scene is removed, those beneath it are drawn again from their sources, and where
//! a source has gone there is nothing to draw.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use geo::{Area, BooleanOps};
use terra_warehouse::{SceneQuery, Snapshot};

use super::edit::{Edit, GoneSources, Plan};
use crate::context::Context;
use crate::report::{Error, Note, NoteKind};
use crate::scene::LoadedScene;

/// Refuses a plan that would leave holes or, if it accepts them, notes each one.
pub fn guard(plan: &mut Plan, base: &Snapshot, context: &Context) -> Result<(), Error> {
    let gone = uncovered_sources(&plan.edits, base, context)?;
    if !gone.is_empty() && plan.gone_sources == GoneSources::Refuse {
        return Err(Error::WouldUncover { gone: gone.into_iter().collect() });
    }
    plan.notes.extend(gone.iter().map(|path| Note::about(path, NoteKind::HasHole)));
    Ok(())
}

/// The gone sources whose pixels the removed scenes may hide, or may be mixed up with.
fn uncovered_sources(edits: &[Edit], base: &Snapshot, context: &Context) -> Result<BTreeSet<PathBuf>, Error> {
    let edited: HashSet<_> = edits.iter().filter_map(Edit::old).map(|scene| scene.id).collect();
    let mut gone = BTreeSet::new();
    for edit in edits {
        let Edit::Remove { old: removed } = edit else { continue };
        let layer = &removed.description.layer;
        let query = SceneQuery::in_layer(layer, Some(removed.description.footprint.bounds));
        for other in base.scenes(&query)?.into_iter().filter(|other| !edited.contains(&other.id)) {
            let other = LoadedScene::read(base, other)?;
            if !is_safely_above(&other, removed)
                && overlaps(&other, removed)
                && !context.is_intact(&other.description, &other.content_hash)
            {
                gone.insert(other.path().to_owned());
            }
        }
    }
    Ok(gone)
}

/// Whether the stored pixels within `upper` are all its own, or can be told from `lower`'s.
fn is_safely_above(upper: &LoadedScene, lower: &LoadedScene) -> bool {
    let has_own_tiles = upper.description.scale < lower.description.scale;
    upper.stacking_order() > lower.stacking_order() && (upper.recipe.band_mapping.is_opaque() || has_own_tiles)
}

/// Neighbours that only abut overlap by rounding, so it takes more than half a row of the removed scene's pixels.
fn overlaps(other: &LoadedScene, removed: &LoadedScene) -> bool {
    let outline = &removed.description.footprint.outline;
    let row_area = outline.unsigned_area() / f64::from(removed.recipe.georeference.height);
    other.description.footprint.outline.intersection(outline).unsigned_area() > row_area / 2.0
}
