//! The tiles of one delivery are of one kind.
//!
//! Where nothing names a band, its values decide whether it is heights, and one tile's may mislead: a marsh is within
//! ±1, like an index. Such a tile is rejected, so that it leaves no silent hole in its theme.

use std::collections::BTreeMap;
use std::path::PathBuf;

use terra_grid::Kind;

use super::addition::Candidate;
use crate::inspect::RescaleChoice;
use crate::report::{Rejected, Rejection};
use crate::scene::{BandMapping, Description, LoadedScene, Rescale};

/// A folder, and what is left of a file's name without its digits.
type Series = (Option<PathBuf>, String);

/// Rejects each new scene of one deep band unless most of its series has its kind. `unchanged` are the load's other scenes.
pub fn reject(candidates: &mut Vec<Candidate>, unchanged: &[LoadedScene], rejects: &mut Vec<Rejected>) {
    let new = candidates.iter().filter_map(new_series);
    let stored = unchanged.iter().filter(|scene| scene.recipe.rescale != Rescale::Plain);
    let stored = stored.filter_map(|scene| series(&scene.description, &scene.recipe.band_mapping));
    // How many more of each series are relief than are not.
    let mut leads: BTreeMap<Series, i64> = BTreeMap::new();
    for (series, vote) in new.chain(stored) {
        *leads.entry(series).or_default() += vote;
    }

    candidates.retain(|candidate| {
        let is_outvoted = new_series(candidate).is_some_and(|(series, vote)| vote * leads[&series] <= 0);
        let is_odd = is_outvoted && candidate.replaces.is_none();
        if is_odd {
            rejects.push(Rejected::new(candidate.inspection.description.path(), Rejection::KindInDoubt));
        }
        !is_odd
    });
}

fn new_series(Candidate { inspection, .. }: &Candidate) -> Option<(Series, i64)> {
    let is_deep = inspection.recipe.rescale != RescaleChoice::Decided(Rescale::Plain);
    series(&inspection.description, &inspection.recipe.band_mapping).filter(|_| is_deep)
}

/// With its vote: 1 for relief, else −1. `None` if its kind was not guessed from one band.
fn series(scene: &Description, mapping: &BandMapping) -> Option<(Series, i64)> {
    if mapping.bands.len() != 1 || scene.settings.kind.is_some() {
        return None;
    }
    let letters = scene.name.chars().filter(|character| !character.is_ascii_digit()).collect();
    let folder = scene.path().parent().map(PathBuf::from);
    Some(((folder, letters), if scene.kind == Kind::Relief { 1 } else { -1 }))
}
