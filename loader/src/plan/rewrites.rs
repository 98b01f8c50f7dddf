//! How many stored bytes a change writes again. A segment is written whole, however few of its tiles change.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use terra_grid::{Node, SEGMENT_LEVELS, Square, TileKey};
use terra_warehouse::{SegmentSize, Snapshot};

use crate::cut::{Role, Tree, ZoneScene};
use crate::report::Error;

/// The bytes of the stored tiles that a cut would carry over into its new segments, or redraw from scenes that it keeps.
/// It reads the catalog, but no segment.
pub fn bytes(tree: &Tree, base: &Snapshot) -> Result<u64, Error> {
    let mut rewrites = Rewrites { tree, base, segments: HashMap::new() };
    rewrites.visit(Node::ROOT, &tree.scenes)?;
    Ok(rewrites.segments.values().map(DirtySegment::kept_bytes).sum())
}

struct Rewrites<'a> {
    tree: &'a Tree,
    base: &'a Snapshot,
    segments: HashMap<Square, DirtySegment>,
}

struct DirtySegment {
    stored: SegmentSize,
    /// How many tiles' worth of it goes, or gives way to added scenes.
    lost_tiles: f64,
}

impl DirtySegment {
    fn kept_bytes(&self) -> u64 {
        let lost_fraction = self.lost_tiles / self.stored.tiles.len().max(1) as f64;
        (self.stored.bytes as f64 * (1.0 - lost_fraction)) as u64
    }
}

impl Rewrites<'_> {
    /// Counts what a node and those below it lose. Gives whether any pixels that are stored there stay.
    fn visit(&mut self, node: Node, scenes: &[Arc<ZoneScene>]) -> Result<bool, Error> {
        let extent = node.extent();
        let is_within = |scene: &&Arc<ZoneScene>| scene.level() <= node.level() && scene.extent.intersects(&extent);
        let within: Vec<_> = scenes.iter().filter(is_within).cloned().collect();
        let key = node.key(self.tree.zone);
        if !within.iter().any(|scene| scene.is_dirty()) {
            let Some(key) = key else { return Ok(false) };
            return Ok(self.base.tile_id(&self.tree.layer, key)?.is_some());
        }
        if self.is_bare(node)? {
            return Ok(false);
        }

        let mut stays = within.iter().any(|scene| scene.role() == Role::Kept);
        for child in node.children().into_iter().flatten() {
            stays |= self.visit(child, &within)?;
        }
        if let Some(key) = key {
            let segment = self.segment_of(key)?;
            if segment.stored.tiles.contains(key.square().slot(key)) {
                segment.lost_tiles += if stays { fraction_covered(node, &within) } else { 1.0 };
            }
        }
        Ok(stays)
    }

    /// Whether no segment is stored for the node or for any below it.
    fn is_bare(&self, node: Node) -> Result<bool, Error> {
        // All of those lie below this ancestor, which has a tile if any node below it has.
        let ancestor = (0..SEGMENT_LEVELS).fold(node, |node, _| node.parent());
        let Some(key) = ancestor.key(self.tree.zone) else { return Ok(false) };
        Ok(self.base.tile_id(&self.tree.layer, key)?.is_none())
    }

    fn segment_of(&mut self, key: TileKey) -> Result<&mut DirtySegment, Error> {
        Ok(match self.segments.entry(key.square()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let stored = self.base.segment_size(&self.tree.layer, key.square())?;
                unknown.insert(DirtySegment { stored, lost_tiles: 0.0 })
            }
        })
    }
}

/// How much of a node the added scenes' boxes cover. The estimate of new tiles counts that much.
fn fraction_covered(node: Node, scenes: &[Arc<ZoneScene>]) -> f64 {
    let extent = node.extent();
    let added = scenes.iter().filter(|scene| scene.role() == Role::Added);
    let covered = added.filter_map(|scene| scene.extent.grown(-scene.margin_m()).intersection(&extent));
    let covered_m2: f64 = covered.map(|both| both.width() * both.height()).sum();
    (covered_m2 / (extent.width() * extent.height())).min(1.0)
}
