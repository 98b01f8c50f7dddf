//! Gives each pixel that has no height that of the nearest pixel with one.
//!
//! This is Felzenszwalb and Huttenlocher's distance transform, whose time is in step with the number of pixels. The
//! nearest height in each column is found first. Along a row, the squared distance to each of those is a parabola, and
//! the lowest parabola at a pixel belongs to its nearest height.

use terra_raster::{Height, Heights, Pixel, Rect};

/// The nearest height within one column, as one row sees it.
#[derive(Clone, Copy)]
struct Candidate {
    column: u32,
    rows_away: u32,
    height: Height,
}

/// The pixels of a row to which one candidate is nearest. It ends where the next one starts.
struct Reach {
    candidate: Candidate,
    start_x: f64,
}

/// The pixels of `part`, which lies within `heights`, with no voids. They stay empty only if there is no height at all.
pub fn fill(heights: &Heights, part: Rect) -> Heights {
    let columns: Vec<Vec<u32>> = (0..heights.width()).map(|column| rows_with_heights(heights, column)).collect();
    let mut filled = Heights::empty(part.width, part.height);
    for y in 0..part.height {
        let row = part.y as u32 + y;
        let candidates = (0..).zip(&columns).filter_map(|(column, rows)| {
            let nearest_row = nearest(rows, row)?;
            Some(Candidate { column, rows_away: nearest_row.abs_diff(row), height: heights.get(column, nearest_row) })
        });
        let reaches = reaches(candidates);
        for (column, pixel) in (part.x..).zip(filled.row_mut(y)) {
            let started = reaches.partition_point(|reach| reach.start_x <= column as f64);
            if let Some(reach) = reaches[..started].last() {
                *pixel = reach.candidate.height;
            }
        }
    }
    filled
}

fn rows_with_heights(heights: &Heights, column: u32) -> Vec<u32> {
    (0..heights.height()).filter(|row| !heights.get(column, *row).is_empty()).collect()
}

/// `rows` is sorted.
fn nearest(rows: &[u32], row: u32) -> Option<u32> {
    let (above, below) = rows.split_at(rows.partition_point(|other| *other < row));
    above.last().into_iter().chain(below.first()).copied().min_by_key(|other| other.abs_diff(row))
}

/// The lower envelope of the candidates' parabolas. Both go from left to right.
fn reaches(candidates: impl Iterator<Item = Candidate>) -> Vec<Reach> {
    let mut reaches: Vec<Reach> = Vec::new();
    for candidate in candidates {
        while reaches.last().is_some_and(|last| equally_near_x(last.candidate, candidate) <= last.start_x) {
            reaches.pop();
        }
        let start_x = reaches.last().map_or(f64::NEG_INFINITY, |last| equally_near_x(last.candidate, candidate));
        reaches.push(Reach { candidate, start_x });
    }
    reaches
}

/// Where along the row two candidates are equally near.
fn equally_near_x(left: Candidate, right: Candidate) -> f64 {
    let squared_distance_at_zero = |it: Candidate| f64::from(it.column).powi(2) + f64::from(it.rows_away).powi(2);
    (squared_distance_at_zero(right) - squared_distance_at_zero(left)) / (2.0 * f64::from(right.column - left.column))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 30;

    #[test]
    fn no_pixel_with_a_height_is_nearer_than_the_one_that_was_taken() {
        let mut random = fastrand::Rng::with_seed(1);
        let part = Rect::new(5, 8, 20, 15);
        for fraction_with_heights in [0.004, 0.02, 0.3, 0.9].repeat(10) {
            // Each height tells which pixel it came from.
            let mut sources = vec![random.u32(..SIDE * SIDE)];
            sources.extend((0..SIDE * SIDE).filter(|_| random.f64() < fraction_with_heights));
            let heights = Heights::from_fn(SIDE, SIDE, |x, y| {
                let number = y * SIDE + x;
                if sources.contains(&number) { Height::of(number as f32) } else { Height::EMPTY }
            });

            let filled = fill(&heights, part);
            for (x, y) in (0..part.width).flat_map(|x| (0..part.height).map(move |y| (x, y))) {
                let squared_distance = |source: u32| {
                    (source % SIDE).abs_diff(part.x as u32 + x).pow(2)
                        + (source / SIDE).abs_diff(part.y as u32 + y).pow(2)
                };
                let taken = filled.get(x, y).number().unwrap() as u32;
                assert_eq!(Some(squared_distance(taken)), sources.iter().copied().map(squared_distance).min());
            }
        }
    }
}
