//! The square of tiles that are stored together, as one segment.

use serde::{Deserialize, Serialize};

use crate::key::UncheckedPosition;
use crate::{Error, Extent, Node, SEGMENT_LEVELS, SEGMENT_TILES, Scale, TileKey, Zone};

/// 16×16 tiles of one scale. `x` and `y` count squares, as a key's count tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "UncheckedPosition")]
pub struct Square {
    scale: Scale,
    zone: Zone,
    x: u32,
    y: u32,
}

impl Square {
    /// `None` unless at least its south-west tile is on the grid. At the coarsest scales, a square overhangs the grid.
    pub fn new(scale: Scale, zone: Zone, x: u32, y: u32) -> Option<Self> {
        let south_west = TileKey::new(scale, zone, x.checked_mul(SEGMENT_TILES)?, y.checked_mul(SEGMENT_TILES)?)?;
        Some(south_west.square())
    }

    pub const fn scale(self) -> Scale {
        self.scale
    }

    pub const fn zone(self) -> Zone {
        self.zone
    }

    pub const fn x(self) -> u32 {
        self.x
    }

    pub const fn y(self) -> u32 {
        self.y
    }

    /// In the zone's metres.
    pub fn extent(self) -> Extent {
        Node::from(self).extent()
    }

    /// A tile's place in its square: row by row from the south-west corner.
    pub fn slot(self, key: TileKey) -> u8 {
        debug_assert_eq!(key.square(), self);
        let row = key.y() % SEGMENT_TILES;
        let column = key.x() % SEGMENT_TILES;
        (row * SEGMENT_TILES + column) as u8
    }

    /// The tile in a slot, or `None` where the square overhangs the grid.
    pub fn key(self, slot: u8) -> Option<TileKey> {
        let row = u32::from(slot) / SEGMENT_TILES;
        let column = u32::from(slot) % SEGMENT_TILES;
        TileKey::new(self.scale, self.zone, self.x * SEGMENT_TILES + column, self.y * SEGMENT_TILES + row)
    }
}

impl TileKey {
    pub fn square(self) -> Square {
        Square { scale: self.scale(), zone: self.zone(), x: self.x() / SEGMENT_TILES, y: self.y() / SEGMENT_TILES }
    }
}

impl TryFrom<UncheckedPosition> for Square {
    type Error = Error;

    fn try_from(UncheckedPosition { scale, zone, x, y }: UncheckedPosition) -> Result<Self, Error> {
        Self::new(scale, zone, x, y)
            .ok_or_else(|| Error::invalid(format!("{scale}/{zone}/{x}/{y}"), "a square of the grid"))
    }
}

/// The node whose descendants the square's tiles are.
impl From<Square> for Node {
    fn from(square: Square) -> Self {
        Self::new(square.scale.get() + SEGMENT_LEVELS, square.x, square.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_is_found_again_by_its_square_and_slot() {
        let mut random = fastrand::Rng::with_seed(4);
        let zone = "33S".parse().unwrap();
        for scale in Scale::all().cycle().take(1000) {
            let key = TileKey::new(scale, zone, random.u32(..scale.columns()), random.u32(..scale.rows())).unwrap();
            let square = key.square();
            assert_eq!(square.key(square.slot(key)), Some(key));
            assert_eq!(square.extent().union(&key.extent()), square.extent());
            assert_eq!(Square::new(scale, zone, square.x(), square.y()), Some(square));
        }
    }

    #[test]
    fn the_coarsest_scale_has_one_square_which_overhangs_the_grid() {
        let zone = "33S".parse().unwrap();
        let square = Square::new(Scale::COARSEST, zone, 0, 0).unwrap();
        assert_eq!((0..=u8::MAX).filter_map(|slot| square.key(slot)).count(), 8);
        assert_eq!(Square::new(Scale::COARSEST, zone, 0, 1), None);
        let read = |y: u32| serde_json::from_str::<Square>(&format!(r#"{{"scale":23,"zone":"33S","x":0,"y":{y}}}"#));
        assert_eq!(read(0).unwrap(), square);
        assert!(read(1).is_err());
        assert_eq!(Square::new(Scale::FINEST, zone, u32::MAX, 0), None);
    }
}
