//! What a plan is expected to cost, and the guard against filling the mirrors.

use rayon::prelude::*;

use super::edit::Edit;
use super::trees;
use crate::context::Context;
use crate::cut::{self, Cost, CutScene, DirtyArea, Tree};
use crate::pixels::Decoded;
use crate::report::Error;
use crate::scene::Revision;

const BYTES_PER_MB: u64 = 1_000_000;

pub fn estimate(edits: &[Edit], context: &Context) -> Result<Cost, Error> {
    let decode_seconds = to_draw(edits).iter().map(|(_, decoded)| decoded.seconds).sum();
    cut::estimate(&trees_of(edits, context)?, decode_seconds, context)
}

/// Samples are cut only if the edits might not fit.
pub fn guard_room(edits: &[Edit], free_bytes: u64, context: &Context) -> Result<(), Error> {
    let trees = trees_of(edits, context)?;
    if cut::max_bytes(&trees) <= free_bytes as f64 {
        return Ok(());
    }
    let needed_bytes = cut::estimate(&trees, 0.0, context)?.bytes;
    if needed_bytes <= free_bytes {
        return Ok(());
    }
    Err(Error::NoRoom { needed_mb: needed_bytes.div_ceil(BYTES_PER_MB), free_mb: free_bytes / BYTES_PER_MB })
}

/// The scenes that will be drawn whole.
fn to_draw(edits: &[Edit]) -> Vec<(&Revision, &Decoded)> {
    let mut scenes = Vec::new();
    for edit in edits.iter().filter(|edit| edit.needs_cut()) {
        if let Edit::Add { new, decoded } | Edit::Revise { new, decoded, .. } = edit {
            scenes.push((new, decoded));
        }
    }
    scenes
}

fn trees_of(edits: &[Edit], context: &Context) -> Result<Vec<Tree>, Error> {
    let in_zones = |(revision, decoded): (&Revision, &Decoded)| {
        trees::in_zones(CutScene::added(revision, decoded.clone(), context), |_| DirtyArea::Everything)
    };
    let scenes: Vec<Vec<_>> =
        context.in_pool(|| to_draw(edits).into_par_iter().map(in_zones).collect::<Result<_, _>>())?;
    Ok(trees::without_neighbours(scenes.into_iter().flatten().collect()))
}
