//! Every kind of mask that GDAL honours hides the same pixels, and one that cannot be read rejects its file.

use super::load_each;
use crate::harness::{Terra, Window};

#[test]
fn every_kind_of_mask_hides_what_it_hides_in_gdal() {
    let terra = Terra::new();
    let folders: Vec<String> = serde_json::from_value(terra.python("load.masks.every_kind_of_mask", &[])).unwrap();
    let folders: Vec<&str> = folders.iter().map(String::as_str).collect();
    assert_eq!(folders.len(), 18);
    load_each(&terra, &folders);
    load_each(&terra, &["truth"]);
    let stored = terra.stored();
    let truth = stored.picture(Window::of("truth")).mask();
    let wrong: Vec<_> = folders.iter().filter(|theme| stored.picture(Window::of(theme)).mask() != truth).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn deep_colours_that_are_multiplied_by_alpha_come_back_to_full_brightness() {
    let terra = Terra::new();
    terra.python("load.masks.half_opaque_deep_colours", &[]);
    for theme in ["faded", "whole"] {
        terra.ok(&[
            "load",
            theme,
            "--theme",
            theme,
            "--stretch",
            "0,51000",
            "--alpha",
            if theme == "faded" { "4" } else { "none" },
        ]);
    }
    let stored = terra.stored();
    let [faded, whole] = ["faded", "whole"].map(|theme| stored.picture(Window::of(theme)));
    assert!(faded.mask() == whole.mask());
    assert!(faded.pixels().iter().zip(whole.pixels()).all(|(faded, whole)| faded.0[1].abs_diff(whole.0[1]) < 8));
}

#[test]
fn a_mask_that_cannot_be_read_rejects_its_file() {
    let terra = Terra::new();
    terra.python("load.masks.masks_that_cannot_be_read", &[]);
    for (folder, cause) in [
        ("cut-in-mask", "truncated"),
        ("cut-in-length", "truncated"),
        ("damaged", "its mask"),
        ("not-a-mask", "a.tif.msk"),
        ("not-numbers", "NODATA_VALUES"),
    ] {
        terra.run(&["load", folder]).exits(3).says(cause);
    }
    terra.ok(&["load", "other-trailer"]);
}
