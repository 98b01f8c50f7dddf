//! Merges staged segments with those of a loader that committed first.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use terra_grid::{Layer, Zone};
use terra_warehouse::{Change, Overlap};

use super::node::Node;
use crate::Error;
use crate::shard::Area;

/// Takes each tile from whichever side changed it. Gives the tiles that both changed, which must be cut again.
pub fn merge(change: &Change, overlap: &Overlap) -> Result<HashMap<(Layer, Zone), Area>, Error> {
    let mut contested: HashMap<_, Area> = HashMap::new();
    for (layer, square) in &overlap.squares {
        let sides = [
            change.segment_tiles(layer, *square)?,
            change.base().segment_tiles(layer, *square)?,
            overlap.former_base.segment_tiles(layer, *square)?,
        ];
        let [mut ours, mut theirs, before] = sides.map(BTreeMap::from_iter);
        let mut merged = Vec::new();
        for key in ours.keys().chain(theirs.keys()).chain(before.keys()).copied().collect::<BTreeSet<_>>() {
            let (ours, theirs, before) = (ours.remove(&key), theirs.remove(&key), before.get(&key));
            if ours.as_ref() != before && theirs.as_ref() != before {
                contested.entry((layer.clone(), key.zone)).or_default().insert(Node {
                    tree: 0,
                    level: key.scale.get(),
                    x: key.x,
                    y: key.y,
                });
            }
            merged.extend(if ours.as_ref() == before { theirs } else { ours }.map(|tile| (key, tile)));
        }
        change.put_segment(layer, *square, merged)?;
    }
    Ok(contested)
}
