//! A tile that gives no unit is not taken for metres beside tiles of its own delivery that are in feet.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use terra_grid::{Bounds, Layer};
use terra_warehouse::{SceneQuery, Snapshot};

use super::addition::Candidate;
use crate::inspect::RescaleChoice;
use crate::report::{Error, Rejected, Rejection};
use crate::scene::{Description, LoadedScene, Rescale};

/// Holds both kinds of foot, in metres.
const FOOT_M: std::ops::Range<f64> = 0.3047..0.3049;
/// Stored tiles count as neighbours this far away, in degrees: about a hundred metres.
const NEIGHBOUR_REACH: f64 = 0.001;

/// Rejects those of a layer's candidates whose folder has given that layer heights in feet.
pub fn reject(
    layer: &Layer,
    candidates: &mut Vec<Candidate>,
    base: Option<&Snapshot>,
    rejects: &mut Vec<Rejected>,
) -> Result<(), Error> {
    let at_risk = candidates.iter().filter(|candidate| assumes_metres(candidate));
    let boxes = at_risk.map(|candidate| candidate.inspection.description.footprint.bounds);
    let Some(bounds) = boxes.reduce(|all, one| all.union(&one)) else { return Ok(()) };

    let mut folders_in_feet = BTreeSet::new();
    for Candidate { inspection, .. } in candidates.iter() {
        if matches!(inspection.recipe.rescale, RescaleChoice::Decided(rescale) if is_in_feet(rescale)) {
            folders_in_feet.extend(folder_stating_unit(&inspection.description));
        }
    }
    if let Some(base) = base {
        let near = Bounds::wrapping(&bounds.unwrapped().grown(NEIGHBOUR_REACH));
        for stored in LoadedScene::matching(base, &SceneQuery::in_layer(layer, Some(near)))? {
            if is_in_feet(stored.recipe.rescale) {
                folders_in_feet.extend(folder_stating_unit(&stored.description));
            }
        }
    }

    candidates.retain(|candidate| {
        let path = candidate.inspection.description.path();
        let is_beside_feet = path.parent().is_some_and(|folder| folders_in_feet.contains(folder));
        let is_rejected = is_beside_feet && assumes_metres(candidate);
        if is_rejected {
            rejects.push(Rejected::new(path, Rejection::NeighboursInFeet));
        }
        !is_rejected
    });
    Ok(())
}

fn assumes_metres(candidate: &Candidate) -> bool {
    candidate.replaces.is_none() && candidate.inspection.assumes_metres
}

fn is_in_feet(rescale: Rescale) -> bool {
    matches!(rescale, Rescale::Heights { scale, .. } if FOOT_M.contains(&scale.abs()))
}

/// A unit that a person gave for some files says nothing of the others.
fn folder_stating_unit(scene: &Description) -> Option<PathBuf> {
    scene.path().parent().filter(|_| scene.settings.height_unit.is_none()).map(Path::to_owned)
}
