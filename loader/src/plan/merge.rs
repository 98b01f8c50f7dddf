//! Takes into a change the tiles that were cut before: by the shards of its load, or by itself before it was overtaken.
//!
//! Such a tile still holds unless a scene that reaches it has changed since. That is told from where the scenes lie, and
//! never from the tiles' bytes: two edges that are each too faint to change a tile may do so together.

use std::collections::BTreeMap;

use rayon::prelude::*;
use terra_grid::{Layer, Node, Square, Zone};
use terra_warehouse::{Change, Overlap, Snapshot, StagedSegment};

use super::reach::{Reach, Reaches};
use super::shard::ShardArea;
use crate::context::Context;
use crate::report::Error;
use crate::scene::LoadedScene;

/// Tiles that were cut before.
pub struct EarlierCut {
    /// Where it cut every tile that needed it.
    pub area: ShardArea,
    pub segments: Vec<StagedSegment>,
    /// The tiles that may not be right any more.
    pub stale: Reaches,
}

impl EarlierCut {
    /// `overlap` says what was committed between the cut and `base`.
    pub fn new(
        area: ShardArea,
        segments: Vec<StagedSegment>,
        overlap: &Overlap,
        base: &Snapshot,
    ) -> Result<Self, Error> {
        let mut stale = Reaches::default();
        for &id in &overlap.scenes {
            let before = LoadedScene::with_id(&overlap.former_base, id)?;
            let after = LoadedScene::with_id(base, id)?;
            if !have_same_tiles(before.as_ref(), after.as_ref()) {
                for scene in before.iter().chain(&after) {
                    stale.add_scene(&scene.description)?;
                }
            }
        }
        // Tiles can also change with no scene doing so, as when lost ones are dropped.
        let is_unexplained = |(layer, square): &&(Layer, Square)| !stale.meet_square(layer, *square);
        let unexplained: Vec<_> = overlap.squares.iter().filter(is_unexplained).collect();
        for (layer, square) in unexplained {
            stale.add(Reach::of_square(layer, *square));
        }
        Ok(Self { area, segments, stale })
    }

    /// If so, that is true of every node below it too.
    fn holds_for(&self, layer: &Layer, zone: Zone, node: Node) -> bool {
        self.area.run_in(layer, zone).contains(node) && !self.stale.meet(layer, zone, node.level(), &node.extent())
    }

    fn holds_for_square(&self, layer: &Layer, square: Square) -> bool {
        self.area.run_in(layer, square.zone()).contains(square.into()) && !self.stale.meet_square(layer, square)
    }
}

/// The earlier cuts whose tiles a change has staged, as far as they hold.
pub struct Merged(Vec<EarlierCut>);

impl Merged {
    /// The change must have no segments staged. Every tile that no cut holds for is left as it is in the base.
    pub fn stage(cuts: Vec<EarlierCut>, change: &Change, context: &Context) -> Result<Self, Error> {
        let mut versions: BTreeMap<(&Layer, Square), Vec<_>> = BTreeMap::new();
        for cut in &cuts {
            for segment in &cut.segments {
                versions.entry((&segment.layer, segment.square)).or_default().push((cut, segment));
            }
        }
        context.in_pool(|| {
            versions.par_iter().try_for_each(|((layer, square), versions)| {
                context.monitor.stop_if_cancelled()?;
                stage_square(change, layer, *square, versions)
            })
        })?;
        Ok(Self(cuts))
    }

    /// Whether the node need not be cut again.
    pub fn holds_for(&self, layer: &Layer, zone: Zone, node: Node) -> bool {
        self.0.iter().any(|cut| cut.holds_for(layer, zone, node))
    }
}

fn stage_square(
    change: &Change,
    layer: &Layer,
    square: Square,
    versions: &[(&EarlierCut, &StagedSegment)],
) -> Result<(), Error> {
    if let Some((_, segment)) = versions.iter().find(|(cut, _)| cut.holds_for_square(layer, square)) {
        change.adopt_segment(segment);
        return Ok(());
    }
    let in_base = BTreeMap::from_iter(change.base().segment_tiles(layer, square)?);
    let mut merged = in_base.clone();
    for (cut, segment) in versions {
        let holds = |key| cut.holds_for(layer, square.zone(), Node::from(key));
        merged.retain(|&key, _| !holds(key));
        merged.extend(change.read_segment(segment)?.into_iter().filter(|&(key, _)| holds(key)));
    }
    if merged != in_base {
        change.put_segment(layer, square, merged.into_iter().collect())?;
    }
    Ok(())
}

/// Whether two states of one scene give the same stored tiles. `None` is not being in the warehouse.
pub fn have_same_tiles(one: Option<&LoadedScene>, other: Option<&LoadedScene>) -> bool {
    let condition_of = |scene: Option<&LoadedScene>| scene.map(|scene| scene.condition);
    draw_alike(one, other) && condition_of(one) == condition_of(other)
}

/// Whether two states of a scene would be cut alike. `None` is not being in the warehouse.
pub fn draw_alike(one: Option<&LoadedScene>, other: Option<&LoadedScene>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.draws_like(&other.revision()),
        (None, None) => true,
        _ => false,
    }
}
