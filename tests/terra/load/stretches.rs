//! Which scenes share a stretch, and which need none.

use terra_raster::Picture;

use super::load_each;
use crate::harness::{Terra, Window, difference};

/// The tile at a place in the row that `deep_tile` writes.
fn tile_at(terra: &Terra, place: u32) -> Picture {
    let corner = [420_000.0 + 400.0 * f64::from(place), 4_510_000.0];
    terra.stored().picture(Window { corner, ..Window::of("photo") })
}

fn mean_level(picture: &Picture) -> f64 {
    picture.pixels().iter().map(|pixel| f64::from(pixel.0[1])).sum::<f64>() / picture.pixels().len() as f64
}

#[test]
fn eight_bit_levels_in_sixteen_bits_are_shown_as_they_are() {
    let terra = Terra::new();
    terra.python("load.meaning.widened_levels", &[]);
    load_each(&terra, &["plain", "times1", "times256", "times257"]);
    let stored = terra.stored();
    for theme in ["times1", "times256", "times257"] {
        assert!(stored.theme(theme) == stored.theme("plain"), "{theme}");
    }
}

#[test]
fn a_dark_tile_of_a_deep_delivery_stays_dark() {
    for loads in [&["2021"][..], &["2021/bright.tif", "2021/dark.tif"]] {
        let terra = Terra::new();
        terra.python("load.meaning.deep_tile", &["2021/bright.tif", "0", "5"]);
        terra.python("load.meaning.deep_tile", &["2021/dark.tif", "1", "1"]);
        for path in loads {
            terra.ok(&["load", path]);
        }
        let [bright, dark] = [0, 1].map(|place| mean_level(&tile_at(&terra, place)));
        assert!(dark < bright / 2.0, "{loads:?}: {dark} beside {bright}");
    }
}

#[test]
fn the_days_of_a_year_share_a_stretch_where_it_suits_them() {
    let terra = Terra::new();
    for (place, (day, gain)) in [("14", "10"), ("15", "12"), ("16", "0.004")].into_iter().enumerate() {
        terra.python("load.meaning.deep_tile", &[&format!("{day}.tif"), &place.to_string(), gain]);
        terra.ok(&["load", &format!("{day}.tif"), "--vintage", &format!("2021-06-{day}")]);
    }
    let [first, brighter, reflectance] = [0, 1, 2].map(|place| tile_at(&terra, place));
    assert!(mean_level(&brighter) > mean_level(&first) + 20.0);
    assert!(difference(&first, &reflectance).mean < 2.0);
}
