//! Reduces a photo, piece by piece, to all that balancing needs of it.

use terra_raster::{Picture, Pixel, Rect};

use super::Levels;
use super::field::Lattice;
use super::rim::{RimFinder, RimPoint};

/// A lattice's cell is at least this many of the overview's pixels wide.
const MIN_CELL_PIXELS: f64 = 12.0;
/// About so many pixels stand for the whole overview in its look.
const SAMPLED_PIXELS: usize = 40_000;
/// A grey photo that was saved as colour has bands that are no further apart.
const MAX_GREY_DIFFERENCE: u8 = 2;

/// What a photo is like as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Its width and height in its overview's pixels, of which the last may be only part.
    pub size: [f64; 2],
    /// The directions of its rows and of its columns on the ground, each as east and north, of length one.
    pub axes: [[f64; 2]; 2],
    pub(super) lattice: Lattice,
    pub(super) mean: Levels,
    /// The standard deviation of its brightness.
    pub(super) contrast: f32,
    pub(super) is_grey: bool,
}

impl Look {
    /// `lattice_cells` is as [`super::lattice_cells`] gives it. It takes the top for north.
    pub fn of(overview: &Picture, size: [f64; 2], lattice_cells: u32) -> Self {
        // An odd step does not fall in the same columns of every row.
        let step = (overview.pixels().len() / SAMPLED_PIXELS) | 1;
        let mut count = 0.0_f64;
        let mut sums = [0.0; 3];
        let mut squares = 0.0;
        let mut is_grey = true;
        for pixel in overview.pixels().iter().step_by(step).filter(|pixel| !pixel.is_empty()) {
            let [red, green, blue, _] = pixel.0;
            let levels = [red, green, blue].map(f64::from);
            count += 1.0;
            sums = [0, 1, 2].map(|band| sums[band] + levels[band]);
            squares += (levels.iter().sum::<f64>() / 3.0).powi(2);
            is_grey &= red.abs_diff(green).max(blue.abs_diff(green)) <= MAX_GREY_DIFFERENCE;
        }
        let mean = sums.map(|sum| sum / count.max(1.0));
        let variance = squares / count.max(1.0) - (mean.iter().sum::<f64>() / 3.0).powi(2);

        let cell_pixels = (size[0].max(size[1]) / f64::from(lattice_cells)).max(MIN_CELL_PIXELS);
        let [columns, rows] = size.map(|side| ((side / cell_pixels).round() as usize).max(1));
        Self {
            size,
            axes: [[1.0, 0.0], [0.0, -1.0]],
            lattice: Lattice { columns, rows },
            mean: mean.map(|level| level as f32),
            contrast: variance.max(0.0).sqrt() as f32,
            is_grey,
        }
    }

    /// In its overview's pixels.
    pub(super) fn cell_pixels(&self) -> f64 {
        (self.size[0] / self.lattice.columns as f64).max(self.size[1] / self.lattice.rows as f64)
    }

    /// How far a place is from its middle on the ground, in halves of its sides.
    pub(super) fn east_and_north(&self, place: [f32; 2]) -> [f64; 2] {
        let [x, y] = place.map(|fraction| 2.0 * f64::from(fraction) - 1.0);
        [0, 1].map(|axis| x * self.axes[0][axis] + y * self.axes[1][axis])
    }

    /// From its overview's pixels to fractions of its width and height.
    pub(super) fn place(&self, [x, y]: [f64; 2]) -> [f32; 2] {
        [(x / self.size[0]) as f32, (y / self.size[1]) as f32]
    }
}

pub struct Reduction {
    pub overview: Picture,
    pub rim: Vec<RimPoint>,
}

pub struct Reducer {
    halvings: u32,
    overview: Picture,
    rim: RimFinder,
}

impl Reducer {
    /// For a photo that is to be halved so many times.
    pub fn new(photo: Rect, halvings: u32) -> Self {
        let [width, height] = [photo.width, photo.height].map(|pixels| pixels.div_ceil(1 << halvings));
        let rim = RimFinder::new(photo.width as usize, photo.height as usize);
        Self { halvings, overview: Picture::empty(width, height), rim }
    }

    /// Pieces must come from left to right and from the top down, lie within the photo, and start at the corner of one
    /// of the overview's pixels. Theirs must be full or empty.
    pub fn add(&mut self, mut piece: Picture, window: Rect) {
        self.rim.add(&piece, window);
        for _ in 0..self.halvings {
            piece = piece.halve();
        }
        self.overview.paste(&piece, window.x >> self.halvings, window.y >> self.halvings);
    }

    pub fn finish(self) -> Reduction {
        Reduction { overview: self.overview, rim: self.rim.finish((1_u32 << self.halvings) as f32) }
    }
}
