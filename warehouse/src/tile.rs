//! A stored tile, and the names for one tile and for a square's tiles.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;

/// One tile as the loader encoded it. The warehouse does not look inside any part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub jpeg: Bytes,
    /// Which pixels hold imagery. `None`: all of them.
    pub mask: Option<Bytes>,
    /// Which pixels a scene of exactly this native scale covers. `None`: none. Empty: all under `mask`.
    pub native: Option<Bytes>,
    /// For relief.
    pub heights: Option<Bytes>,
    /// A lossless half-size copy, from which the loader updates the pyramid.
    pub reduced: Option<Bytes>,
}

impl Tile {
    /// Numbers the parts from 0, in the order given.
    pub fn from_parts(parts: impl IntoIterator<Item = Option<Bytes>>) -> Self {
        let mut parts = parts.into_iter().fuse();
        Self {
            jpeg: parts.next().flatten().unwrap_or_default(),
            mask: parts.next().flatten(),
            native: parts.next().flatten(),
            heights: parts.next().flatten(),
            reduced: parts.next().flatten(),
        }
    }

    pub fn part(&self, number: usize) -> Option<&Bytes> {
        match number {
            0 => Some(&self.jpeg),
            1 => self.mask.as_ref(),
            2 => self.native.as_ref(),
            3 => self.heights.as_ref(),
            4 => self.reduced.as_ref(),
            _ => None,
        }
    }

    /// Every part from number 0 to the last one that is present.
    pub fn parts(&self) -> impl Iterator<Item = Option<&Bytes>> {
        let last = (0..5).rfind(|&number| self.part(number).is_some()).unwrap_or(0);
        (0..=last).map(|number| self.part(number))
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
