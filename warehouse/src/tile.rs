//! A stored tile, and the names for one tile and for a square's tiles.

use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::digest::Digest;

/// A tile's list of parts needs no allocation up to this length.
const INLINE_PARTS: usize = 5;

/// One tile as its writer encoded it: numbered parts, any of which may be absent.
/// The warehouse does not know what a part means.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// The last is never `None`, so that tiles with the same parts are equal.
    parts: SmallVec<[Option<Bytes>; INLINE_PARTS]>,
}

impl Tile {
    /// Numbers the parts from 0, in the order given.
    pub fn from_parts(parts: impl IntoIterator<Item = Option<Bytes>>) -> Self {
        let mut parts = SmallVec::from_iter(parts);
        while let Some(None) = parts.last() {
            parts.pop();
        }
        Self { parts }
    }

    pub fn part(&self, number: usize) -> Option<&Bytes> {
        self.parts.get(number)?.as_ref()
    }

    /// Every part from number 0 to the last one that is present.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Option<&Bytes>> {
        self.parts.iter().map(Option::as_ref)
    }
}

impl Serialize for Tile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.parts())
    }
}

impl<'de> Deserialize<'de> for Tile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_parts)
    }
}

/// Equal ids mean equal tiles, in any commit, so a cache keyed by them needs no invalidating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId {
    pub segment: Digest,
    pub slot: u8,
}

/// The slots of a square that hold a tile: one bit for each of the 256, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileSet([u64; 4]);

fn word_of(slot: u8) -> usize {
    usize::from(slot) / u64::BITS as usize
}

fn bit_of(slot: u8) -> u64 {
    1 << (u32::from(slot) % u64::BITS)
}

impl TileSet {
    pub fn contains(&self, slot: u8) -> bool {
        self.0[word_of(slot)] & bit_of(slot) != 0
    }

    pub fn slots(&self) -> impl Iterator<Item = u8> + use<> {
        let set = *self;
        (0..=u8::MAX).filter(move |&slot| set.contains(slot))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl FromIterator<u8> for TileSet {
    fn from_iter<I: IntoIterator<Item = u8>>(slots: I) -> Self {
        let mut words = [0; 4];
        for slot in slots {
            words[word_of(slot)] |= bit_of(slot);
        }
        Self(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_part_counts_and_absent_ones_at_the_end_do_not() {
        let tile = Tile::from_parts([None, Some(Bytes::new()), None, None]);
        assert_eq!(tile, Tile::from_parts([None, Some(Bytes::new())]));
        assert_eq!(tile.parts().collect::<Vec<_>>(), [None, Some(&Bytes::new())]);
        assert_eq!(tile.part(9), None);
    }

    #[test]
    fn survives_a_format_that_does_not_describe_itself() {
        let tile = Tile::from_parts([Some("a".into()), None, Some("".into()), None, None, None, Some("g".into())]);
        let bytes = postcard::to_stdvec(&tile).unwrap();
        assert_eq!(postcard::from_bytes::<Tile>(&bytes).unwrap(), tile);
    }
}
