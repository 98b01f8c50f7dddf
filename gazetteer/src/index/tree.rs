//! A k-d tree over all places, packed into two arrays. Each node knows its box, its kinds and its most important place,
//! so one best-first walk serves both "nearest first" and "most important first".

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use bytemuck::{Pod, Zeroable};
use terra_grid::Bounds;

use super::Spot;

const LEAF_SPOTS: usize = 32;

/// The children of node `n` are `2n + 1` and `2n + 2`, and each holds half of its spots.
pub struct Tree {
    pub nodes: Vec<Node>,
    pub spots: Vec<Spot>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// See [`kind_bit`].
    pub kinds: u64,
    /// The lowest place number, which is the most important place.
    pub first_place: u64,
    south_west: [i32; 2],
    north_east: [i32; 2],
}

/// Kinds share bits where there are more than 64, which only costs some pruning.
pub fn kind_bit(kind: u16) -> u64 {
    1 << (kind % 64)
}

impl Node {
    pub fn bounds(&self) -> Bounds {
        let [[west, south], [east, north]] =
            [self.south_west, self.north_east].map(|units| Spot { units, ..Spot::zeroed() }.position());
        Bounds { west, south, east, north }
    }

    fn around(spots: &[Spot]) -> Self {
        let mut node = Self { kinds: 0, first_place: u64::MAX, south_west: [i32::MAX; 2], north_east: [i32::MIN; 2] };
        for spot in spots {
            node.kinds |= kind_bit(spot.kind);
            node.first_place = node.first_place.min(spot.place.into());
            for axis in 0..2 {
                node.south_west[axis] = node.south_west[axis].min(spot.units[axis]);
                node.north_east[axis] = node.north_east[axis].max(spot.units[axis]);
            }
        }
        node
    }
}

/// An order in which to walk the tree, lowest first. `None` leaves a node or a spot out.
pub trait Order {
    /// No more than the priority of any spot beneath the node.
    fn node(&self, node: &Node) -> Option<u64>;
    /// A quick estimate, no more than the spot's priority.
    fn estimate(&self, spot: &Spot) -> Option<u64>;
    fn priority(&self, spot: &Spot) -> Option<u64>;
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Pending {
    Node { index: usize, start: usize, end: usize },
    Estimated { at: usize },
    Settled { place: u32, at: usize },
}

impl Tree {
    pub fn new(spots: Vec<Spot>) -> Self {
        let leaves = spots.len().div_ceil(LEAF_SPOTS).next_power_of_two();
        let mut tree = Self { nodes: vec![Node::zeroed(); 2 * leaves - 1], spots };
        tree.split(0, 0..tree.spots.len());
        tree
    }

    fn split(&mut self, index: usize, range: Range<usize>) {
        let spots = &mut self.spots[range.clone()];
        let node = Node::around(spots);
        self.nodes[index] = node;
        if spots.len() > LEAF_SPOTS {
            let span = |axis: usize| node.north_east[axis].abs_diff(node.south_west[axis]);
            let (axis, half) = (usize::from(span(1) > span(0)), spots.len() / 2);
            spots.select_nth_unstable_by_key(half, |spot| spot.units[axis]);
            self.split(2 * index + 1, range.start..range.start + half);
            self.split(2 * index + 2, range.start + half..range.end);
        }
    }

    pub fn walk(&self, order: impl Order) -> impl Iterator<Item = Spot> {
        let mut queue = BinaryHeap::from([Reverse((0, Pending::Node { index: 0, start: 0, end: self.spots.len() }))]);
        std::iter::from_fn(move || {
            loop {
                let Reverse((_, next)) = queue.pop()?;
                let mut push = |priority: Option<u64>, pending| queue.extend(priority.map(|at| Reverse((at, pending))));
                match next {
                    Pending::Settled { at, .. } => return Some(self.spots[at]),
                    Pending::Estimated { at } => {
                        push(order.priority(&self.spots[at]), Pending::Settled { place: self.spots[at].place, at });
                    }
                    Pending::Node { start, end, .. } if end - start <= LEAF_SPOTS => {
                        (start..end).for_each(|at| push(order.estimate(&self.spots[at]), Pending::Estimated { at }));
                    }
                    Pending::Node { index, start, end } => {
                        let middle = start + (end - start) / 2;
                        for (index, start, end) in [(2 * index + 1, start, middle), (2 * index + 2, middle, end)] {
                            push(order.node(&self.nodes[index]), Pending::Node { index, start, end });
                        }
                    }
                }
            }
        })
    }
}
