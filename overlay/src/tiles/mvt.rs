//! Encodes one layer as a Mapbox vector tile, version 2.1.

use geozero::mvt::tile::{Feature, GeomType, Layer, Value};
use geozero::mvt::{Message, Tile};

use super::address::TILE_UNITS;
use super::piece::Piece;
use crate::HashMap;
use crate::definition::GeometryKind;
use crate::geometry::{Shape, Vertex};
use crate::value::{Cell, Row};

/// Past this, a tile's smallest features go without their fields. Those can still be had by the feature's id.
const MAX_FIELD_BYTES: usize = 1 << 20;

const MOVE_TO: u32 = 1;
const LINE_TO: u32 = 2;
const CLOSE_PATH: u32 = 7;

pub struct TileFeature<'a> {
    /// What gives it an id and fields. A stand-in has none.
    pub piece: Option<&'a Piece>,
    /// Valid, and in whole tile units.
    pub shape: Shape,
}

/// `None` if there are no features.
pub fn encode(layer_name: &str, fields: &[String], features: &[TileFeature]) -> Option<Vec<u8>> {
    if features.is_empty() {
        return None;
    }
    let mut values = Values::default();
    values.places.reserve(features.len());
    let mut encoded = Vec::with_capacity(features.len());
    for (feature, row) in features.iter().zip(rows_that_fit(features)) {
        let geometry_type = match feature.shape.kind {
            GeometryKind::Point => GeomType::Point,
            GeometryKind::Line => GeomType::Linestring,
            GeometryKind::Polygon => GeomType::Polygon,
        };
        encoded.push(Feature {
            id: feature.piece.map(|piece| piece.id.into()),
            tags: row.map(|row| values.tags(row)).unwrap_or_default(),
            r#type: Some(geometry_type.into()),
            geometry: commands(&feature.shape),
        });
    }
    let layer = Layer {
        version: 2,
        name: layer_name.to_owned(),
        features: encoded,
        keys: fields.to_vec(),
        values: values.list,
        extent: Some(TILE_UNITS as u32),
    };
    Some(Tile { layers: vec![layer] }.encode_to_vec())
}

/// For each feature, the fields that the tile has room for.
fn rows_that_fit<'a>(features: &[TileFeature<'a>]) -> Vec<Option<&'a Row>> {
    let mut rows: Vec<_> = features.iter().map(|feature| feature.piece.map(|piece| &piece.row)).collect();
    let mut bytes: usize = rows.iter().flatten().map(|row| row.byte_count()).sum();
    if bytes > MAX_FIELD_BYTES {
        let size = |index: usize| features[index].piece.map_or(0.0, |piece| piece.size);
        let mut smallest_first: Vec<usize> = (0..features.len()).collect();
        smallest_first.sort_by(|&a, &b| size(a).total_cmp(&size(b)));
        for index in smallest_first {
            if bytes <= MAX_FIELD_BYTES {
                break;
            }
            bytes -= rows[index].take().map_or(0, Row::byte_count);
        }
    }
    rows
}

/// A layer's distinct values.
#[derive(Default)]
struct Values<'a> {
    list: Vec<Value>,
    /// By a cell's bytes.
    places: HashMap<&'a [u8], u32>,
}

impl<'a> Values<'a> {
    /// Pairs of a key's place and a value's. A null has none.
    fn tags(&mut self, row: &'a Row) -> Vec<u32> {
        let mut tags = Vec::new();
        for (key, (cell, bytes)) in (0..).zip(row.cells_with_bytes()) {
            if matches!(cell, Cell::Null) {
                continue;
            }
            let place = self.places.entry(bytes).or_insert_with(|| {
                self.list.push(typed_value(cell));
                self.list.len() as u32 - 1
            });
            tags.extend([key, *place]);
        }
        tags
    }
}

fn typed_value(cell: Cell) -> Value {
    let mut value = Value::default();
    match cell {
        Cell::Null => {}
        Cell::Text(text) => value.string_value = Some(text.to_owned()),
        Cell::Integer(number) => value.sint_value = Some(number),
        Cell::Real(number) => value.double_value = Some(number),
        Cell::Boolean(truth) => value.bool_value = Some(truth),
    }
    value
}

fn commands(shape: &Shape) -> Vec<u32> {
    let mut pen = Pen { commands: Vec::with_capacity(2 * shape.vertex_count() + 3 * shape.paths.len()), at: [0, 0] };
    if shape.kind == GeometryKind::Point {
        pen.command(MOVE_TO, &shape.paths.concat());
        return pen.commands;
    }
    for path in &shape.paths {
        pen.command(MOVE_TO, &path[..1]);
        pen.command(LINE_TO, &path[1..]);
        if shape.kind == GeometryKind::Polygon {
            pen.commands.push(CLOSE_PATH | (1 << 3));
        }
    }
    pen.commands
}

struct Pen {
    commands: Vec<u32>,
    at: [i32; 2],
}

impl Pen {
    fn command(&mut self, command: u32, vertices: &[Vertex]) {
        self.commands.push(command | ((vertices.len() as u32) << 3));
        for vertex in vertices {
            let to = vertex.map(|units| units as i32);
            let step = [to[0] - self.at[0], to[1] - self.at[1]];
            self.commands.extend(step.map(|units| ((units << 1) ^ (units >> 31)) as u32));
            self.at = to;
        }
    }
}
