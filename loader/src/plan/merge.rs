//! Merges staged segments with those of a loader that committed first.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use terra_grid::{Layer, Node, TileKey, Zone};
use terra_warehouse::{Change, Overlap};

use super::node_set::NodeSet;
use crate::report::Error;

/// The tiles that both sides changed, by tree.
pub type Contested = HashMap<(Layer, Zone), NodeSet>;

/// Takes each tile from whichever side changed it. The contested tiles keep ours, and must be cut again.
pub fn merge(change: &Change, overlap: &Overlap) -> Result<Contested, Error> {
    let mut contested = Contested::new();
    for (layer, square) in &overlap.squares {
        let ours = BTreeMap::from_iter(change.segment_tiles(layer, *square)?);
        let theirs = BTreeMap::from_iter(change.base().segment_tiles(layer, *square)?);
        let before = BTreeMap::from_iter(overlap.former_base.segment_tiles(layer, *square)?);
        let keys: BTreeSet<TileKey> = ours.keys().chain(theirs.keys()).chain(before.keys()).copied().collect();

        let mut merged = Vec::new();
        for key in keys {
            let we_changed = ours.get(&key) != before.get(&key);
            let they_changed = theirs.get(&key) != before.get(&key);
            if we_changed && they_changed {
                contested.entry((layer.clone(), key.zone())).or_default().insert(Node::from(key));
            }
            let side = if we_changed { &ours } else { &theirs };
            if let Some(tile) = side.get(&key) {
                merged.push((key, tile.clone()));
            }
        }
        change.put_segment(layer, *square, merged)?;
    }
    Ok(contested)
}
