//! One loader's part of a load that several share.
//!
//! The load's ground is cut into the squares of its native segments. These are put in quadtree order and dealt out in
//! equal runs, so each loader works on one compact area, and a scene of any size is split.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::str::FromStr;
use std::sync::Arc;

use terra_grid::{Layer, Zone};
use terra_warehouse::Scene;

use crate::Error;
use crate::cut::{Node, SEGMENT_LEVELS, extent_in};

/// Part `index` of `count`, counted from one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("give a part from 1/N to N/N, as in 2/8")
    }
}

/// Some nodes of one level, and all the nodes above them.
#[derive(Debug, Default)]
pub struct Area(HashSet<(u8, u32, u32)>);

impl Area {
    pub fn insert(&mut self, mut node: Node) {
        while self.0.insert((node.level, node.x, node.y)) && node.level < Node::root(0).level {
            node = node.parent();
        }
    }

    pub fn contains(&self, node: Node) -> bool {
        self.0.contains(&(node.level, node.x, node.y))
    }
}

/// A shard's squares, by layer, zone and native scale.
#[derive(Debug, Default)]
pub struct Share(HashMap<(Layer, Zone, u8), Arc<Area>>);

impl Share {
    /// `scenes` are all those of the load, whether or not another shard has stored them yet.
    pub fn of<'a>(shard: Shard, scenes: impl Iterator<Item = &'a Scene>) -> Result<Self, Error> {
        let mut all = BTreeSet::new();
        for scene in scenes {
            all.extend(
                squares(scene)?
                    .into_iter()
                    .map(|(zone, node)| (&scene.layer, zone, node.level, node.interleaved(), node.x, node.y)),
            );
        }
        let [start, end] = [shard.index - 1, shard.index]
            .map(|part| (all.len() as u128 * part as u128 / shard.count as u128) as usize);
        let mut areas: HashMap<_, Area> = HashMap::new();
        for (layer, zone, level, _, x, y) in all.into_iter().take(end).skip(start) {
            areas.entry((layer.clone(), zone, level)).or_default().insert(Node { tree: 0, level, x, y });
        }
        Ok(Self(areas.into_iter().map(|(key, area)| (key, Arc::new(area))).collect()))
    }

    pub fn area(&self, scene: &Scene, zone: Zone) -> Arc<Area> {
        self.0.get(&(scene.layer.clone(), zone, scene.scale.get() + SEGMENT_LEVELS)).cloned().unwrap_or_default()
    }

    pub fn touches(&self, scene: &Scene) -> Result<bool, Error> {
        Ok(squares(scene)?.into_iter().any(|(zone, node)| self.area(scene, zone).contains(node)))
    }
}

fn squares(scene: &Scene) -> Result<Vec<(Zone, Node)>, Error> {
    let mut squares = Vec::new();
    for &zone in &scene.zones {
        let Some(extent) = extent_in(scene, zone)? else { continue };
        let mut nodes = vec![Node::root(0)];
        while let Some(node) = nodes.pop() {
            if !node.extent().intersects(&extent) || !node.touches(zone)? {
                continue;
            }
            if node.level == scene.scale.get() + SEGMENT_LEVELS {
                squares.push((zone, node))
            } else {
                nodes.extend(node.children())
            }
        }
    }
    Ok(squares)
}
