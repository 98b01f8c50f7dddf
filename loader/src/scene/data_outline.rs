//! Outlines the part of a scene that holds data, in few points, from its grid of cells.
//!
//! The cells with data are grown by a margin, their edges are traced, and the rings are simplified by less than that
//! margin. So no pixel of data is ever left outside. Where the rings have too many points, the margin is doubled, which
//! closes small holes and smooths ragged edges.

use geo::{Area, BooleanOps, CoordsIter, MultiPolygon, Polygon, Scale, Simplify};
use terra_raster::Rect;
use terra_warehouse::DataOutline;

use super::cell_grid::CellGrid;
use super::description::Description;
use super::footprint;
use super::georeference::PixelTransform;
use super::tracing;

/// An outline is stored in the catalog and sent with every STAC item, at about 40 bytes a point.
const MAX_POINTS: usize = 400;
/// How far simplifying may move a ring, as a fraction of the margin.
const TOLERANCE_FRACTION: f64 = 0.9;
/// An outline that takes less than this fraction from the footprint is not worth keeping.
const MIN_TRANSPARENT_FRACTION: f64 = 1e-4;
/// A ring this wide goes round the Earth, and may overlap itself.
const MAX_RING_DEGREES: f64 = 359.0;

pub fn of(cells: &CellGrid, picture: Rect, transform: &PixelTransform, description: &Description) -> DataOutline {
    // A point is within the outline if an odd number of these rings hold it.
    let mut rings = Vec::new();
    for part in in_pixels(cells, picture) {
        let (exterior, holes) = part.into_inner();
        for ring in std::iter::once(exterior).chain(holes) {
            let shape = Polygon::new(ring, Vec::new()).into();
            let on_the_ground = footprint::outline(&shape, transform, description.resolution_m);
            if footprint::bounds(&on_the_ground).is_some_and(|bounds| bounds.unwrapped().width() > MAX_RING_DEGREES) {
                return DataOutline::Unknown;
            }
            rings.extend(on_the_ground);
        }
    }

    let whole = &description.footprint.outline;
    let outline = MultiPolygon(rings).intersection(whole);
    let transparent_fraction = 1.0 - outline.unsigned_area() / whole.unsigned_area();
    if transparent_fraction < MIN_TRANSPARENT_FRACTION { DataOutline::Footprint } else { DataOutline::Within(outline) }
}

/// Each polygon holds all its data, with a margin.
pub fn in_pixels(cells: &CellGrid, picture: Rect) -> MultiPolygon {
    let mut margin_cells = 1;
    let mut rings = simplified_rings(cells, margin_cells);
    while rings.coords_count() > MAX_POINTS {
        margin_cells *= 2;
        rings = simplified_rings(cells, margin_cells);
    }
    let rings = rings.scale_around_point(cells.cell_width.into(), cells.cell_height.into(), [0.0, 0.0]);
    // This also sorts the rings into polygons and their holes, and mends any that simplifying has made cross.
    rings.intersection(&footprint::rectangle(&footprint::pixel_extent(picture)))
}

/// In cells. Each ring is a polygon of its own, also that of a hole.
fn simplified_rings(cells: &CellGrid, margin_cells: usize) -> MultiPolygon {
    let tolerance_cells = TOLERANCE_FRACTION * margin_cells as f64;
    let rings = tracing::rings_round(&grown(cells, margin_cells), margin_cells);
    rings.into_iter().map(|ring| Polygon::new(ring.into(), Vec::new()).simplify(tolerance_cells)).collect()
}

/// The cells that are within a margin of data, in a grid that is larger by that margin on every side.
fn grown(cells: &CellGrid, margin_cells: usize) -> Vec<Vec<bool>> {
    let reach = 2 * margin_cells;
    let blank_row = vec![false; cells.columns as usize + reach];
    let mut rows = vec![blank_row.clone(); cells.rows as usize + reach];
    for row in 0..cells.rows {
        let mut widened = blank_row.clone();
        for column in (0..cells.columns).filter(|column| cells.has_data(*column, row)) {
            widened[column as usize..][..=reach].fill(true);
        }
        for grown in &mut rows[row as usize..][..=reach] {
            for (cell, is_near_data) in grown.iter_mut().zip(&widened) {
                *cell |= is_near_data;
            }
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use geo::{Contains, Point, Validation};
    use terra_raster::{Picture, Rgba};

    use super::*;

    fn outline_of(picture: Rect, has_data: impl Fn(u32, u32) -> bool) -> MultiPolygon {
        let pixel = |x, y| if has_data(x, y) { Rgba::BLACK } else { Rgba::EMPTY };
        let mut cells = CellGrid::transparent(picture);
        cells.add_pixels(picture, Picture::from_fn(picture.width, picture.height, pixel).pixels());
        in_pixels(&cells, picture)
    }

    #[test]
    fn no_pixel_of_data_is_left_out_however_thin_or_scattered() {
        let mut random = fastrand::Rng::with_seed(13);
        for round in 0..40 {
            let picture = Rect::sized(random.u32(1..1500), random.u32(1..700));
            let mut data = std::collections::HashSet::new();
            for _ in 0..random.u32(1..=1 + round * round) {
                let start = [picture.width, picture.height].map(|side| f64::from(random.u32(..side)));
                let heading = random.f64() * std::f64::consts::TAU;
                let length = if random.bool() { 1 } else { random.u32(1..2000 / (1 + round)) };
                for step in (0..length).map(f64::from) {
                    data.insert([start[0] + step * heading.cos(), start[1] + step * heading.sin()].map(|at| at as u32));
                }
            }
            data.retain(|[x, y]| *x < picture.width && *y < picture.height);

            let outline = outline_of(picture, |x, y| data.contains(&[x, y]));
            assert!(outline.coords_count() < 2 * MAX_POINTS, "round {round}: {}", outline.coords_count());
            for [x, y] in data {
                let centre = Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5);
                assert!(outline.contains(&centre), "round {round}: column {x}, row {y}");
            }
        }
    }

    #[test]
    fn corners_and_large_holes_are_left_out_in_few_points() {
        let from_centre = |x: u32, y: u32| f64::from(x.abs_diff(1000)).hypot(y.abs_diff(1000).into());
        let is_on_island = |x, y| from_centre(x, y) < 50.0;
        let is_in_diamond = |x: u32, y: u32| x.abs_diff(1000) + y.abs_diff(1000) < 1200;
        let is_speckle = |x: u32, y: u32| x % 40 < 9 && y % 40 < 9;
        let outline = outline_of(Rect::sized(2000, 2000), |x, y| {
            is_on_island(x, y) || is_in_diamond(x, y) && from_centre(x, y) > 300.0 && !is_speckle(x, y)
        });

        assert!(outline.is_valid());
        assert!(outline.coords_count() < 80, "{}", outline.coords_count());
        for (point, is_inside) in [
            ([375.0, 375.0], false),
            ([405.0, 405.0], true),
            ([1000.0, 730.0], false),
            ([1000.0, 1000.0], true),
            ([1000.0, 0.1], true),
            ([1999.9, 1000.0], true),
        ] {
            assert_eq!(outline.contains(&Point::from(point)), is_inside, "{point:?}");
        }
    }
}
