//! Fill of any shape is hidden, and neighbouring scenes keep blank ground from being taken for it.

use terra_raster::Pixel;

use super::load_each;
use crate::harness::{Terra, Window, drawn};

const FOUR_TILES: [&str; 4] = ["in/2021/0_0.tif", "in/2021/0_200.tif", "in/2021/200_0.tif", "in/2021/200_200.tif"];

#[test]
fn ragged_fill_is_transparent_with_no_rim() {
    /// Two pixels along the edge.
    const RIM: usize = 3200;

    let terra = Terra::new();
    terra.python("load.fill.ragged_mosaics", &[]);
    load_each(&terra, &["truth"]);
    for (theme, max_lost) in
        [("black", 0), ("deep", 0), ("noisy", 0), ("white-in-nodata", 0), ("white-jpeg", RIM), ("tagged-jpeg", RIM)]
    {
        load_each(&terra, &[theme]);
        let stored = terra.stored();
        let [picture, truth] = [theme, "truth"].map(|theme| stored.picture(Window::of(theme)));
        assert!(truth.mask().contains(&picture.mask()), "{theme}: fill is left");
        let lost = drawn(&truth) - drawn(&picture);
        assert!(lost <= max_lost, "{theme}: {lost} lost");
    }
}

#[test]
fn zero_at_the_foot_of_a_ragged_cliff_is_fill_and_the_sea_is_not() {
    let terra = Terra::new();
    let on_plateau = terra.python("load.fill.zero_round_height_models", &[]);
    load_each(&terra, &["plateau", "island"]);
    assert_eq!(drawn(&terra.stored().heights(Window::of("plateau"))), on_plateau);
    assert_eq!(drawn(&terra.stored().heights(Window::of("island"))), 400 * 400);
}

#[test]
fn a_roof_across_tiles_stays_in_whatever_order_they_are_loaded() {
    let together = Terra::new();
    together.python("load.fill.turned_roof_on_four_tiles", &[]);
    together.run(&["load", "in"]).exits(0).says("goes on into its neighbours");
    assert_eq!(drawn(&together.stored().picture(Window::of("photo"))), 400 * 400);

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2 {
        let singly = Terra::new();
        let mut tiles = FOUR_TILES.map(|tile| together.path(tile));
        random.shuffle(&mut tiles);
        singly.ok(&["load", tiles[0].to_str().unwrap()]);
        assert!(drawn(&singly.stored().picture(Window::of("photo"))) < 200 * 200, "alone, it looks like fill");
        for tile in &tiles[1..] {
            singly.ok(&["load", tile.to_str().unwrap()]);
        }
        singly.stored().assert_same(&together.stored());
    }
}

#[test]
fn a_touched_file_keeps_what_its_neighbours_showed() {
    let terra = Terra::new();
    terra.python("load.fill.turned_roof_on_four_tiles", &[]);
    terra.ok(&["load", "in"]);
    terra.python("load.fill.turned_roof_on_four_tiles", &[]);
    let summary = terra.json(&["load", "in"]);
    let actions: Vec<_> = summary["scenes"].as_array().unwrap().iter().map(|scene| &scene["action"]).collect();
    assert_eq!(actions, ["unchanged"; 4]);
}

#[test]
fn fill_that_reaches_the_outside_of_the_survey_goes_from_every_tile_and_on_every_shard() {
    let whole = Terra::new();
    let with_data = whole.python("load.fill.county_line_through_sixteen_tiles", &[]);
    whole.ok(&["load", "in"]);
    assert_eq!(drawn(&whole.stored().picture(Window::of("photo"))), with_data);

    let sharded = Terra::new();
    for shard in ["2/2", "1/2"] {
        sharded.ok(&["load", whole.path("in").to_str().unwrap(), "--shard", shard]);
    }
    sharded.stored().assert_same(&whole.stored());
}

#[test]
fn a_blank_corner_is_fill_once_an_overlapping_scene_shows_ground_there() {
    let terra = Terra::new();
    terra.python("load.fill.white_corner_over_another_scene", &[]);
    let green_at_corner = || terra.stored().picture(Window::of("photo")).get(350, 350).0[1];
    terra.ok(&["load", "2021/z.tif"]);
    assert!(green_at_corner() > 250, "alone, it may be a roof");
    terra.ok(&["load", "2021/a.tif"]);
    assert!((40..220).contains(&green_at_corner()));
}

#[test]
fn fill_is_found_in_the_middle_of_a_large_scene_s_side() {
    let terra = Terra::new();
    terra.python("load.fill.bay_in_the_side_of_a_large_scene", &[]);
    terra.ok(&["load", "a.tif"]);
    let picture = terra.stored().picture(Window { corner: [422_600.0, 4_509_350.0], ..Window::of("photo") });
    assert!(picture.get(390, 350).is_empty() && !picture.get(390, 10).is_empty());
}
