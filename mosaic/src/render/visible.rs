//! Which vintages can be seen in a view: those with pixels there that nothing above them hides.

use terra_grid::Vintage;
use terra_raster::{Pixel, Raster};
use terra_warehouse::Snapshot;

use super::renderer::Renderer;
use crate::{Result, Selection, View};

/// Which of a view's pixels have data, row by row.
struct Mask {
    width: usize,
    has_data: Vec<bool>,
}

impl Mask {
    fn empty(view: &View) -> Self {
        Self { width: view.width as usize, has_data: vec![false; view.rect().area()] }
    }

    fn of<P: Pixel>(raster: &Raster<P>) -> Self {
        Self {
            width: raster.width() as usize,
            has_data: raster.pixels().iter().map(|pixel| !pixel.is_empty()).collect(),
        }
    }

    fn is_full(&self) -> bool {
        !self.has_data.contains(&false)
    }

    fn add(&mut self, other: &Self) {
        for (ours, theirs) in self.has_data.iter_mut().zip(&other.has_data) {
            *ours |= theirs;
        }
    }

    /// Two flights of the same ground have edges that round to different pixels, so a fringe one pixel wide does not
    /// count. A speck with nothing over it does.
    fn shows_beneath(&self, cover: &Self) -> bool {
        let mut with_data = (0..self.has_data.len()).filter(|&index| self.has_data[index]);
        let shows = |index: usize| self.has_data.get(index) == Some(&true) && !cover.has_data[index];
        let starts_a_square = |index: usize| {
            let below = index + self.width;
            !(index + 1).is_multiple_of(self.width) && [index, index + 1, below, below + 1].into_iter().all(shows)
        };
        let is_all_uncovered = self.has_data.contains(&true) && with_data.clone().all(shows);
        is_all_uncovered || with_data.any(starts_a_square)
    }
}

impl Renderer {
    /// The selection's vintages that show when it lies beneath the opaque layers `above`, the oldest first.
    /// A difference has all of its later date's, or none.
    pub fn visible_vintages(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
        above: &[&Selection],
        view: &View,
    ) -> Result<Vec<Vintage>> {
        let mut cover = Mask::empty(view);
        for layer in above {
            cover.add(&self.mask(snapshot, layer, view)?);
        }
        let top_first: Vec<Vintage> = selection.vintages(snapshot)?.iter().map(|summary| summary.vintage).collect();
        if selection.is_difference() || selection.alone().is_some() {
            let shows = self.mask(snapshot, selection, view)?.shows_beneath(&cover);
            return Ok(if shows { top_first.into_iter().rev().collect() } else { Vec::new() });
        }

        let mut visible = Vec::new();
        for vintage in top_first {
            if cover.is_full() {
                break;
            }
            let mask = self.mask(snapshot, &Selection::during(selection.theme.clone(), vintage), view)?;
            if mask.shows_beneath(&cover) {
                visible.push(vintage);
            }
            cover.add(&mask);
        }
        visible.reverse();
        Ok(visible)
    }

    fn mask(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Mask> {
        if selection.find(snapshot)?.theme.kind.holds_numbers() {
            return Ok(Mask::of(&self.values(snapshot, selection, view)?));
        }
        Ok(Mask::of(&self.picture(snapshot, selection, view)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(rows: &str) -> Mask {
        let has_data = rows.chars().filter(|cell| *cell != '/').map(|cell| cell == '#').collect();
        Mask { width: 4, has_data }
    }

    #[test]
    fn a_strip_or_a_lone_speck_shows_but_a_fringe_does_not() {
        for (beneath, cover, shows) in [
            ("####/####/####", "##../##../##..", true),
            ("####/####/####", "###./###./....", false),
            ("####/####/####", ".##./.##./.##.", false),
            ("..../...#/....", "##../##../....", true),
            ("..../..../....", "..../..../....", false),
        ] {
            assert_eq!(mask(beneath).shows_beneath(&mask(cover)), shows, "{beneath} under {cover}");
        }
    }
}
