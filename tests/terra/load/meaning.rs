//! Kind, band order and the unit of heights, from all that a file says.

use std::fs;

use super::load_each;
use crate::harness::{Scene, Terra, Window, difference, ground};

fn kind_of(terra: &Terra, folder: &str) -> String {
    let loaded = terra.json(&["load", folder, "--dry-run"]);
    loaded["scenes"][0]["theme"].as_str().unwrap().to_owned()
}

fn height_in(terra: &Terra, theme: &str) -> f32 {
    terra.stored().heights(Window::of(theme)).get(200, 200).number().unwrap()
}

#[test]
fn one_band_is_relief_only_if_it_is_heights() {
    let terra = Terra::new();
    terra.python("load.meaning.one_band_of_each_sort", &[]);
    for (folder, kind, story) in [
        ("a", "relief", "unsigned, with a vertical system"),
        ("b", "relief", "unsigned, and smooth"),
        ("c", "relief", "8 bits, named as heights"),
        ("d", "relief", "within a metre of the sea"),
        ("e", "relief", "of a place with a colour in its name"),
        ("f", "photo", "a model's slope"),
        ("g", "photo", "signed reflectance"),
        ("h", "photo", "an ortho with its project's vertical system"),
        ("i", "temperature", "temperatures"),
        ("j", "photo", "reflectance with glints"),
    ] {
        assert_eq!(kind_of(&terra, folder), kind, "{story}");
    }
    for doubtful in ["k", "l"] {
        terra.run(&["load", doubtful]).exits(3).says("--kind relief");
        terra.ok(&["load", doubtful, "--kind", "relief", "--theme", doubtful]);
    }
}

#[test]
fn a_marsh_among_tiles_of_heights_does_not_become_a_photo() {
    let terra = Terra::new();
    terra.python("load.meaning.tiles_with_a_marsh", &[]);
    for _ in 0..2 {
        terra.run(&["load", "2021"]).exits(3).says("tile_2.tif").says("--kind relief");
    }
    terra.ok(&["load", "2021", "--kind", "relief"]);
    assert!(terra.stored().theme("photo").is_empty());
}

#[test]
fn a_map_in_full_colour_takes_both_a_name_and_paper() {
    let terra = Terra::new();
    terra.python("load.meaning.maps_and_photos", &[]);
    let kinds = ["a", "b", "c", "d", "e"].map(|folder| kind_of(&terra, folder));
    assert_eq!(kinds, ["topo", "topo", "photo", "photo", "photo"]);
}

#[test]
fn named_bands_are_put_in_order_and_unnamed_stacks_are_rejected() {
    let terra = Terra::new();
    terra.python("load.meaning.stacks", &[]);
    let named = ["micasense", "wavelengths", "sentinel", "landsat", "planet"];
    load_each(&terra, &named);
    load_each(&terra, &["true", "false"]);
    terra.run(&["load", "sequoia", "--theme", "sequoia"]).exits(0).says("false colour");
    terra.run(&["load", "unnamed"]).exits(3).says("--bands 3,2,1");
    terra.ok(&["load", "unnamed", "--theme", "unnamed", "--bands", "3,2,1"]);

    let stored = terra.stored();
    let expected = named.into_iter().chain(["unnamed"]).map(|theme| (theme, "true")).chain([("sequoia", "false")]);
    for (theme, like) in expected {
        let [picture, expected] = [theme, like].map(|theme| stored.picture(Window::of(theme)));
        assert!(difference(&picture, &expected).mean < 2.0, "{theme}");
    }
}

#[test]
fn heights_take_their_unit_and_sign_from_any_source() {
    let terra = Terra::new();
    terra.python("load.meaning.level_models", &[]);
    for (theme, file, metres) in [
        ("name", "dem_navd88_ft.tif", 304.8),
        ("pixel", "dem_3ft.tif", 1000.0),
        ("arcinfo", "arcinfo.tif", 304.8),
        ("fgdc", "fgdc.tif", 304.8),
        ("depth", "channel.tif", -1000.0),
        ("scaled", "scaled.tif", 100.0),
    ] {
        terra.ok(&["load", file, "--theme", theme]);
        assert_eq!(height_in(&terra, theme), metres, "{file}");
    }
    for (theme, file, unit, metres) in [
        ("conflict", "conflict.tif", "ft", 304.8),
        ("plane", "dem_stateplane_ftUS.tif", "ft", 304.8),
        ("harbour", "harbour_depth.tif", "m-down", -1000.0),
        ("tiles", "tiles", "ft", 304.8),
    ] {
        terra.run(&["load", file, "--theme", theme]).exits(3).says(&format!("--z-units {unit}"));
        terra.ok(&["load", file, "--theme", theme, "--z-units", unit]);
        assert_eq!(height_in(&terra, theme), metres, "{file}");
    }
}

#[test]
fn a_new_name_changes_neither_the_kind_nor_the_heights_of_a_loaded_file() {
    let terra = Terra::new();
    terra.python("load.meaning.maps_and_photos", &[]);
    Scene::default().relief(&terra.path("models/dem_ft.tif"), |_, _| 1000.0);
    terra.ok(&["load", "b", "models"]);
    let before = terra.stored();

    fs::rename(terra.path("b/topo/12.tif"), terra.path("moved/12.tif")).unwrap();
    fs::rename(terra.path("models/dem_ft.tif"), terra.path("moved/ndvi.tif")).unwrap();
    terra.ok(&["load", "moved"]);
    fs::copy(terra.path("moved/12.tif"), terra.path("aerials/12.tif")).unwrap();
    terra.ok(&["load", "aerials"]);
    terra.stored().assert_same(&before);
}

#[test]
fn a_flight_s_terrain_model_stays_in_the_theme_that_it_is_given() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("2021/ortho.tif"), ground(0));
    Scene::default().relief(&terra.path("2021/dsm.tif"), |_, _| 105.0);
    Scene::default().relief(&terra.path("2021/dtm.tif"), |_, _| 100.0);
    terra.run(&["load", "2021"]).exits(3).says("dtm.tif").says("--theme");
    terra.ok(&["load", "2021/dtm.tif", "--theme", "terrain"]);
    terra.ok(&["load", "2021"]);
    assert_eq!([height_in(&terra, "relief"), height_in(&terra, "terrain")], [105.0, 100.0]);
}
