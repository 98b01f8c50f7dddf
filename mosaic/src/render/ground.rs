//! What ground a cell of a view shows, and how large its pixels are there.
//!
//! Nine points of the cell (its centre, its corners and the middles of its sides) are transformed to degrees. The box
//! around them, with a margin for the edges that bulge between them, holds the ground. The size of a pixel is measured
//! at the **anchor**, which is the first of the nine that is on the Earth.

use terra_grid::geodesy::{METRES_PER_DEGREE, wrap_longitude};
use terra_grid::{Bounds, Extent, Transform};
use terra_raster::Rect;

use super::level::Level;
use crate::View;

/// Where the points lie along each side of a cell. The middle comes first, so that the centre is the first point.
const SAMPLE_FRACTIONS: [f64; 3] = [0.5, 0.0, 1.0];
/// Nine points describe a cell up to this size, which is about as narrow as a zone.
const MAX_COMPACT_DEGREES: f64 = 4.0;
/// A pixel is measured by a step of a tenth of it, which stays on the Earth however large the pixel is.
const STEPS_PER_PIXEL: f64 = 10.0;
/// A pixel that is longer than this many times its width reads no more stored pixels than one of that shape.
const MAX_SAMPLED_ASPECT: f64 = 2.0;

/// An edge bulges by a fraction of the cell's span: the span over this, up to `MAX_BULGE_FRACTION`.
const BULGE_DEGREES: f64 = 200.0;
const MAX_BULGE_FRACTION: f64 = 0.1;
/// The margin of a cell that runs off the Earth, whose ground may reach well past the points that are on it.
const HORIZON_BULGE_FRACTION: f64 = 0.5;
/// Keeps a box from having no size.
const ROUNDING_DEGREES: f64 = f64::EPSILON * 360.0;

pub struct Ground {
    /// In longitudes that run on past 180° rather than wrap.
    pub degrees: Extent,
    pub level: Level,
    /// Wholly on the Earth, and small enough that nine points describe it.
    pub is_compact: bool,
}

impl Ground {
    /// `None` if none of the nine points is on the Earth.
    pub fn under(cell: Rect, view: &View, to_degrees: &Transform) -> Option<Self> {
        let width = f64::from(cell.width);
        let height = f64::from(cell.height);
        let samples: [[f64; 2]; 9] = std::array::from_fn(|index| {
            let across = SAMPLE_FRACTIONS[index % 3];
            let down = SAMPLE_FRACTIONS[index / 3];
            [cell.x as f64 + across * width, cell.y as f64 + down * height]
        });
        let mut places = samples.map(|sample| view.position(sample));
        to_degrees.apply(&mut places);
        let anchor = places.iter().position(is_on_earth)?;
        let [anchor_lon, _] = places[anchor];

        let [across_m, down_m] = pixel_sides_m(samples[anchor], places[anchor], view, to_degrees);
        let pixel_m = (across_m * down_m).sqrt().max(across_m.max(down_m) / MAX_SAMPLED_ASPECT);
        let level = Level::for_pixel(if pixel_m.is_nan() { f64::INFINITY } else { pixel_m });

        let unwrap = |[lon, lat]: [f64; 2]| [anchor_lon + wrap_longitude(lon - anchor_lon), lat];
        let sampled = Extent::around(places.into_iter().filter(is_on_earth).map(unwrap))?;
        // Points a whole turn apart look like one place, so the span is also worked out from the size of a pixel.
        let span_by_pixels = (across_m * width).max(down_m * height) / METRES_PER_DEGREE;
        let span = sampled.width().max(sampled.height()).max(span_by_pixels);

        let is_whole = places.iter().all(is_on_earth);
        let bulge = if is_whole { (span / BULGE_DEGREES).min(MAX_BULGE_FRACTION) } else { HORIZON_BULGE_FRACTION };
        let mut degrees = sampled.grown(span * bulge + ROUNDING_DEGREES);
        // Past half the world, unwrapping is ambiguous, so the cell is taken to show every longitude.
        if span > 180.0 {
            degrees = Extent { min_x: anchor_lon - 360.0, max_x: anchor_lon + 360.0, ..degrees };
        }
        Some(Self { degrees, level, is_compact: is_whole && span <= MAX_COMPACT_DEGREES })
    }
}

fn is_on_earth(&[lon, lat]: &[f64; 2]) -> bool {
    Bounds::WORLD.contains(wrap_longitude(lon), lat)
}

/// The width and height on the ground of the pixel at a column and row, whose longitude and latitude are known.
fn pixel_sides_m([column, row]: [f64; 2], [lon, lat]: [f64; 2], view: &View, to_degrees: &Transform) -> [f64; 2] {
    // Towards the middle of the view, because the other way may leave the Earth.
    let step_inward = |at: f64, size: u32| {
        let step = 1.0 / STEPS_PER_PIXEL;
        if 2.0 * at < f64::from(size) { at + step } else { at - step }
    };
    let across = view.position([step_inward(column, view.width), row]);
    let down = view.position([column, step_inward(row, view.height)]);
    let mut stepped = [across, down];
    to_degrees.apply(&mut stepped);
    stepped.map(|[to_lon, to_lat]| {
        let east = wrap_longitude(to_lon - lon) * lat.to_radians().cos();
        let north = to_lat - lat;
        STEPS_PER_PIXEL * METRES_PER_DEGREE * east.hypot(north)
    })
}
