//! The catalog's entries for segments: `square/THEME/VINTAGE/SCALE/ZONE/X/Y`.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use terra_grid::{Layer, Scale, Square, ThemeName, TileKey, Zone};

use super::tree::Catalog;
use crate::format::file::{FileId, FileRole};
use crate::format::from_json;
use crate::tile::{TileId, TileSet};
use crate::{Digest, Error, Result};

pub const PREFIX: &str = "square/";
/// Every tile read makes a key, and this is room enough for nearly any, in one allocation.
const USUAL_KEY_BYTES: usize = 64;

/// The segment that holds a square's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SegmentEntry {
    pub segment: Digest,
    pub bytes: u64,
    /// So that a tile which the segment has lost is an error and not an absence.
    pub tiles: TileSet,
}

impl SegmentEntry {
    pub fn file(&self) -> FileId {
        FileRole::Segment.file(self.segment)
    }

    /// `None` if the square has no tile there.
    pub fn tile_id(&self, key: TileKey) -> Option<TileId> {
        let slot = key.square().slot(key);
        self.tiles.contains(slot).then_some(TileId { segment: self.segment, slot })
    }
}

pub fn theme_prefix(theme: &ThemeName) -> String {
    format!("{PREFIX}{theme}/")
}

fn level_prefix(layer: &Layer, scale: Scale, zone: Zone) -> String {
    let mut key = String::with_capacity(USUAL_KEY_BYTES);
    write!(key, "{PREFIX}{}/{}/{scale}/{zone}/", layer.theme, layer.vintage).expect("a string takes any text");
    key
}

pub fn key(layer: &Layer, square: Square) -> String {
    let mut key = level_prefix(layer, square.scale(), square.zone());
    write!(key, "{}/{}", square.x(), square.y()).expect("a string takes any text");
    key
}

pub fn parse_key(key: &str) -> Result<(Layer, Square)> {
    let parse = || {
        let mut fields = key.strip_prefix(PREFIX)?.split('/');
        let theme = fields.next()?.parse().ok()?;
        let vintage = fields.next()?.parse().ok()?;
        let scale = fields.next()?.parse().ok()?;
        let zone = fields.next()?.parse().ok()?;
        let x = fields.next()?.parse().ok()?;
        let y = fields.next()?.parse().ok()?;
        Some((Layer { theme, vintage }, Square::new(scale, zone, x, y)?))
    };
    parse().ok_or_else(|| Error::malformed(key, "not the key of a square"))
}

/// The squares of one level of a pyramid, in order.
pub fn list(catalog: Catalog, layer: &Layer, scale: Scale, zone: Zone) -> Result<Vec<(Square, TileSet)>> {
    let mut squares = Vec::new();
    catalog.each(&level_prefix(layer, scale, zone), |key, json| {
        let (_, square) = parse_key(key)?;
        let entry: SegmentEntry = from_json(key, json)?;
        squares.push((square, entry.tiles));
        Ok(())
    })?;
    squares.sort_unstable_by_key(|(square, _)| *square);
    Ok(squares)
}
