//! What a crowded tile shows in place of its small features, on a grid of cells.
//!
//! Dropping some of them would leave holes in a town and gaps in a road. So each cell gets a square as large as the
//! polygons that it held, and short lines become links between cells, which join up as the lines did.

use std::collections::BTreeSet;

use terra_grid::Extent;

use super::address::{TILE_UNITS, TileAddress};
use crate::definition::GeometryKind;
use crate::geometry::{Shape, Vertex};

/// A cell that is covered this far is drawn full. Areas are shared out by extents, so a full cell may get a little less.
const FULL_COVER: f64 = 0.7;
/// The grid goes this many cells past each edge of the tile.
const MARGIN_CELLS: i32 = 1;

/// Column and row. The tile's first is 0, 0.
type Cell = [i32; 2];

#[derive(Clone, Copy, Default)]
struct Content {
    /// In square tile units.
    area: f64,
    /// The sum of each share of that area times its place.
    moment: [f64; 2],
    has_point: bool,
}

pub struct StandIns {
    tile: TileAddress,
    /// The side of a cell, in tile units.
    grain: f64,
    /// How many cells the grid is across, margins included.
    across: i32,
    contents: Vec<Content>,
    /// The cells in which short lines start and end, the lesser first.
    links: BTreeSet<[Cell; 2]>,
}

impl StandIns {
    pub fn new(tile: TileAddress, grain: f64) -> Self {
        let across = (TILE_UNITS / grain).ceil() as i32 + 2 * MARGIN_CELLS;
        let contents = vec![Content::default(); (across * across) as usize];
        Self { tile, grain, across, contents, links: BTreeSet::new() }
    }

    /// Shares a polygon's area among the cells that its extent reaches. Both are in world units.
    pub fn add_area(&mut self, extent: &Extent, area: f64) {
        if area <= 0.0 {
            return;
        }
        let to_tile = self.tile.transform();
        let min = to_tile([extent.min_x, extent.min_y]);
        let max = to_tile([extent.max_x, extent.max_y]);
        let density = area / (extent.width() * extent.height());
        let [first, last] = [self.cell_at(min), self.cell_at(max)];
        for row in first[1]..=last[1] {
            for column in first[0]..=last[0] {
                let Some(index) = self.index([column, row]) else { continue };
                let corner = self.corner([column, row]);
                let from = [0, 1].map(|axis| min[axis].max(corner[axis]));
                let to = [0, 1].map(|axis| max[axis].min(corner[axis] + self.grain));
                let share = density * (to[0] - from[0]) * (to[1] - from[1]);
                let content = &mut self.contents[index];
                content.area += share;
                content.moment = [0, 1].map(|axis| content.moment[axis] + share * from[axis].midpoint(to[axis]));
            }
        }
    }

    /// In world units.
    pub fn add_line(&mut self, line: &[Vertex]) {
        let to_tile = self.tile.transform();
        let mut ends = [line[0], line[line.len() - 1]].map(|vertex| self.cell_at(to_tile(vertex)));
        ends.sort_unstable();
        self.links.insert(ends);
    }

    /// Whether this point, in world units, is the first in its cell. That one stands for the rest.
    pub fn claim_cell(&mut self, point: Vertex) -> bool {
        let Some(index) = self.index(self.cell_at(self.tile.transform()(point))) else { return false };
        !std::mem::replace(&mut self.contents[index].has_point, true)
    }

    /// In whole tile units.
    pub fn into_shapes(self) -> Vec<Shape> {
        let cells = -MARGIN_CELLS..self.across - MARGIN_CELLS;
        let every_cell = cells.clone().flat_map(|row| cells.clone().map(move |column| [column, row]));
        let covered = every_cell.zip(&self.contents).filter(|(_, content)| content.area > 0.0);
        let mut shapes: Vec<Shape> = covered.map(|(cell, content)| self.square(cell, content)).collect();
        shapes.extend(self.lines());
        shapes
    }

    fn square(&self, cell: Cell, content: &Content) -> Shape {
        let is_full = content.area >= FULL_COVER * self.grain * self.grain;
        let side = if is_full { self.grain } else { content.area.sqrt().round().max(1.0) };
        let corner = self.corner(cell);
        let [x, y] = [0, 1].map(|axis| {
            let centre = content.moment[axis] / content.area;
            (centre - side / 2.0).round().clamp(corner[axis], corner[axis] + self.grain - side)
        });
        Shape {
            kind: GeometryKind::Polygon,
            paths: vec![vec![[x, y], [x + side, y], [x + side, y + side], [x, y + side]]],
        }
    }

    /// All the links, as one shape.
    fn lines(&self) -> Option<Shape> {
        let centre = |cell: Cell| self.corner(cell).map(|units| units + self.grain / 2.0);
        let linked: BTreeSet<Cell> = self.links.iter().filter(|[from, to]| from != to).flatten().copied().collect();
        let mut paths = Vec::new();
        for &[from, to] in &self.links {
            let [x, y] = centre(from);
            if from != to {
                paths.push(vec![[x, y], centre(to)]);
            } else if !linked.contains(&from) {
                paths.push(vec![[x, y], [x + 1.0, y]]);
            }
        }
        if paths.is_empty() { None } else { Some(Shape { kind: GeometryKind::Line, paths }) }
    }

    fn cell_at(&self, vertex: Vertex) -> Cell {
        // A cast rounds toward zero, so the numbers are kept positive for it. It is much quicker than `floor`.
        vertex.map(|units| (units / self.grain + TILE_UNITS) as i32 - TILE_UNITS as i32)
    }

    fn corner(&self, cell: Cell) -> Vertex {
        cell.map(|index| f64::from(index) * self.grain)
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let [column, row] = cell.map(|index| index + MARGIN_CELLS);
        let is_on_grid = (0..self.across).contains(&column) && (0..self.across).contains(&row);
        is_on_grid.then(|| (row * self.across + column) as usize)
    }
}
