//! Widens the voids of a model whose fill was blended with the ground beside it.

use terra_raster::{Pixel, Raster, Rect};

/// The window that must be read to widen the voids of `window`.
pub fn surroundings(window: Rect, rim_pixels: u32) -> Rect {
    let rim = i64::from(rim_pixels);
    Rect::new(window.x - rim, window.y - rim, window.width + 2 * rim_pixels, window.height + 2 * rim_pixels)
}

/// The pixels of `window`, less those within `rim_pixels` of a void. `around` shows its surroundings. What lies beyond
/// the `picture` is no void.
pub fn remove<P: Pixel>(around: &Raster<P>, window: Rect, picture: Rect, rim_pixels: u32) -> Raster<P> {
    let outer = surroundings(window, rim_pixels);
    let side = 2 * rim_pixels as usize + 1;
    let columns = picture.x - outer.x..picture.right() - outer.x;
    let rows = picture.y - outer.y..picture.bottom() - outer.y;

    // For each row of the surroundings and column of the window: whether a void lies within reach along that row.
    let is_near_in_row: Vec<Vec<bool>> = (0..outer.height)
        .map(|y| {
            let is_void = |(x, pixel): (i64, &P)| pixel.is_empty() && columns.contains(&x) && rows.contains(&y.into());
            let voids: Vec<bool> = (0..).zip(around.row(y)).map(is_void).collect();
            voids.windows(side).map(|reach| reach.contains(&true)).collect()
        })
        .collect();
    Raster::from_fn(window.width, window.height, |x, y| {
        let is_in_rim = is_near_in_row[y as usize..][..side].iter().any(|row| row[x as usize]);
        if is_in_rim { P::zeroed() } else { around.get(x + rim_pixels, y + rim_pixels) }
    })
}

#[cfg(test)]
mod tests {
    use terra_raster::{Height, Heights};

    use super::*;

    #[test]
    fn any_window_loses_just_the_pixels_near_a_void() {
        let picture = Rect::sized(30, 20);
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let rim = random.u32(1..5);
            let voids = [(); 3].map(|()| [random.i64(0..30), random.i64(0..20)]);
            let is_in_picture = |x: i64, y: i64| (0..30).contains(&x) && (0..20).contains(&y);
            let window = Rect::new(random.i64(-5..25), random.i64(-5..15), 12, 9);
            let outer = surroundings(window, rim);
            let around = Heights::from_fn(outer.width, outer.height, |column, row| {
                let x = outer.x + i64::from(column);
                let y = outer.y + i64::from(row);
                if is_in_picture(x, y) && !voids.contains(&[x, y]) { Height::of(5.0) } else { Height::EMPTY }
            });

            let left = remove(&around, window, picture, rim);
            for (x, y) in window.cells(1, 1) {
                let is_near = voids.iter().any(|void| void[0].abs_diff(x).max(void[1].abs_diff(y)) <= rim.into());
                let is_empty = left.get((x - window.x) as u32, (y - window.y) as u32).is_empty();
                assert_eq!(is_empty, is_near || !is_in_picture(x, y), "seed {seed} at {x}, {y}");
            }
        }
    }
}
