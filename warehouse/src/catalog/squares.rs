//! The catalog's entries for segments: `square/THEME/VINTAGE/SCALE/ZONE/X/Y`.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use terra_grid::{Layer, Scale, Square, Zone};

use super::tree::Tree;
use crate::format::from_json;
use crate::{Digest, Error, Result, TileSet};

pub const PREFIX: &str = "square/";

/// The segment that holds a square's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub segment: Digest,
    pub bytes: u64,
    /// So that a tile which the segment has lost is an error and not an absence.
    pub tiles: TileSet,
}

fn level_prefix(layer: &Layer, scale: Scale, zone: Zone) -> String {
    let mut key = String::with_capacity(64);
    write!(key, "{PREFIX}{}/{}/{scale}/{zone}/", layer.theme, layer.vintage).expect("a string takes any text");
    key
}

pub fn key(layer: &Layer, square: Square) -> String {
    let mut key = level_prefix(layer, square.scale, square.zone);
    write!(key, "{}/{}", square.x, square.y).expect("a string takes any text");
    key
}

pub fn parse_key(key: &str) -> Result<(Layer, Square)> {
    let parse = || {
        let mut parts = key.strip_prefix(PREFIX)?.split('/');
        let layer = Layer { theme: parts.next()?.parse().ok()?, vintage: parts.next()?.parse().ok()? };
        let (scale, zone) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some((layer, Square { scale, zone, x: parts.next()?.parse().ok()?, y: parts.next()?.parse().ok()? }))
    };
    parse().ok_or_else(|| Error::malformed(key, "not the key of a square"))
}

/// The squares of one level of a pyramid, in order.
pub fn list(tree: Tree, layer: &Layer, scale: Scale, zone: Zone) -> Result<Vec<(Square, TileSet)>> {
    let mut squares = Vec::new();
    tree.each(&level_prefix(layer, scale, zone), |key, json| {
        squares.push((parse_key(key)?.1, from_json::<Entry>(key, json)?.tiles));
        Ok(())
    })?;
    squares.sort_unstable_by_key(|(square, _)| *square);
    Ok(squares)
}
