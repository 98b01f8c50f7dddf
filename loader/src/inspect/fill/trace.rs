//! Follows blank and transparent pixels inward from a picture's border, cell by cell.
//!
//! Only the cells that they reach are decoded, and only runs are kept, so memory follows the length of their edge.

use std::collections::BTreeSet;

use rayon::prelude::*;
use terra_raster::Rect;

use super::cell::{self, Cell};
use super::search::FillSearch;
use crate::report::Rejection;
use crate::scene::{Blank, Region};

/// 48 MB. The fill of a mosaic of 200,000 pixels a side has a quarter as many. More are shadows, snow or paper.
const MAX_RUNS: usize = 4 << 20;
const CELLS_AT_ONCE: usize = 256;
/// A smaller part leads to no other cell.
const MIN_FOLLOWED_PIXELS: u64 = 32;
/// A smaller part is forgotten, unless it may go on in another cell.
const MIN_KEPT_PIXELS: u64 = 4;

#[derive(Default)]
pub struct Traced {
    pub transparent: Region,
    pub black: Region,
    pub white: Region,
}

impl Traced {
    pub fn blank(&self, colour: Blank) -> &Region {
        match colour {
            Blank::Black => &self.black,
            Blank::White => &self.white,
        }
    }

    fn run_count(&self) -> usize {
        self.transparent.runs().len() + self.black.runs().len() + self.white.runs().len()
    }

    fn union_of(all: &[Self]) -> Self {
        Self {
            transparent: Region::union_of(all.iter().map(|one| &one.transparent)),
            black: Region::union_of(all.iter().map(|one| &one.black)),
            white: Region::union_of(all.iter().map(|one| &one.white)),
        }
    }
}

/// `None` if there is far too much edge for fill.
pub fn from_cells(search: &FillSearch, start: BTreeSet<Cell>) -> Result<Option<Traced>, Rejection> {
    let mut traced = Traced::default();
    let mut seen = start.clone();
    let mut waiting = start;
    while !waiting.is_empty() {
        let cells: Vec<Cell> = std::iter::from_fn(|| waiting.pop_first()).take(CELLS_AT_ONCE).collect();
        let windows = cells.par_iter().filter_map(|cell| cell.within(search.picture));
        let found: Vec<_> = windows.map(|window| trace_window(search, window)).collect::<Result<_, _>>()?;

        let mut all = vec![traced];
        for (in_window, onward) in found {
            all.push(in_window);
            waiting.extend(onward.into_iter().filter(|cell| seen.insert(*cell)));
        }
        traced = Traced::union_of(&all);
        if traced.run_count() > MAX_RUNS {
            return Ok(None);
        }
    }
    Ok(Some(traced))
}

/// What one cell holds, and the cells that this leads on to.
fn trace_window(search: &FillSearch, window: Rect) -> Result<(Traced, Vec<Cell>), Rejection> {
    let levels = search.levels(window)?;
    let mut onward = Vec::new();
    let mut without_specks = |pixels: Region| {
        let mut parts = pixels.parts();
        parts.retain(|part| {
            let Some(reach) = part.bounds().map(|bounds| cell::grown(bounds, 1)) else { return false };
            if part.area() >= MIN_FOLLOWED_PIXELS {
                onward.extend(Cell::all_meeting(reach));
            }
            part.area() >= MIN_KEPT_PIXELS || reach.intersection(window) != Some(reach)
        });
        Region::union_of(&parts)
    };
    let mut of_colour = |colour: Blank| {
        let is_sought = search.colours().contains(&colour);
        if is_sought { without_specks(search.blank_pixels(colour, window, &levels)) } else { Region::default() }
    };
    let black = of_colour(Blank::Black);
    let white = of_colour(Blank::White);
    let transparent = without_specks(Region::of_values(window, &levels, f32::is_nan));
    Ok((Traced { transparent, black, white }, onward))
}
