//! A smooth correction to a photo's colours: a gain and an offset for each band, at the nodes of a lattice over it.

use multiversion::multiversion;
use terra_raster::{Picture, Rect, Rgba};

use super::Levels;
use super::overview::Look;
use super::robust::brightness;

/// A stored gain and a stored offset are whole numbers of these.
const GAIN_STEP: f32 = 1.0 / 1024.0;
const OFFSET_STEP: f32 = 1.0 / 8.0;
/// No stored field has more cells along a side.
const MAX_CELLS: i32 = 1024;
/// Nodes that give levels within this of each other are as good as the same.
const SAME_LEVELS: f32 = 0.4;
/// 1.5 × 2²³. Adding this to an `f32` leaves its nearest whole number in the low bits, which compiles to SIMD.
const ROUNDING_BIAS: f32 = 12_582_912.0;

/// Cells of equal size over a photo. Places in it are fractions of its width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lattice {
    pub columns: usize,
    pub rows: usize,
}

impl Lattice {
    const ONE_CELL: Self = Self { columns: 1, rows: 1 };

    pub fn node_count(self) -> usize {
        (self.columns + 1) * (self.rows + 1)
    }

    /// Of its nodes, row by row.
    pub fn places(self) -> impl Iterator<Item = [f32; 2]> {
        let place =
            move |column: usize, row: usize| [column as f32 / self.columns as f32, row as f32 / self.rows as f32];
        (0..=self.rows).flat_map(move |row| (0..=self.columns).map(move |column| place(column, row)))
    }

    /// The four nodes round a place, each with its bilinear weight.
    pub fn corners(self, [x, y]: [f32; 2]) -> [(usize, f32); 4] {
        let (column, across) = cell_of(x, self.columns);
        let (row, down) = cell_of(y, self.rows);
        let upper = row * (self.columns + 1) + column;
        let lower = upper + self.columns + 1;
        [
            (upper, (1.0 - across) * (1.0 - down)),
            (upper + 1, across * (1.0 - down)),
            (lower, (1.0 - across) * down),
            (lower + 1, across * down),
        ]
    }
}

/// Which of so many cells holds a fraction of a side, and how far into that cell it is.
fn cell_of(fraction: f32, cells: usize) -> (usize, f32) {
    let along = fraction.clamp(0.0, 1.0) * cells as f32;
    let cell = (along as usize).min(cells - 1);
    (cell, along - cell as f32)
}

/// A level becomes itself times the gain, plus the offset.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Correction {
    pub gain: Levels,
    pub offset: Levels,
}

impl Correction {
    pub const NONE: Self = Self { gain: [1.0; 3], offset: [0.0; 3] };

    pub fn of(self, levels: Levels) -> Levels {
        [0, 1, 2].map(|band| self.gain[band] * levels[band] + self.offset[band])
    }

    fn plus(self, other: Self, weight: f32) -> Self {
        Self {
            gain: [0, 1, 2].map(|band| self.gain[band] + weight * other.gain[band]),
            offset: [0, 1, 2].map(|band| self.offset[band] + weight * other.offset[band]),
        }
    }

    fn is_like(self, other: Self) -> bool {
        let difference = self.plus(other, -1.0);
        [0.0, 255.0].into_iter().flat_map(|level| difference.of([level; 3])).all(|miss| miss.abs() < SAME_LEVELS)
    }

    fn for_grey(self) -> Self {
        Self { gain: [brightness(self.gain); 3], offset: [brightness(self.offset); 3] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub(super) lattice: Lattice,
    pub(super) nodes: Vec<Correction>,
}

impl Field {
    /// It changes nothing.
    pub fn identity() -> Self {
        Self::uniform(Correction::NONE)
    }

    fn uniform(correction: Correction) -> Self {
        Self { lattice: Lattice::ONE_CELL, nodes: vec![correction; Lattice::ONE_CELL.node_count()] }
    }

    pub fn is_identity(&self) -> bool {
        self.nodes.iter().all(|node| *node == Correction::NONE)
    }

    pub(super) fn at(&self, place: [f32; 2]) -> Correction {
        let corners = self.lattice.corners(place).into_iter();
        corners.fold(Correction::default(), |sum, (node, weight)| sum.plus(self.nodes[node], weight))
    }

    /// As it will be stored: grey for a grey photo, and with no lattice that it does not need.
    pub(super) fn finished(mut self, photo: &Look) -> Self {
        if photo.is_grey {
            self.nodes = self.nodes.into_iter().map(Correction::for_grey).collect();
        }
        let middle = self.at([0.5; 2]);
        let is_everywhere = |correction: &Correction| self.nodes.iter().all(|node| node.is_like(*correction));
        let simplest = [Correction::NONE, middle].into_iter().find(is_everywhere).map_or(self, Self::uniform);
        Self::from_numbers(&simplest.to_numbers()).expect("it reads what it wrote")
    }

    /// The lattice's columns and rows. Then for each band the nodes' gains, and their offsets, each less the one before.
    pub fn to_numbers(&self) -> Vec<i32> {
        let mut numbers = vec![self.lattice.columns as i32, self.lattice.rows as i32];
        for band in 0..3 {
            let gains: Vec<f32> = self.nodes.iter().map(|node| node.gain[band] / GAIN_STEP).collect();
            let offsets: Vec<f32> = self.nodes.iter().map(|node| node.offset[band] / OFFSET_STEP).collect();
            for plane in [gains, offsets] {
                let mut before = 0;
                for steps in plane.into_iter().map(|steps| steps.round() as i32) {
                    numbers.push(steps.wrapping_sub(before));
                    before = steps;
                }
            }
        }
        numbers
    }

    /// `None` unless they came from [`Self::to_numbers`].
    pub fn from_numbers(numbers: &[i32]) -> Option<Self> {
        let (&[columns, rows], planes) = numbers.split_first_chunk()?;
        if ![columns, rows].iter().all(|cells| (1..=MAX_CELLS).contains(cells)) {
            return None;
        }
        let lattice = Lattice { columns: columns as usize, rows: rows as usize };
        let count = lattice.node_count();
        if planes.len() != 6 * count {
            return None;
        }
        let mut nodes = vec![Correction::default(); count];
        for (band, planes) in planes.chunks(2 * count).enumerate() {
            let (gain_rises, offset_rises) = planes.split_at(count);
            let mut gain_steps = 0_i32;
            let mut offset_steps = 0_i32;
            for (node, (gain_rise, offset_rise)) in nodes.iter_mut().zip(gain_rises.iter().zip(offset_rises)) {
                gain_steps = gain_steps.wrapping_add(*gain_rise);
                offset_steps = offset_steps.wrapping_add(*offset_rise);
                node.gain[band] = gain_steps as f32 * GAIN_STEP;
                node.offset[band] = offset_steps as f32 * OFFSET_STEP;
            }
        }
        Some(Self { lattice, nodes })
    }

    /// Corrects a window of a photo that is `size` pixels wide and high. Its pixels must be full or empty.
    pub fn apply(&self, pixels: &mut Picture, window: Rect, size: [f64; 2]) {
        if self.is_identity() {
            return;
        }
        let Lattice { columns, .. } = self.lattice;
        let cell_width = size[0] / columns as f64;
        // The first of the window's columns whose centre is in a cell. The outer cells reach on past the photo's edges.
        let start_of = |cell: usize| match cell {
            0 => 0,
            _ if cell == columns => window.width as usize,
            _ => (((cell as f64 * cell_width - 0.5).ceil() - window.x as f64) as usize).min(window.width as usize),
        };
        let spans = (0..columns).map(|cell| (cell, start_of(cell)..start_of(cell + 1)));
        let spans: Vec<_> = spans.filter(|(_, span)| !span.is_empty()).collect();

        for y in 0..window.height {
            let (row, down) = cell_of((((window.y + i64::from(y)) as f64 + 0.5) / size[1]) as f32, self.lattice.rows);
            let on_this_row = |column: usize| {
                let upper = self.nodes[row * (columns + 1) + column];
                let lower = self.nodes[(row + 1) * (columns + 1) + column];
                upper.plus(lower.plus(upper, -1.0), down)
            };
            for (cell, span) in &spans {
                let left = on_this_row(*cell);
                let rise = on_this_row(cell + 1).plus(left, -1.0);
                let per_pixel = Correction::default().plus(rise, cell_width.recip() as f32);
                let into_cell = (window.x + span.start as i64) as f64 + 0.5 - *cell as f64 * cell_width;
                correct_run(&mut pixels.row_mut(y)[span.clone()], left.plus(per_pixel, into_cell as f32), per_pixel);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn correct_run(run: &mut [Rgba], first: Correction, per_pixel: Correction) {
    let words: &mut [u32] = bytemuck::cast_slice_mut(run);
    for (index, word) in words.iter_mut().enumerate() {
        let steps = index as i32 as f32;
        let old = u32::from_le(*word);
        let mut new = old & 0xff00_0000;
        for band in 0..3 {
            let gain = first.gain[band] + steps * per_pixel.gain[band];
            let offset = first.offset[band] + steps * per_pixel.offset[band];
            new |= corrected_level((old >> (8 * band) & 0xff) as i32, gain, offset) << (8 * band);
        }
        *word = if old == 0 { 0 } else { new.to_le() };
    }
}

/// Nothing is clipped: a level goes at most three quarters of the way to black or to white.
#[inline(always)]
fn corrected_level(level: i32, gain: f32, offset: f32) -> u32 {
    let wanted = (gain * level as f32 + offset + ROUNDING_BIAS).to_bits().wrapping_sub(ROUNDING_BIAS.to_bits()) as i32;
    let darkest = level.wrapping_add(3) >> 2;
    let lightest = level.wrapping_add(765) >> 2;
    wanted.max(darkest).min(lightest) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_field(random: &mut fastrand::Rng, strength: f32) -> Field {
        let lattice = Lattice { columns: random.usize(1..6), rows: random.usize(1..6) };
        let mut about = |middle: f32, spread: f32| [(); 3].map(|()| middle + spread * (random.f32() - 0.5));
        let node = |_| Correction { gain: about(1.0, strength), offset: about(0.0, 100.0 * strength) };
        Field { lattice, nodes: (0..lattice.node_count()).map(node).collect() }
    }

    #[test]
    fn any_window_gets_the_correction_at_each_pixels_centre_and_keeps_its_holes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            let field = random_field(&mut random, 0.3);
            let photo = Picture::from_fn(90, 70, |x, y| if (x + y) % 9 == 0 { Rgba::EMPTY } else { Rgba::grey(120) });
            let window = Rect::new(random.i64(-20..60), random.i64(-20..50), 50, 40);
            let mut pixels = photo.crop(window);
            field.apply(&mut pixels, window, [90.0, 70.0]);

            assert_eq!(pixels.mask(), photo.crop(window).mask());
            for (x, y) in window.cells(1, 1) {
                let Rgba(got) = pixels.get((x - window.x) as u32, (y - window.y) as u32);
                let wanted = field.at([(x as f32 + 0.5) / 90.0, (y as f32 + 0.5) / 70.0]).of([120.0; 3]);
                assert!(got[3] == 0 || (0..3).all(|band| (f32::from(got[band]) - wanted[band]).abs() < 0.51));
            }
        }
    }

    #[test]
    fn only_black_and_white_can_come_out_black_or_white() {
        for level in 1..255 {
            assert!(corrected_level(level, 0.3, -200.0) > 0 && corrected_level(level, 4.0, 200.0) < 255, "{level}");
        }
        assert!((0..=255).all(|level| corrected_level(level, 1.0, 0.0) == level as u32));
    }

    #[test]
    fn stored_numbers_give_the_field_back_and_others_give_none() {
        let field = random_field(&mut fastrand::Rng::with_seed(2), 1.0);
        let numbers = field.to_numbers();
        let back = Field::from_numbers(&numbers).unwrap();
        assert!(field.nodes.iter().zip(&back.nodes).all(|(ours, theirs)| ours.is_like(*theirs)));
        assert_eq!(back.to_numbers(), numbers);
        assert!((0..numbers.len()).all(|length| Field::from_numbers(&numbers[..length]).is_none()));
    }
}
