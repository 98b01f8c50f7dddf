//! Where the warp samples its source for one row of its target.

/// Positions are fixed-point numbers with this many bits after the point.
pub(crate) const FRACTION_BITS: u32 = 16;
pub(crate) const ONE_PIXEL: i32 = 1 << FRACTION_BITS;

/// Evenly spaced positions along a straight line. Each is an x and a y from the centre of a window's first pixel.
#[derive(Clone, Copy, Debug)]
pub struct SampleLine {
    pub(crate) start: [i32; 2],
    pub(crate) step: [i32; 2],
}

/// The 2×2 block of pixels round one position.
pub(crate) struct Neighbours {
    /// Of the top left pixel.
    pub index: usize,
    /// How far the position is from that pixel to the next column, out of [`ONE_PIXEL`].
    pub across: u16,
    /// How far it is to the next row.
    pub down: u16,
}

impl SampleLine {
    /// From positions in pixels.
    #[inline]
    pub(crate) fn new(start: [f64; 2], step: [f64; 2]) -> Self {
        let nearest_fixed = |pixels: f64| (pixels * f64::from(ONE_PIXEL) + 0.5f64.copysign(pixels)) as i32;
        Self { start: start.map(nearest_fixed), step: step.map(nearest_fixed) }
    }

    #[inline]
    pub(crate) fn position(self, steps: usize) -> [i32; 2] {
        [self.start[0] + self.step[0] * steps as i32, self.start[1] + self.step[1] * steps as i32]
    }

    /// In a window whose rows are `stride` pixels long.
    #[inline]
    pub(crate) fn neighbours(self, steps: usize, stride: usize) -> Neighbours {
        let [x, y] = self.position(steps);
        let index = (y >> FRACTION_BITS) as usize * stride + (x >> FRACTION_BITS) as usize;
        Neighbours { index, across: x as u16, down: y as u16 }
    }
}
