//! One loader's part of a load that several share.
//!
//! The load's ground is divided into the squares of its native segments. These are put in quadtree order and dealt out
//! in equal runs, so each loader works on one compact area, and a scene of any size is split.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use terra_grid::{Layer, Node, SEGMENT_LEVELS, Zone};

use super::node_set::NodeSet;
use crate::report::Error;
use crate::scene::Description;

/// Part `index` of `count`, counted from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "give a part from 1/N to N/N, as in 2/8";
        let (index, count) = text.split_once('/').ok_or(EXPECTED)?;
        let index = index.parse().map_err(|_| EXPECTED)?;
        let count = count.parse().map_err(|_| EXPECTED)?;
        if (1..=count).contains(&index) { Ok(Self { index, count }) } else { Err(EXPECTED) }
    }
}

impl Shard {
    /// Its run of so many things.
    fn run_of(self, total: usize) -> std::ops::Range<usize> {
        let end_of = |index: usize| (total as u128 * index as u128 / self.count as u128) as usize;
        end_of(self.index - 1)..end_of(self.index)
    }
}

/// The squares of one layer and zone, at one native scale.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SquareGrid {
    layer: Layer,
    zone: Zone,
    /// Of the nodes that are the squares.
    level: u8,
}

impl SquareGrid {
    fn of(scene: &Description, zone: Zone) -> Self {
        Self { layer: scene.layer.clone(), zone, level: scene.scale.get() + SEGMENT_LEVELS }
    }
}

/// A shard's squares.
#[derive(Debug)]
pub struct ShardArea {
    pub shard: Shard,
    squares: HashMap<SquareGrid, NodeSet>,
}

impl ShardArea {
    /// `scenes` are all those of the load, whether or not another shard has stored them yet.
    pub fn of<'a>(shard: Shard, scenes: impl Iterator<Item = &'a Description>) -> Result<Self, Error> {
        let mut in_order = BTreeSet::new();
        for scene in scenes {
            for (zone, square) in squares_of(scene)? {
                in_order.insert((SquareGrid::of(scene, zone), square.morton_code(), square));
            }
        }
        let run = shard.run_of(in_order.len());
        let mut squares: HashMap<_, NodeSet> = HashMap::new();
        for (grid, _, square) in in_order.into_iter().take(run.end).skip(run.start) {
            squares.entry(grid).or_default().insert(square);
        }
        Ok(Self { shard, squares })
    }

    /// Whether a node is one of this shard's squares of a scene, or is above or below one.
    pub fn holds(&self, scene: &Description, zone: Zone, mut node: Node) -> bool {
        let grid = SquareGrid::of(scene, zone);
        while node.level() < grid.level {
            node = node.parent();
        }
        self.squares.get(&grid).is_some_and(|squares| squares.contains(node))
    }

    pub fn has_part_of(&self, scene: &Description) -> Result<bool, Error> {
        Ok(squares_of(scene)?.into_iter().any(|(zone, square)| self.holds(scene, zone, square)))
    }
}

/// The squares of the native segments that a scene can have tiles in.
fn squares_of(scene: &Description) -> Result<Vec<(Zone, Node)>, Error> {
    let mut squares = Vec::new();
    for &zone in &scene.footprint.zones {
        let Some(extent) = scene.footprint.extent_in(zone, scene.resolution_m)? else { continue };
        let level = SquareGrid::of(scene, zone).level;
        let mut unvisited = vec![Node::ROOT];
        while let Some(node) = unvisited.pop() {
            if !node.extent().intersects(&extent) || !zone.touches(&node.extent())? {
                continue;
            }
            if node.level() == level {
                squares.push((zone, node));
            } else {
                unvisited.extend(node.children().into_iter().flatten());
            }
        }
    }
    Ok(squares)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runs_of_all_shards_hold_each_thing_once_and_are_even() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let count = random.usize(1..40);
            let total = random.usize(..500);
            let runs: Vec<_> = (1..=count).map(|index| Shard { index, count }.run_of(total)).collect();
            assert!(runs.iter().cloned().flatten().eq(0..total));
            assert!(runs.iter().all(|run| run.len().abs_diff(total / count) <= 1));
        }
    }
}
