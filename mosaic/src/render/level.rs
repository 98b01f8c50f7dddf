//! Which level of the pyramid a view reads.

use terra_grid::Scale;

/// Stored pixels are enlarged by up to this much before the next finer scale, with four times as many, is read.
const MAX_ENLARGEMENT: f64 = 1.15;
/// How many times a tile of the coarsest scale can be halved: 200 pixels down to 25.
const MAX_HALVINGS: u8 = 3;
/// The number of the scale whose pixels are one metre.
const ONE_METRE_SCALE: f64 = 10.0;
/// How far a bilinear sample reaches: it depends on pixels up to one away, and their edges lie half a pixel further.
pub const REACH_PIXELS: f64 = 1.5;

/// A stored scale, or the coarsest one halved further for a view of the whole world. The greater is the coarser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level {
    pub scale: Scale,
    pub halvings: u8,
}

impl Level {
    /// The coarsest level that keeps the detail of a pixel of this size.
    pub fn for_pixel(metres: f64) -> Self {
        let number = (ONE_METRE_SCALE + (metres * MAX_ENLARGEMENT).log2().floor()) as u8;
        match Scale::new(number) {
            Some(scale) => scale.into(),
            None => Self { scale: Scale::COARSEST, halvings: (number - Scale::COARSEST.get()).min(MAX_HALVINGS) },
        }
    }

    pub fn metres_per_pixel(self) -> f64 {
        self.scale.metres_per_pixel() * f64::from(1u8 << self.halvings)
    }
}

impl From<Scale> for Level {
    fn from(scale: Scale) -> Self {
        Self { scale, halvings: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_reads_the_coarsest_scale_that_keeps_its_detail() {
        for (pixel_m, scale, halvings) in
            [(0.0001, 0, 0), (0.86, 9, 0), (0.88, 10, 0), (1.0, 10, 0), (1.7, 10, 0), (20_000.0, 23, 1), (1e7, 23, 3)]
        {
            assert_eq!(Level::for_pixel(pixel_m), Level { scale: Scale::new(scale).unwrap(), halvings }, "{pixel_m} m");
        }
    }
}
