//! A part of a quadtree.

use std::collections::HashSet;

use terra_grid::Node;

/// Some nodes, and all the nodes above them.
#[derive(Debug, Default)]
pub struct NodeSet(HashSet<Node>);

impl NodeSet {
    pub fn insert(&mut self, mut node: Node) {
        // The ancestors of a node that was there already are there too.
        while self.0.insert(node) && node != Node::ROOT {
            node = node.parent();
        }
    }

    pub fn contains(&self, node: Node) -> bool {
        self.0.contains(&node)
    }
}
