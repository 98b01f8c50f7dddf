//! Any set of a picture's pixels, as runs along its rows. Its size follows the length of its edge, not its area.

mod packed;
mod parts;
#[cfg(test)]
mod tests;

use terra_raster::{Pixel, Raster, Rect};

pub use self::packed::PackedRegion;

/// The pixels of row `y` from column `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    pub fn length(self) -> u64 {
        (self.end - self.start) as u64
    }

    pub fn rect(self) -> Rect {
        Rect::new(self.start.into(), self.y.into(), self.length() as u32, 1)
    }
}

/// Its runs are in order, and none is empty or touches the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(Vec<Run>);

impl FromIterator<Run> for Region {
    fn from_iter<I: IntoIterator<Item = Run>>(runs: I) -> Self {
        let mut runs: Vec<Run> = runs.into_iter().filter(|run| run.start < run.end).collect();
        // This sort merges lists that are in order already in linear time.
        runs.sort();
        runs.dedup_by(|next, earlier| {
            let are_joined = next.y == earlier.y && next.start <= earlier.end;
            if are_joined {
                earlier.end = earlier.end.max(next.end);
            }
            are_joined
        });
        Self(runs)
    }
}

impl Region {
    pub fn of_rect(rect: Rect) -> Self {
        (rect.y..rect.bottom()).map(|y| Run { y: y as i32, start: rect.x as i32, end: rect.right() as i32 }).collect()
    }

    /// The pixels that pass a test. `values` are the rows of `window`.
    pub fn of_values<T: Copy>(window: Rect, values: &[T], is_in: impl Fn(T) -> bool) -> Self {
        let mut runs = Vec::new();
        for (y, row) in (window.y as i32..).zip(values.chunks_exact(window.width as usize)) {
            let mut column = 0;
            while let Some(skipped) = row[column..].iter().position(|value| is_in(*value)) {
                let first = column + skipped;
                column = first + row[first..].iter().take_while(|value| is_in(**value)).count();
                runs.push(Run { y, start: window.x as i32 + first as i32, end: window.x as i32 + column as i32 });
            }
        }
        Self(runs)
    }

    pub fn union_of<'a>(regions: impl IntoIterator<Item = &'a Self>) -> Self {
        regions.into_iter().flat_map(|region| &region.0).copied().collect()
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In pixels.
    pub fn area(&self) -> u64 {
        self.0.iter().map(|run| run.length()).sum()
    }

    /// `None` if it is empty.
    pub fn bounds(&self) -> Option<Rect> {
        let left = self.0.iter().map(|run| run.start).min()?;
        let right = self.0.iter().map(|run| run.end).max()?;
        let top = self.0.first()?.y;
        let bottom = self.0.last()?.y + 1;
        Some(Rect::new(left.into(), top.into(), (right - left) as u32, (bottom - top) as u32))
    }

    pub fn contains(&self, [x, y]: [i32; 2]) -> bool {
        self.overlaps(Run { y, start: x, end: x.saturating_add(1) }).next().is_some()
    }

    /// At most so many of its pixels, evenly spaced along its runs.
    pub fn samples(&self, max_count: u64) -> Vec<[i32; 2]> {
        let step = self.area().div_ceil(max_count).max(1);
        let mut samples = Vec::new();
        let mut offset = step / 2;
        for run in &self.0 {
            while offset < run.length() {
                samples.push([run.start + offset as i32, run.y]);
                offset += step;
            }
            offset -= run.length();
        }
        samples
    }

    /// The pieces of a run that are in the region, in order.
    fn overlaps(&self, run: Run) -> impl Iterator<Item = Run> {
        let first = self.0.partition_point(|own| (own.y, own.end) <= (run.y, run.start));
        let meeting = self.0[first..].iter().take_while(move |own| own.y == run.y && own.start < run.end);
        meeting.map(move |own| Run { y: run.y, start: own.start.max(run.start), end: own.end.min(run.end) })
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::union_of([self, other])
    }

    /// Quickest if this one is the smaller.
    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().flat_map(|run| other.overlaps(*run)).collect())
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|run| other.overlaps(*run).next().is_some())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for run in &self.0 {
            let mut rest = *run;
            for taken in other.overlaps(*run) {
                kept.push(Run { end: taken.start, ..rest });
                rest.start = taken.end;
            }
            kept.push(rest);
        }
        kept.into_iter().collect()
    }

    pub fn within(&self, rect: Rect) -> Self {
        let first = self.0.partition_point(|run| i64::from(run.y) < rect.y);
        let in_rows = self.0[first..].iter().take_while(|run| i64::from(run.y) < rect.bottom());
        let clamp = |x: i32| i64::from(x).clamp(rect.x, rect.right()) as i32;
        in_rows.map(|run| Run { y: run.y, start: clamp(run.start), end: clamp(run.end) }).collect()
    }

    /// With every pixel that is so many steps away, along rows, columns or diagonals. It may then overhang the picture.
    pub fn grown(&self, steps: u32) -> Self {
        let grow_once = |region: Self, _| {
            let widened = |rows_down: i32| {
                region.0.iter().map(move |run| Run { y: run.y + rows_down, start: run.start - 1, end: run.end + 1 })
            };
            [-1, 0, 1].into_iter().flat_map(widened).collect()
        };
        (0..steps).fold(self.clone(), grow_once)
    }

    /// The pixels of the picture that touch it.
    pub fn edge(&self, picture: Rect) -> Self {
        self.grown(1).within(picture).without(self)
    }

    /// Empties its pixels in `pixels`, which shows `window` of the picture.
    pub fn clear<P: Pixel>(&self, pixels: &mut Raster<P>, window: Rect) {
        for run in self.within(window).0 {
            let row = pixels.row_mut((i64::from(run.y) - window.y) as u32);
            row[(i64::from(run.start) - window.x) as usize..][..run.length() as usize].fill(P::zeroed());
        }
    }
}
