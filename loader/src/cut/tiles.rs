//! Makes one node from its children and its own scenes, and stages each segment as it becomes whole.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use terra_grid::TileKey;
use terra_warehouse::{Change, Tile};

use super::Findings;
use super::draw::{Drawn, draw};
use super::member::Placed;
use super::node::{Node, SEGMENT_LEVELS};
use super::plate::Plate;
use super::trees::Tree;
use crate::Error;

/// A tile this many levels above a scene's native scale keeps a lossless half-size copy. An update then reads source
/// files for at most 8×8 native tiles round what it touches, and never re-encodes decoded JPEG.
pub const KEPT_FROM_DEPTH: u8 = 3;

pub struct Cutter<'a> {
    pub change: &'a Change,
    /// An earlier pass has staged segments, some of which this one must put right.
    pub is_retry: bool,
    pub findings: &'a Mutex<Findings>,
}

/// A finished node, as its parent needs it.
#[derive(Default)]
pub struct Done {
    pub half: Option<Plate>,
    /// How many levels lie between it and the finest scene in it.
    pub depth: u8,
    /// It may differ from the tile in the commit that the change started from.
    pub is_touched: bool,
    /// Its tile and those below it whose segments are not yet whole. `None` removes a tile.
    pub tiles: Vec<(TileKey, Option<Tile>)>,
}

/// A node's scenes, sorted by who needs them.
pub struct Split {
    pub native: Vec<Arc<Placed>>,
    pub children: [Child; 4],
}

pub enum Child {
    Outside,
    /// Not stirred by the change, with the scenes that could draw it again.
    Clean(Vec<Arc<Placed>>),
    Stirred(Vec<Arc<Placed>>),
}

impl Split {
    pub fn of(tree: &Tree, node: Node, scenes: &[Arc<Placed>]) -> Result<Self, Error> {
        // A removed finer scene has left its pixels in the stored tile, which matters if that has to stand in.
        let has_native = scenes.iter().any(|placed| placed.level() == node.level);
        let is_needed =
            |placed: &&Arc<Placed>| placed.level() == node.level || has_native && !placed.entry().role.is_active();
        let native = scenes.iter().filter(is_needed).cloned().collect();
        let mut children = [const { Child::Outside }; 4];
        for (slot, child) in children.iter_mut().zip((node.level > 0).then(|| node.children()).into_iter().flatten()) {
            let area = child.extent();
            let within: Vec<_> = scenes
                .iter()
                .filter(|placed| placed.level() < node.level && placed.extent.intersects(&area))
                .cloned()
                .collect();
            if !within.iter().any(|placed| placed.stirs(child))
                || tree.only.as_ref().is_some_and(|only| !only.contains(child))
            {
                *slot = Child::Clean(within);
            } else if child.touches(tree.zone)? {
                *slot = Child::Stirred(within);
            }
        }
        Ok(Self { native, children })
    }
}

impl Cutter<'_> {
    /// A stirred node and everything below it, on this thread.
    pub fn subtree(&self, tree: &Tree, node: Node, scenes: &[Arc<Placed>]) -> Result<Done, Error> {
        self.join(tree, node, &Split::of(tree, node, scenes)?, |child, scenes| {
            self.subtree(tree, child, scenes).map(Arc::new)
        })
    }

    /// A stirred node, given a way to get its stirred children.
    pub fn join(
        &self,
        tree: &Tree,
        node: Node,
        split: &Split,
        stirred: impl Fn(Node, &[Arc<Placed>]) -> Result<Arc<Done>, Error>,
    ) -> Result<Done, Error> {
        let mut children: [Arc<Done>; 4] = Default::default();
        for (place, (done, child)) in children.iter_mut().zip(&split.children).enumerate() {
            match child {
                Child::Outside => {}
                Child::Clean(scenes) => *done = Arc::new(self.clean(tree, node.children()[place], scenes)?),
                Child::Stirred(scenes) => *done = stirred(node.children()[place], scenes)?,
            }
        }
        let below = children.iter().flat_map(|child| child.tiles.iter().cloned());
        let (whole, tiles) = below.partition(|(key, _): &(TileKey, _)| key.scale.get() + SEGMENT_LEVELS == node.level);
        self.stage(tree, whole)?;
        let Some(key) = node.key(tree.zone) else { return Ok(Done { tiles, ..Done::default() }) };

        let (mut done, finer, native) = self.combine(tree, key, &children, &split.native)?;
        let native_mask = native.as_ref().map(|native| finer.is_some().then(|| native.picture.mask()));
        let plate = stack(finer, native);
        (done.half, done.tiles) = (plate.as_ref().map(Plate::halve), tiles);
        if done.is_touched {
            let kept = done.half.as_ref().filter(|_| done.depth >= KEPT_FROM_DEPTH);
            done.tiles.push((key, plate.map(|plate| plate.encode(tree.kind, native_mask, kept)).transpose()?));
        } else if self.is_retry {
            done.tiles.push((key, self.change.base().tile(&tree.layer, key)?));
        }
        Ok(done)
    }

    /// A node's facts, its children's pixels and its own scenes' pixels.
    fn combine(
        &self,
        tree: &Tree,
        key: TileKey,
        children: &[Arc<Done>; 4],
        scenes: &[Arc<Placed>],
    ) -> Result<(Done, Option<Plate>, Option<Plate>), Error> {
        let drawn =
            if scenes.is_empty() { Drawn::default() } else { draw(tree, key, scenes, Some(self.change.base()))? };
        for (placed, fault) in drawn.faults {
            let (scene, mut findings) = (&placed.entry().scene, self.findings.lock());
            match fault {
                Some(fault) => _ = findings.failed.insert(scene.id, fault.to_string()),
                None => _ = findings.missing.insert(scene.path.display().to_string()),
            }
        }
        let depth =
            children.iter().filter(|child| child.half.is_some()).map(|child| child.depth + 1).max().unwrap_or(0);
        let is_touched = drawn.is_touched || children.iter().any(|child| child.is_touched);
        let finer = Plate::join(children.each_ref().map(|child| child.half.as_ref()));
        Ok((Done { depth, is_touched, ..Done::default() }, finer, drawn.plate))
    }

    /// The pixels of a node that this pass leaves alone.
    fn clean(&self, tree: &Tree, node: Node, scenes: &[Arc<Placed>]) -> Result<Done, Error> {
        let Some(key) = node.key(tree.zone) else { return Ok(Done::default()) };
        let mut stored = self.change.base().tile(&tree.layer, key)?;
        let mut is_touched = false;
        if self.is_retry {
            let staged =
                self.change.segment_tiles(&tree.layer, key.square())?.into_iter().find(|(other, _)| *other == key);
            let staged = staged.map(|(_, tile)| tile);
            (is_touched, stored) = (staged != stored, staged);
        }
        let done = match stored.as_ref().map(Plate::half_of).transpose()? {
            None => Done::default(),
            Some(Some(half)) => Done { half: Some(half), depth: KEPT_FROM_DEPTH, ..Done::default() },
            Some(None) => self.redraw(tree, node, scenes)?,
        };
        Ok(Done { is_touched, ..done })
    }

    /// The pixels of a clean node that is too near its scenes' native scale to keep a lossless copy.
    fn redraw(&self, tree: &Tree, node: Node, scenes: &[Arc<Placed>]) -> Result<Done, Error> {
        let (Some(key), false, true) = (node.key(tree.zone), scenes.is_empty(), node.touches(tree.zone)?) else {
            return Ok(Done::default());
        };
        // A scene further down than this has no pixels here, or the tile would have kept its copy.
        let near: Vec<_> =
            scenes.iter().filter(|placed| placed.level() + KEPT_FROM_DEPTH > node.level).cloned().collect();
        let split = Split::of(tree, node, &near)?;
        let mut children: [Arc<Done>; 4] = Default::default();
        for (place, (done, child)) in children.iter_mut().zip(&split.children).enumerate() {
            if let Child::Clean(scenes) = child {
                *done = Arc::new(self.redraw(tree, node.children()[place], scenes)?);
            }
        }
        let (done, finer, native) = self.combine(tree, key, &children, &split.native)?;
        Ok(Done { half: stack(finer, native).as_ref().map(Plate::halve), ..done })
    }

    /// Stages the segment that holds these tiles, with the JPEGs that it already has for the rest.
    fn stage(&self, tree: &Tree, changed: Vec<(TileKey, Option<Tile>)>) -> Result<(), Error> {
        let Some(square) = changed.first().map(|(key, _)| key.square()) else { return Ok(()) };
        let mut tiles: BTreeMap<TileKey, Tile> = self.change.segment_tiles(&tree.layer, square)?.into_iter().collect();
        let (mut differs, mut written) = (false, 0);
        for (key, tile) in changed {
            written += u64::from(tile.is_some());
            differs |= tiles.remove(&key) != tile;
            tiles.extend(tile.map(|tile| (key, tile)));
        }
        if !self.is_retry {
            self.findings.lock().tiles += written;
        }
        if differs {
            self.change.put_segment(&tree.layer, square, tiles.into_iter().collect())?;
        }
        Ok(())
    }
}

fn stack(finer: Option<Plate>, native: Option<Plate>) -> Option<Plate> {
    match (finer, native) {
        (Some(finer), Some(native)) => Some(finer.over(&native)),
        (finer, native) => finer.or(native),
    }
}
