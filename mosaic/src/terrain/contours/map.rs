//! Contours for one screenful, at an interval that suits its scale and its slopes.

use terra_grid::geodesy::METRES_PER_DEGREE;
use terra_grid::{Bounds, Crs, Scale};
use terra_warehouse::Snapshot;

use super::sweep::place;
use super::trace::Patch;
use super::{ContourLine, Interval};
use crate::terrain::Terrain;
use crate::terrain::rounding::to_decimals;
use crate::{Area, Framing, LengthUnit, Resolution, Result, Selection, View, frame};

/// A pixel of the traced grid is at least this many of the screen's.
const MIN_CELL_SCREEN_PIXELS: f64 = 2.0;
const MAX_GRID_PIXELS: f64 = 1_000_000.0;
/// So that lines run off the screen, and do not stop short of its edge.
const MARGIN_PIXELS: f64 = 2.0;
/// How far apart lines are on ground of the view's mean slope.
const SPACING_SCREEN_PIXELS: f64 = 16.0;
/// Finer contours of a survey are only its noise.
const MIN_INTERVAL_M: f64 = 0.1;
/// A shorter ring is a speck.
const MIN_RING_SCREEN_PIXELS: f64 = 16.0;
/// About 12 MB of GeoJSON.
const MAX_POINTS: usize = 500_000;
/// About a centimetre.
const DEGREE_DECIMALS: i32 = 7;

pub struct ContourMap {
    pub interval: Interval,
    /// In longitude and latitude.
    pub lines: Vec<ContourLine>,
}

/// The grid to trace for a box that is `width` pixels wide on a screen, and the metres in one of those pixels.
///
/// It is a stored scale's own, so a line keeps its place as the map is panned.
pub fn contour_map_view(snapshot: &Snapshot, layer: &Selection, bounds: Bounds, width: u32) -> Result<(View, f64)> {
    let degrees = bounds.unwrapped();
    let [_, lat] = degrees.centre();
    let east_m_per_degree = METRES_PER_DEGREE * lat.to_radians().cos();
    let screen_pixel_m = degrees.width() * east_m_per_degree / f64::from(width);

    let zones = layer.vintages(snapshot)?.into_iter().flat_map(|vintage| &vintage.zones);
    let near: Vec<_> = zones.filter(|summary| summary.bounds.intersects(&bounds)).collect();
    let loaded = near.iter().map(|summary| summary.bounds).reduce(|all, one| all.union(&one));
    let shown =
        loaded.and_then(|loaded| loaded.intersection(&bounds)).ok_or_else(|| layer.nothing_there())?.unwrapped();
    let finest =
        near.iter().filter_map(|summary| summary.native_scales.first().copied()).min().unwrap_or(Scale::FINEST);

    let shown_m2 = shown.width() * METRES_PER_DEGREE * shown.height() * east_m_per_degree;
    let wanted_m = (MIN_CELL_SCREEN_PIXELS * screen_pixel_m).max((shown_m2 / MAX_GRID_PIXELS).sqrt());
    let scale = Scale::all().find(|scale| *scale >= finest && scale.metres_per_pixel() >= wanted_m);
    let pixel_m = scale.map_or(wanted_m, Scale::metres_per_pixel);
    let with_margin = shown.grown(MARGIN_PIXELS * pixel_m / east_m_per_degree.max(1.0));
    let area = Area::Bounds(Bounds::wrapping(&with_margin));
    let view = frame(snapshot, layer, &Framing { area, crs: None, resolution: Some(Resolution::Metres(pixel_m)) })?;
    let max_side = 4 * MAX_GRID_PIXELS.sqrt() as u32;
    Ok((view.within(max_side, max_side), screen_pixel_m))
}

impl Terrain<'_> {
    /// Traces what [`contour_map_view`] gave. With no interval, it chooses a round one in `unit`.
    pub fn contour_map(
        &self,
        layer: &Selection,
        view: &View,
        screen_pixel_m: f64,
        interval: Option<Interval>,
        unit: LengthUnit,
    ) -> Result<ContourMap> {
        layer.find_heights(self.snapshot)?;
        let heights = self.numbers(layer, view)?;
        if heights.iter().all(|height| height.is_nan()) {
            return Err(layer.nothing_there());
        }
        let columns = view.width as usize;
        let cell_screen_pixels = view.resolution_m() / screen_pixel_m;
        let interval = interval.unwrap_or_else(|| {
            let spacing_cells = (SPACING_SCREEN_PIXELS / cell_screen_pixels).max(1.0);
            Interval::round_near(MIN_INTERVAL_M.max(mean_rise_per_cell(&heights, columns) * spacing_cells), unit)
        });

        let mut patch = Patch::new([0, 0], columns, view.height as usize);
        for (row, heights) in heights.chunks(columns).enumerate() {
            patch.set(0, row, heights);
        }
        let is_speck =
            |line: &ContourLine| line.is_closed() && length(line) * cell_screen_pixels < MIN_RING_SCREEN_PIXELS;
        let pieces = patch.trace(interval.metres(), MAX_POINTS)?;
        let mut lines: Vec<ContourLine> = pieces.into_iter().map(|piece| piece.line).collect();
        lines.retain(|line| line.has_length() && !is_speck(line));
        let wgs84 = Crs::wgs84();
        for line in &mut lines {
            self.streaming.check_cancelled()?;
            place(line, view, &wgs84)?;
            for degrees in line.points.as_flattened_mut() {
                *degrees = to_decimals(*degrees, DEGREE_DECIMALS);
            }
        }
        Ok(ContourMap { interval, lines })
    }
}

/// Water and other dead flat ground are left out, since they have no contours to crowd.
fn mean_rise_per_cell(heights: &[f32], columns: usize) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for (row, below) in heights.chunks(columns).zip(heights.chunks(columns).skip(1)) {
        for (pair, south) in row.windows(2).zip(below) {
            let rise = f64::from((pair[1] - pair[0]).powi(2) + (south - pair[0]).powi(2)).sqrt();
            if rise > 0.0 {
                sum += rise;
                count += 1.0;
            }
        }
    }
    if count > 0.0 { sum / count } else { 0.0 }
}

fn length(line: &ContourLine) -> f64 {
    line.points.windows(2).map(|leg| (leg[1][0] - leg[0][0]).hypot(leg[1][1] - leg[0][1])).sum()
}
