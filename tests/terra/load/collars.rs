//! The fill round a photo and the margin of a map sheet are hidden, and nothing else is.

use terra_raster::{Coverage, Pixel};

use super::load_each;
use crate::harness::{Terra, Window, drawn};

#[test]
fn a_collar_is_transparent_with_no_fringe() {
    /// In levels of green. A pixel with fill blended into it would be further off.
    const MAX_ERROR: u8 = 44;

    let terra = Terra::new();
    terra.python("load.collars.photos_with_collars", &[]);
    for (theme, max_lost) in [
        ("black", 0),
        ("diamond", 0),
        ("notched", 0),
        ("dark", 0),
        ("shadowed", 0),
        ("opaque", 0),
        ("tagged", 2500),
        ("noisy", 0),
        ("blended", 2000),
        ("speckled", 2500),
        ("white", 2500),
    ] {
        let truth = format!("truth-{theme}");
        load_each(&terra, &[theme, &truth]);
        let stored = terra.stored();
        let picture = stored.picture(Window::of(theme));
        let truth = stored.picture(Window::of(&truth));
        let pairs = || picture.pixels().iter().zip(truth.pixels());
        let left = pairs().filter(|(ours, truth)| !ours.is_empty() && truth.is_empty()).count();
        let lost = pairs().filter(|(ours, truth)| ours.is_empty() && !truth.is_empty()).count();
        let kept = pairs().filter(|(ours, _)| !ours.is_empty());
        let error = kept.map(|(ours, truth)| ours.0[1].abs_diff(truth.0[1])).max().unwrap();
        assert!(
            left == 0 && lost <= max_lost && error <= MAX_ERROR,
            "{theme}: {left} left, {lost} lost, off by {error}"
        );
    }
    terra.ok(&["load", "black", "--theme", "kept", "--collar", "keep"]);
    assert_eq!(terra.stored().picture(Window::of("kept")).coverage(), Coverage::Full);
}

#[test]
fn deep_imagery_loses_its_collar_too() {
    let terra = Terra::new();
    terra.python("load.collars.deep_photos_with_collars", &[]);
    load_each(&terra, &["zero", "one", "white", "void", "truth"]);
    let stored = terra.stored();
    assert!(stored.picture(Window::of("zero")).mask() == stored.picture(Window::of("truth")).mask());
    for theme in ["one", "white", "void"] {
        assert!(stored.theme(theme) == stored.theme("zero"), "{theme}: the fill has no say in the stretch");
    }
}

#[test]
fn shadows_snow_roofs_and_paper_stay_even_at_the_border() {
    let terra = Terra::new();
    terra.python("load.collars.black_and_white_ground_at_the_border", &[]);
    let themes = ["shadow", "snow", "roofs", "lake", "paper"];
    load_each(&terra, &themes);
    let stored = terra.stored();
    for theme in themes {
        assert_eq!(drawn(&stored.picture(Window::of(theme))), 400 * 400, "{theme}");
    }
}

#[test]
fn a_shadow_that_touches_a_collar_stays() {
    let terra = Terra::new();
    terra.python("load.collars.shadow_touching_a_collar", &[]);
    terra.ok(&["load", "a.tif"]);
    let picture = terra.stored().picture(Window::of("photo"));
    assert!(picture.get(35, 200).is_empty(), "the collar");
    assert!(!picture.get(45, 200).is_empty(), "the shadow");
}

#[test]
fn a_printed_margin_never_covers_the_next_sheet() {
    /// At scale 14.
    const PIXEL_M: f64 = 16.0;

    let terra = Terra::new();
    let join = terra.python("load.collars.two_map_sheets_and_a_crop", &[]);
    terra.ok(&["load", "in"]);
    terra.run(&["load", "crop.tif", "--theme", "crop", "--dry-run"]).says("margin    none");

    // The join runs down the middle of the window, with the green sheet to its west and the blue one to its east.
    let [easting, northing]: [f64; 2] = serde_json::from_value(join).unwrap();
    let west = ((easting / PIXEL_M).round() - 400.0) * PIXEL_M;
    let north = ((northing / PIXEL_M).round() + 200.0) * PIXEL_M;
    let window = Window { theme: "topo", scale: 14, zone: "16N", corner: [west, north], size: [800, 400] };
    let picture = terra.stored().picture(window);
    assert_eq!(picture.coverage(), Coverage::Full, "white paper within the map stays, and the join has no gap");
    for y in 0..400 {
        assert!((300..500).all(|x| picture.get(x, y).0[0] < 90), "a white margin shows in row {y}");
    }
    assert!(picture.get(397, 200).0[1] > 180 && picture.get(403, 200).0[2] > 180);
}

#[test]
fn a_sheet_passed_on_in_a_newer_datum_is_clipped_to_the_quadrangle_that_it_shows() {
    let terra = Terra::new();
    terra.python("load.collars.map_sheets_of_two_datums_warped_to_nad83", &[]);
    terra.run(&["load", "old.tif", "--dry-run"]).says("quadrangle in NAD27");
    terra.run(&["load", "new.tif", "--dry-run"]).says("quadrangle in NAD83");
}
