//! One quadtree, and how a node's scenes divide among its children.

use std::sync::Arc;

use terra_grid::{Kind, Layer, Node, Zone};

use super::scene::ZoneScene;
use crate::report::Error;

/// Scenes in stacking order, the top one first.
pub type Stack = Vec<Arc<ZoneScene>>;

/// One layer in one zone.
pub struct Tree {
    pub layer: Layer,
    pub kind: Kind,
    pub zone: Zone,
    /// Every scene that has a part in a dirty tile.
    pub scenes: Stack,
}

/// A node's scenes, sorted by who needs them.
pub struct Split {
    /// Those that are drawn on the node itself.
    pub native: Stack,
    /// North-west, north-east, south-west and south-east. A node of the finest level has none.
    pub children: Vec<Child>,
}

pub struct Child {
    pub node: Node,
    pub state: ChildState,
    /// The finer scenes that meet it.
    pub scenes: Stack,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChildState {
    Clean,
    Dirty,
    /// It would be dirty, but that ground belongs to another zone.
    OutsideZone,
}

impl Split {
    pub fn of(node: Node, zone: Zone, scenes: &[Arc<ZoneScene>]) -> Result<Self, Error> {
        let is_native = |scene: &ZoneScene| scene.level() == node.level();
        let mut native = Stack::new();
        if scenes.iter().any(|scene| is_native(scene)) {
            // A removed finer scene has left its pixels in the stored tile, which matters if that has to stand in.
            native.extend(scenes.iter().filter(|scene| is_native(scene) || !scene.role().is_drawn()).cloned());
        }

        let mut children = Vec::new();
        for child in node.children().into_iter().flatten() {
            let extent = child.extent();
            let is_within = |scene: &&Arc<ZoneScene>| scene.level() < node.level() && scene.extent.intersects(&extent);
            let within: Stack = scenes.iter().filter(is_within).cloned().collect();
            let state = if !within.iter().any(|scene| scene.is_dirty_at(child)) {
                ChildState::Clean
            } else if zone.touches(&extent)? {
                ChildState::Dirty
            } else {
                ChildState::OutsideZone
            };
            let scenes = if state == ChildState::OutsideZone { Stack::new() } else { within };
            children.push(Child { node: child, state, scenes });
        }
        Ok(Self { native, children })
    }
}
