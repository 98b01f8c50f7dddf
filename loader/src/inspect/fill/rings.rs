//! The pixels round a blank area in one window, by how many steps they are from it.

use terra_raster::Rect;

use super::search::{self, FillSearch};
use crate::report::Rejection;
use crate::scene::{Blank, Region, Run};

/// Pixels are numbered row by row.
pub struct Surroundings {
    pub window: Rect,
    /// Each pixel's contrast with the area's colour. NaN where there is no data, or it is not to count.
    pub contrasts: Vec<f32>,
    /// The area's own pixels in the window.
    area: Region,
}

impl Surroundings {
    pub fn read(search: &FillSearch, window: Rect, area: &Region, colour: Blank) -> Result<Self, Rejection> {
        let contrasts = search.levels(window)?.into_iter().map(|level| search::contrast(level, colour)).collect();
        Ok(Self { window, contrasts, area: area.within(window) })
    }

    pub fn leave_out(&mut self, pixels: &Region) {
        for run in pixels.within(self.window).runs() {
            let numbers = self.numbers(*run);
            self.contrasts[numbers].fill(f32::NAN);
        }
    }

    /// The first ring touches the area, the second touches that, and so on, through the pixels that pass a test.
    pub fn rings(&self, count: usize, is_passable: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut is_reached = vec![false; self.window.area()];
        for run in self.area.runs() {
            is_reached[self.numbers(*run)].fill(true);
        }
        let edge = self.area.edge(self.window);
        let mut candidates: Vec<usize> = edge.runs().iter().flat_map(|run| self.numbers(*run)).collect();
        let mut rings = Vec::new();
        for _ in 0..count {
            candidates.retain(|pixel| !std::mem::replace(&mut is_reached[*pixel], true) && is_passable(*pixel));
            let next = candidates.iter().flat_map(|pixel| self.pixels_round(*pixel)).filter(|next| !is_reached[*next]);
            let next = next.collect();
            rings.push(std::mem::replace(&mut candidates, next));
        }
        rings
    }

    /// A pixel's column and row in the window.
    pub fn place(&self, pixel: usize) -> [usize; 2] {
        [pixel % self.window.width as usize, pixel / self.window.width as usize]
    }

    /// A pixel's place in the picture.
    pub fn run_of(&self, pixel: usize) -> Run {
        let [column, row] = self.place(pixel);
        let start = self.window.x as i32 + column as i32;
        Run { y: self.window.y as i32 + row as i32, start, end: start + 1 }
    }

    fn pixels_round(&self, pixel: usize) -> impl Iterator<Item = usize> {
        let width = self.window.width as usize;
        let [column, row] = self.place(pixel);
        let rows = row.saturating_sub(1)..(row + 2).min(self.window.height as usize);
        rows.flat_map(move |row| row * width + column.saturating_sub(1)..row * width + (column + 2).min(width))
    }

    fn numbers(&self, run: Run) -> std::ops::Range<usize> {
        let row = (i64::from(run.y) - self.window.y) as usize;
        let first = row * self.window.width as usize + (i64::from(run.start) - self.window.x) as usize;
        first..first + run.length() as usize
    }
}
