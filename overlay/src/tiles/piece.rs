//! The part of a feature that lies in one tile's window, with all that is needed to draw it there.

use serde::{Deserialize, Serialize, Serializer};
use terra_grid::Extent;

use crate::definition::GeometryKind;
use crate::geometry::mercator::{self, WORLD};
use crate::geometry::{Shape, Vertex};
use crate::value::Row;

#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    pub id: u32,
    pub row: Row,
    /// The whole feature's, which may lie outside this piece. A line has none, and is labelled along its length.
    pub label_point: Option<Vertex>,
    /// The side of a square as large as the whole feature: its area's for a polygon, and else its extent's longer side.
    pub size: f32,
    pub outline: Outline,
}

/// A shape with the measures that are asked of it at every zoom.
#[derive(Clone, Deserialize)]
#[serde(from = "Shape")]
pub struct Outline {
    pub shape: Shape,
    pub extent: Extent,
    pub area: f64,
}

impl From<Shape> for Outline {
    fn from(shape: Shape) -> Self {
        Self { extent: shape.extent(), area: shape.area(), shape }
    }
}

impl Serialize for Outline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.shape.serialize(serializer)
    }
}

impl Piece {
    pub fn whole(id: u32, row: Row, shape: Shape, label_point: Option<Vertex>) -> Self {
        let outline = Outline::from(shape);
        let size = match outline.shape.kind {
            GeometryKind::Polygon => outline.area.sqrt(),
            GeometryKind::Point | GeometryKind::Line => outline.extent.width().max(outline.extent.height()),
        };
        let label_point = label_point.filter(|_| outline.shape.kind != GeometryKind::Line).map(mercator::wrapped);
        Self { id, row, label_point, size: size as f32, outline }
    }

    pub fn is_within(&self, window: &Extent) -> bool {
        let extent = &self.outline.extent;
        window.contains([extent.min_x, extent.min_y]) && window.contains([extent.max_x, extent.max_y])
    }

    pub fn reaches(&self, window: &Extent) -> bool {
        self.outline.extent.intersects(window)
    }

    /// False if nothing is left.
    pub fn clip(&mut self, window: &Extent) -> bool {
        if self.is_within(window) {
            return true;
        }
        let Some(clipped) = self.clipped(window) else { return false };
        *self = clipped;
        true
    }

    pub fn clipped(&self, window: &Extent) -> Option<Self> {
        if !self.reaches(window) {
            return None;
        }
        Some(self.with_shape(self.outline.shape.clipped(window)?))
    }

    /// What the window shows of it from other turns of the earth, which is nothing unless it is near 180°.
    pub fn wrapped_copies(&self, window: &Extent) -> Vec<Self> {
        let extent = &self.outline.extent;
        if extent.max_x - WORLD < window.min_x && extent.min_x + WORLD > window.max_x {
            return Vec::new();
        }
        let first_turn = ((window.min_x - extent.max_x) / WORLD).ceil() as i32;
        let last_turn = ((window.max_x - extent.min_x) / WORLD).floor() as i32;
        let copy = |turn: i32| {
            let shift = f64::from(turn) * WORLD;
            let mut shape = self.outline.shape.clipped(&Extent {
                min_x: window.min_x - shift,
                max_x: window.max_x - shift,
                ..*window
            })?;
            shape.shift_east(shift);
            Some(self.with_shape(shape))
        };
        (first_turn..=last_turn).filter(|&turn| turn != 0).filter_map(copy).collect()
    }

    fn with_shape(&self, shape: Shape) -> Self {
        Self {
            id: self.id,
            row: self.row.clone(),
            label_point: self.label_point,
            size: self.size,
            outline: shape.into(),
        }
    }
}
