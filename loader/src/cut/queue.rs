//! The order in which nodes are cut. It changes no byte, only how many decoded pixels have to wait.
//!
//! Depth first suits files in tiles. A file in strips is decoded a whole width at a time, so it is cut row by row.

use std::cmp::Reverse;
use std::sync::Arc;

use terra_grid::Kind;

use super::member::{Entry, Placed};
use super::node::Node;

/// A row holds the encoded tiles of all its unfinished segments, so wider ground is first split into squares.
fn widest_row_m(entry: &Entry) -> f64 {
    entry.scene.scale.tile_metres() * if entry.kind == Kind::Photo { 300.0 } else { 100.0 }
}

/// A node, with the scenes that meet it.
pub type Task = (Node, Vec<Arc<Placed>>);

#[derive(Default)]
pub struct Queue {
    /// The next is last in each.
    depth_first: Vec<Task>,
    /// What is left below one node that is being cut row by row.
    by_rows: Vec<Task>,
    is_in_rows: bool,
}

impl Queue {
    pub fn pop(&mut self) -> Option<Task> {
        self.by_rows.pop().or_else(|| {
            let (node, scenes) = self.depth_first.pop()?;
            self.is_in_rows = suits_rows(node, &scenes);
            Some((node, scenes))
        })
    }

    /// Adds a root, or a child of the node that was popped last. Of these, add the first last.
    pub fn push(&mut self, task: Task) {
        if self.is_in_rows {
            let turn =
                |(node, _): &Task| (u64::from(node.y + 1) << node.level, Reverse(u64::from(node.x) << node.level));
            let place = self.by_rows.partition_point(|other| turn(other) < turn(&task));
            self.by_rows.insert(place, task);
        } else {
            self.depth_first.push(task);
        }
    }
}

fn suits_rows(node: Node, scenes: &[Arc<Placed>]) -> bool {
    let read = || scenes.iter().filter(|placed| placed.entry().stirs && placed.entry().role.is_active());
    read().all(|placed| placed.entry().is_in_strips) && {
        let ground = read().map(|placed| placed.extent).reduce(|a, b| a.union(&b));
        let width_m =
            ground.and_then(|ground| ground.intersection(&node.extent())).map_or(f64::MAX, |part| part.width());
        read().all(|placed| width_m <= widest_row_m(placed.entry()))
    }
}
