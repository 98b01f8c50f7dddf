//! The quadtree over one zone's grid. Every step between a tile, its parent and its children is taken here.

use serde::{Deserialize, Serialize};

use crate::{Extent, Scale};

/// The side of a segment's square, in tiles.
pub const SEGMENT_TILES: u32 = 16;
/// A segment holds the tiles that lie this many levels below one node.
pub const SEGMENT_LEVELS: u8 = SEGMENT_TILES.ilog2() as u8;

/// A place in the quadtree. Up to the coarsest scale, a node is a tile and its level is the scale's number.
/// The [`SEGMENT_LEVELS`] levels above that hold no tiles: they only gather the coarsest tiles into segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Node {
    level: u8,
    x: u32,
    y: u32,
}

impl Node {
    /// The node that holds a zone's whole grid.
    pub const ROOT: Self = Self { level: Scale::COARSEST.get() + SEGMENT_LEVELS, x: 0, y: 0 };

    pub(crate) const fn new(level: u8, x: u32, y: u32) -> Self {
        Self { level, x, y }
    }

    pub const fn level(self) -> u8 {
        self.level
    }

    /// The column, counted eastward from easting zero.
    pub const fn x(self) -> u32 {
        self.x
    }

    /// The row, counted northward from northing zero.
    pub const fn y(self) -> u32 {
        self.y
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x / 2, y: self.y / 2 }
    }

    /// North-west, north-east, south-west, south-east, which is the order of a picture's rows.
    /// `None` at the finest scale.
    pub fn children(self) -> Option<[Self; 4]> {
        let level = self.level.checked_sub(1)?;
        let west = 2 * self.x;
        let south = 2 * self.y;
        Some([
            Self { level, x: west, y: south + 1 },
            Self { level, x: west + 1, y: south + 1 },
            Self { level, x: west, y: south },
            Self { level, x: west + 1, y: south },
        ])
    }

    /// The bits of `x` and `y`, interleaved. Sorting a level's nodes by this gives a depth-first order that starts
    /// from the south-west, so nodes that are near in the order are near on the ground.
    pub fn morton_code(self) -> u64 {
        let mut code = 0;
        for bit in 0..u32::BITS {
            code |= u64::from((self.x >> bit) & 1) << (2 * bit);
            code |= u64::from((self.y >> bit) & 1) << (2 * bit + 1);
        }
        code
    }

    /// In the zone's metres.
    pub fn extent(self) -> Extent {
        let side_m = Scale::FINEST.tile_metres() * f64::from(1u32 << self.level);
        let min_x = f64::from(self.x) * side_m;
        let min_y = f64::from(self.y) * side_m;
        Extent { min_x, min_y, max_x: min_x + side_m, max_y: min_y + side_m }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_fill_their_parent_from_the_north_west_down_to_the_finest_scale() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut node = Node::ROOT;
        while let Some(children) = node.children() {
            let [north_west, north_east, south_west, south_east] = children.map(Node::extent);
            assert_eq!(north_west.union(&south_east), node.extent());
            assert_eq!([north_west.max_x, north_west.min_y], node.extent().centre());
            assert_eq!([north_east.min_x, north_east.min_y], node.extent().centre());
            assert_eq!([south_west.max_x, south_west.max_y], node.extent().centre());
            for child in children {
                assert_eq!(child.parent(), node);
                assert_eq!(child.morton_code() / 4, node.morton_code());
            }
            node = children[random.usize(..4)];
        }
        assert_eq!(node.extent().width(), Scale::FINEST.tile_metres());
    }

    #[test]
    fn the_morton_order_goes_east_before_north() {
        let codes = Node::ROOT.children().unwrap().map(Node::morton_code);
        assert_eq!(codes, [2, 3, 0, 1]);
    }
}
