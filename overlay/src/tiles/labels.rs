//! Tiles of label points. A polygon that is cut across several tiles has one label, in the tile that owns that point.

use std::collections::BTreeMap;

use super::address::TileAddress;
use super::mvt::{self, TileFeature};
use super::piece::Piece;
use crate::definition::{Definition, GeometryKind};
use crate::geometry::{Shape, Vertex};

pub const LABEL_LAYER: &str = "labels";
/// A polygon is labelled once it is this many tile units across, which is 12 pixels of a 256-pixel tile.
const MIN_POLYGON_UNITS: f64 = 192.0;
/// A square of this many tile units has room for one label, except at the finest zoom.
const CELL_UNITS: f64 = 128.0;

struct Label<'a> {
    piece: &'a Piece,
    /// In whole tile units.
    point: Vertex,
}

/// The encoded tile, with the largest features first, or `None` if it is empty.
pub fn draw_labels(tile: TileAddress, pieces: &[Piece], definition: &Definition) -> Option<Vec<u8>> {
    let to_tile = tile.transform();
    let min_size = if tile.is_finest() { 0.0 } else { MIN_POLYGON_UNITS * tile.unit() };
    let cell_units = if tile.is_finest() { 1.0 } else { CELL_UNITS };
    let mut by_cell: BTreeMap<[u32; 2], Label> = BTreeMap::new();
    for piece in pieces {
        if piece.outline.shape.kind == GeometryKind::Polygon && f64::from(piece.size) < min_size {
            continue;
        }
        let Some(point) = piece.label_point.filter(|&point| tile.owns(point)) else { continue };
        let point = to_tile(point).map(f64::floor);
        let label = by_cell.entry(point.map(|units| (units / cell_units) as u32)).or_insert(Label { piece, point });
        if piece.size > label.piece.size {
            *label = Label { piece, point };
        }
    }
    let mut labels: Vec<Label> = by_cell.into_values().collect();
    labels.sort_by(|a, b| b.piece.size.total_cmp(&a.piece.size));
    let features: Vec<TileFeature> = labels.into_iter().map(Label::into_feature).collect();
    mvt::encode(LABEL_LAYER, &definition.fields, &features)
}

impl<'a> Label<'a> {
    fn into_feature(self) -> TileFeature<'a> {
        let shape = Shape { kind: GeometryKind::Point, paths: vec![vec![self.point]] };
        TileFeature { piece: Some(self.piece), shape }
    }
}
