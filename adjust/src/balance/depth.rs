//! How far each pixel of an overview is from the outer edge of its data. Holes in the data do not count as edges.

use terra_raster::{Picture, Pixel, Rect, Value, Values};

/// A step along a row or a column, and a diagonal one. Their ratio is within 6% of the truth.
const STRAIGHT_STEP: u16 = 3;
const DIAGONAL_STEP: u16 = 4;

pub struct Depth {
    /// With a border of zeros, one pixel wide.
    steps: Vec<u16>,
    rect: Rect,
}

impl Depth {
    pub fn of(overview: &Picture) -> Self {
        let stride = overview.width() as usize + 2;
        let mut steps = vec![0; stride * (overview.height() as usize + 2)];
        for (y, line) in (0..overview.height()).zip(steps.chunks_mut(stride).skip(1)) {
            let row = overview.row(y);
            let has_data = |pixel: &terra_raster::Rgba| !pixel.is_empty();
            if let (Some(first), Some(last)) = (row.iter().position(has_data), row.iter().rposition(has_data)) {
                line[first + 1..=last + 1].fill(u16::MAX);
            }
        }
        // What lies beyond the first and last data in its column is outside too, such as a bay in the top edge.
        for x in 0..overview.width() {
            let is_empty = |y: &u32| overview.get(x, *y).is_empty();
            let rows = 0..overview.height();
            for y in rows.clone().take_while(is_empty).chain(rows.rev().take_while(is_empty)) {
                steps[(y as usize + 1) * stride + x as usize + 1] = 0;
            }
        }

        sweep(&mut steps, stride);
        steps.reverse();
        sweep(&mut steps, stride);
        steps.reverse();
        Self { steps, rect: overview.rect() }
    }

    /// For keeping it a while.
    pub fn as_numbers(&self) -> &[u16] {
        &self.steps
    }

    /// From [`Self::as_numbers`], for an overview of this size.
    pub fn from_numbers(steps: Vec<u16>, rect: Rect) -> Self {
        assert_eq!(steps.len(), (rect.width as usize + 2) * (rect.height as usize + 2));
        Self { steps, rect }
    }

    /// In pixels, for any window. It is zero outside the data.
    pub(super) fn window(&self, window: Rect) -> Values {
        let stride = self.rect.width as usize + 2;
        let mut depths = Values::from_fn(window.width, window.height, |_, _| Value::of(0.0));
        let Some(inside) = window.intersection(self.rect) else { return depths };
        for y in inside.y..inside.bottom() {
            let steps = &self.steps[(y as usize + 1) * stride + inside.x as usize + 1..][..inside.width as usize];
            let row = &mut depths.row_mut((y - window.y) as u32)[(inside.x - window.x) as usize..];
            for (depth, steps) in row.iter_mut().zip(steps) {
                *depth = Value::of(f32::from(*steps) / f32::from(STRAIGHT_STEP));
            }
        }
        depths
    }
}

/// One pass of a chamfer distance transform: carries distances down and to the right.
fn sweep(steps: &mut [u16], stride: usize) {
    for start in (stride..steps.len() - stride).step_by(stride) {
        let (above, rest) = steps[start - stride..].split_at_mut(stride);
        let row = &mut rest[..stride];
        for (own, [left, middle, right]) in row[1..].iter_mut().zip(above.array_windows()) {
            let diagonally = left.min(right).saturating_add(DIAGONAL_STEP);
            *own = (*own).min(middle.saturating_add(STRAIGHT_STEP)).min(diagonally);
        }
        let mut before = 0_u16;
        for own in row {
            *own = (*own).min(before.saturating_add(STRAIGHT_STEP));
            before = *own;
        }
    }
}
