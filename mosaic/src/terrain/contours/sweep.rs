//! Traces a grid of any size from north to south. It holds one row of tiles, and the lines that are still open.

use std::collections::{BTreeMap, BTreeSet};

use terra_grid::{Bounds, Crs, Extent, TILE_PIXELS, Transform};
use terra_raster::Rect;

use super::join::Joiner;
use super::trace::{Patch, Piece};
use super::{ContourLine, Interval};
use crate::terrain::Terrain;
use crate::{RequestError, Result, Selection, View};

const SIDE: usize = TILE_PIXELS as usize;
/// A hundred lines through every pixel of a tile.
const MAX_POINTS_PER_TILE: usize = 100 * SIDE * SIDE;
/// Traced before any is written.
const TILES_PER_BATCH: usize = 64;
const MAX_PIXELS: usize = 1_000_000_000_000;
/// A few seconds' work.
const MAX_QUICK_PIXELS: usize = 500_000_000;
/// Of the count of pixels.
const MAX_ENLARGEMENT: f64 = 20.0;
/// Pixels reach a little past the bounds of their scenes.
const OVERHANG_PIXELS: f64 = 2.0;

/// The heights of one row of tiles, by their columns. Only tiles under a scene are there.
type TileRow = BTreeMap<i64, Vec<f32>>;

pub struct Sweep<'a> {
    terrain: &'a Terrain<'a>,
    layer: &'a Selection,
    /// The view that was asked for, grown to the north and west so that its tiles are the stored ones.
    grid: View,
    /// The pixels of `grid` that were asked for.
    wanted: Rect,
    /// Each scene's pixels in `grid`.
    scenes: Vec<Rect>,
    /// How many pixels of their own the scenes have there.
    native_pixels: f64,
}

impl<'a> Sweep<'a> {
    pub fn new(terrain: &'a Terrain, layer: &'a Selection, view: &View, bounds: Option<Bounds>) -> Result<Self> {
        let [pixel, _] = view.pixel();
        let past_tile_edge = |units: f64| ((units / pixel).round() as i64).rem_euclid(SIDE as i64);
        let wanted =
            Rect::new(past_tile_edge(view.extent.min_x), past_tile_edge(-view.extent.max_y), view.width, view.height);
        let grid = view.part(Rect::new(-wanted.x, -wanted.y, wanted.right() as u32, wanted.bottom() as u32));

        let to_grid = Transform::between(&Crs::wgs84(), &grid.crs)?;
        let turns = grid.crs.full_turn().map_or(vec![0.0], |turn| vec![0.0, turn]);
        let mut scenes = Vec::new();
        let mut native_pixels = 0.0;
        for scene in layer.scenes(terrain.snapshot, bounds)? {
            let scene = scene?;
            let native_per_pixel = (grid.resolution_m() / scene.scale.metres_per_pixel()).powi(2);
            for extent in scene.bounds.parts().filter_map(|part| to_grid.extent(&part.unwrapped())) {
                let extent = extent.grown(OVERHANG_PIXELS * pixel);
                let turned = |turn: &f64| Extent { min_x: extent.min_x + turn, max_x: extent.max_x + turn, ..extent };
                for pixels in turns.iter().filter_map(|turn| grid.pixels_in(&turned(turn))?.intersection(wanted)) {
                    native_pixels += pixels.area() as f64 * native_per_pixel;
                    scenes.push(pixels);
                }
            }
        }
        let sweep = Self { terrain, layer, grid, wanted, scenes, native_pixels };
        if sweep.pixels() > MAX_PIXELS { Err(RequestError::ExportTooLarge.into()) } else { Ok(sweep) }
    }

    fn pixels(&self) -> usize {
        self.wanted.area().min(self.scenes.iter().map(|scene| scene.area()).sum())
    }

    /// Whether it would be a long job, nearly all spent on a coarse scene's enlarged pixels for the sake of a fine one.
    pub fn is_mostly_enlarged(&self) -> bool {
        self.pixels() > MAX_QUICK_PIXELS && self.pixels() as f64 > MAX_ENLARGEMENT * self.native_pixels
    }

    /// Hands whole lines in `crs` to `take`, some at a time. `progress` is told the rows of tiles done, of how many.
    pub fn run(
        &self,
        interval: Interval,
        crs: &Crs,
        progress: &dyn Fn(u64, u64),
        mut take: impl FnMut(&[ContourLine]) -> Result<()>,
    ) -> Result<()> {
        let mut take_those_with_length = |mut lines: Vec<ContourLine>| {
            lines.retain(ContourLine::has_length);
            take(&lines)
        };
        let rows = self.grid.height.div_ceil(TILE_PIXELS);
        let mut joiner = Joiner::default();
        let mut above = TileRow::new();
        let mut has_heights = false;
        for row in (0..rows).map(i64::from) {
            let columns = self.columns_under_scenes(row);
            let heights = self.terrain.each(&columns, |&column| self.read(column, row))?;
            has_heights = has_heights || heights.iter().flatten().any(|height| !height.is_nan());
            let tiles: TileRow = columns.iter().copied().zip(heights).collect();
            for batch in columns.chunks(TILES_PER_BATCH) {
                let trace = |&column: &i64| self.trace(&patch(column, row, &tiles, &above), interval, crs);
                let pieces = self.terrain.each(batch, trace)?.into_iter().flatten();
                take_those_with_length(pieces.filter_map(|piece| joiner.add(piece)).collect())?;
            }
            let last_row_of_pixels = (row + 1) * SIDE as i64 - 1;
            take_those_with_length(joiner.take_finished(|end| end.is_on_row(last_row_of_pixels)))?;
            above = tiles;
            progress(row as u64 + 1, rows.into());
        }
        take_those_with_length(joiner.take_finished(|_| false))?;
        if has_heights { Ok(()) } else { Err(self.layer.nothing_there()) }
    }

    fn columns_under_scenes(&self, row: i64) -> Vec<i64> {
        let strip = Rect::new(0, row * SIDE as i64, self.grid.width, TILE_PIXELS);
        let parts = self.scenes.iter().filter_map(|scene| scene.intersection(strip));
        let tiles = parts.flat_map(|part| part.cells(TILE_PIXELS, TILE_PIXELS));
        tiles.map(|(column, _)| column).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// A whole tile's heights, with NaN outside what was asked for.
    fn read(&self, column: i64, row: i64) -> Result<Vec<f32>> {
        let tile = Rect::new(column * SIDE as i64, row * SIDE as i64, TILE_PIXELS, TILE_PIXELS);
        let part = tile.intersection(self.wanted).unwrap_or(tile);
        let heights = self.terrain.numbers(self.layer, &self.grid.part(part))?;
        if part == tile {
            return Ok(heights);
        }
        let mut whole = vec![f32::NAN; SIDE * SIDE];
        let rows = whole.chunks_mut(SIDE).skip((part.y - tile.y) as usize);
        for (row, heights) in rows.zip(heights.chunks(part.width as usize)) {
            row[(part.x - tile.x) as usize..][..heights.len()].copy_from_slice(heights);
        }
        Ok(whole)
    }

    fn trace(&self, patch: &Patch, interval: Interval, crs: &Crs) -> Result<Vec<Piece>> {
        let mut pieces = patch.trace(interval.metres(), MAX_POINTS_PER_TILE)?;
        for piece in &mut pieces {
            place(&mut piece.line, &self.grid, crs)?;
        }
        Ok(pieces)
    }
}

/// Turns a line's points from a grid's pixels into the coordinates of a system.
pub fn place(line: &mut ContourLine, grid: &View, crs: &Crs) -> Result<()> {
    for point in &mut line.points {
        *point = grid.position(*point);
    }
    if *crs != grid.crs {
        Transform::between(&grid.crs, crs)?.apply(&mut line.points);
        if !line.points.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(RequestError::AreaOutsideCrs { crs: crs.to_string() }.into());
        }
    }
    Ok(())
}

/// A tile with the last column of the one to its west, and the last row of those to its north. So each cell is traced
/// once, with the tile that has its south-east corner.
fn patch(column: i64, row: i64, tiles: &TileRow, above: &TileRow) -> Patch {
    let mut patch = Patch::new([column * SIDE as i64 - 1, row * SIDE as i64 - 1], SIDE + 1, SIDE + 1);
    let rows_of = |tiles, column| TileRow::get(tiles, &column).map_or(&[][..], Vec::as_slice).chunks(SIDE);
    if let Some(north_west) = rows_of(above, column - 1).next_back() {
        patch.set(0, 0, &north_west[SIDE - 1..]);
    }
    if let Some(north) = rows_of(above, column).next_back() {
        patch.set(1, 0, north);
    }
    for (patch_row, west) in (1..).zip(rows_of(tiles, column - 1)) {
        patch.set(0, patch_row, &west[SIDE - 1..]);
    }
    for (patch_row, own) in (1..).zip(rows_of(tiles, column)) {
        patch.set(1, patch_row, own);
    }
    patch
}
