//! A Delaunay triangulation of some points, drawn on a lattice so that it is quick to read at every pixel.

use terra_grid::Extent;

/// Parts that lie far apart get a coarser lattice in place of a larger one.
const MAX_NODES_ACROSS: f64 = 1_000.0;
/// The lattice reaches this many nodes past the triangles, for the pixels that straddle their edge.
const MARGIN_NODES: usize = 3;

pub struct Triangulation {
    /// The south-west node.
    origin: [f64; 2],
    spacing: f64,
    columns: usize,
    rows: usize,
    /// Row by row from the south.
    nodes: Vec<f32>,
}

impl Triangulation {
    /// The points are about `spacing` apart.
    pub fn of(points: &[[f64; 3]], spacing: f64) -> Self {
        let extent = Extent::around(points.iter().map(|&[x, y, _]| [x, y])).unwrap_or(Extent::point([0.0; 2]));
        let spacing = spacing.max(extent.width().max(extent.height()) / MAX_NODES_ACROSS);
        let extent = extent.grown(MARGIN_NODES as f64 * spacing);
        let columns = (extent.width() / spacing).ceil() as usize + 1;
        let rows = (extent.height() / spacing).ceil() as usize + 1;
        let origin = [extent.min_x, extent.min_y];
        let mut lattice = Self { origin, spacing, columns, rows, nodes: vec![f32::NAN; columns * rows] };

        let in_nodes = |&[x, y, z]: &[f64; 3]| [(x - origin[0]) / spacing, (y - origin[1]) / spacing, z];
        let corners: Vec<[f64; 3]> = points.iter().map(in_nodes).collect();
        let in_plan: Vec<_> = corners.iter().map(|&[x, y, _]| delaunator::Point { x, y }).collect();
        for triangle in delaunator::triangulate(&in_plan).triangles.as_chunks::<3>().0 {
            lattice.draw(triangle.map(|corner| corners[corner]));
        }
        for _ in 0..MARGIN_NODES {
            lattice.grow();
        }
        for node in lattice.nodes.iter_mut().filter(|node| node.is_nan()) {
            *node = 0.0;
        }
        lattice
    }

    /// Adds its heights to a row of pixels, the first of which is at `start`. They are zero far from the triangles.
    pub fn add_to(&self, pixels: &mut [f32], start: [f64; 2], step: [f64; 2]) {
        let start = [0, 1].map(|axis| ((start[axis] - self.origin[axis]) / self.spacing) as f32);
        let step = step.map(|metres| (metres / self.spacing) as f32);
        let last_cell = [self.columns, self.rows].map(|nodes| (nodes - 2) as f32);
        let blend = |a: f32, b: f32, fraction: f32| a + (b - a) * fraction;
        for (steps, pixel) in (0u16..).zip(pixels) {
            let across = (start[0] + f32::from(steps) * step[0]).clamp(0.0, last_cell[0]);
            let up = (start[1] + f32::from(steps) * step[1]).clamp(0.0, last_cell[1]);
            let column = across as u16;
            let row = up as u16;
            let south_west = usize::from(row) * self.columns + usize::from(column);
            let along_row = |west: usize| blend(self.nodes[west], self.nodes[west + 1], across - f32::from(column));
            *pixel += blend(along_row(south_west), along_row(south_west + self.columns), up - f32::from(row));
        }
    }

    /// Sets the nodes within a triangle, whose corners are counted in nodes.
    fn draw(&mut self, mut corners: [[f64; 3]; 3]) {
        corners.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let [south, middle, north] = corners;
        for row in south[1].ceil() as usize..north[1].ceil() as usize {
            let y = row as f64;
            let long_side = point_at(south, north, 1, y);
            let short_side = if y < middle[1] { point_at(south, middle, 1, y) } else { point_at(middle, north, 1, y) };
            let (west, east) =
                if long_side[0] < short_side[0] { (long_side, short_side) } else { (short_side, long_side) };
            for column in west[0].ceil() as usize..east[0].ceil() as usize {
                self.nodes[row * self.columns + column] = point_at(west, east, 0, column as f64)[2] as f32;
            }
        }
    }

    /// Gives each unset node the mean of those beside it that are set.
    fn grow(&mut self) {
        let before = self.nodes.clone();
        for index in (0..before.len()).filter(|&index| before[index].is_nan()) {
            let beside = [index.wrapping_sub(1), index + 1, index.wrapping_sub(self.columns), index + self.columns];
            let set = beside.iter().filter_map(|&index| before.get(index)).filter(|node| !node.is_nan());
            self.nodes[index] = set.clone().sum::<f32>() / set.count() as f32;
        }
    }
}

/// The point between two others that has this value on one axis.
fn point_at(from: [f64; 3], to: [f64; 3], axis: usize, value: f64) -> [f64; 3] {
    let fraction = (value - from[axis]) / (to[axis] - from[axis]);
    [0, 1, 2].map(|axis| from[axis] + fraction * (to[axis] - from[axis]))
}
