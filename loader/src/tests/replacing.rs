//! A correction replaces its scene, from wherever it comes. Another flight does not, nor half a file.

use terra_raster::Rgba;

use super::site::{Site, actions, dated, in_theme};
use crate::SceneAction::{Added, Relinked, Replaced, Unchanged};
use crate::{NoteKind, Rejection, Settings};

const RED: Rgba = Rgba::of(220, 20, 20);

#[test]
fn a_renamed_file_takes_the_rank_of_its_new_name() {
    let site = Site::new();
    site.photo("2021/b.png", 0.0, 1);
    site.photo("2021/m.png", 50.0, 2);
    site.load("2021");

    for (from, to, is_cut) in [("b", "c", false), ("c", "z", true), ("z", "a", true)] {
        site.rename(&format!("2021/{from}.png"), &format!("2021/{to}.png"));
        let summary = site.load("2021");
        assert_eq!(actions(&summary), [Relinked, Unchanged]);
        assert_eq!(summary.cost.tiles > 0, is_cut, "from {from} to {to}");
        site.assert_is_fresh_load_of("2021", Settings::default());
    }
}

#[test]
fn a_second_undated_flight_replaces_the_first_only_by_force() {
    let site = Site::new();
    site.photo("ortho.png", 0.0, 1);
    site.load("ortho.png");
    let before = site.tiles();

    site.photo("ortho.png", 0.0, 2);
    assert!(matches!(site.load("ortho.png").rejects[0].cause, Rejection::AnotherPicture { .. }));
    assert!(site.tiles() == before);
    assert_eq!(actions(&site.force_load("ortho.png")), [Replaced]);
    site.assert_is_fresh_load_of("ortho.png", Settings::default());
}

#[test]
fn a_half_written_file_replaces_nothing_whatever_its_date() {
    for blank in [Rgba::BLACK, Rgba::EMPTY] {
        for path in ["2021/a.png", "again/2021/a.png"] {
            let site = Site::new();
            site.photo("2021/a.png", 0.0, 1);
            site.load("2021");
            // Away from the edges, where it would be a collar.
            site.painted_photo(path, 0.0, 1, 10..90, blank);
            assert!(matches!(site.load(path).rejects[0].cause, Rejection::LosesMostOfPicture { .. }), "{path}");
            assert_eq!(actions(&site.force_load(path)), [Replaced]);
        }
    }
}

#[test]
fn a_correction_from_another_folder_replaces_its_scene_for_good() {
    let site = Site::new();
    site.photo("all/first/a.png", 0.0, 1);
    let id = site.load_with("all", dated("2021")).scenes[0].id;
    site.painted_photo("all/fixes/a.png", 0.0, 1, 0..20, RED);
    let summary = site.load("all/fixes");
    assert_eq!(actions(&summary), [Replaced]);
    assert_eq!(summary.scenes[0].id, id);

    for folder in ["all", "all/first"] {
        let summary = site.load(folder);
        assert!(summary.commit.is_none());
        assert_eq!(summary.notes[0].kind, NoteKind::Superseded(site.path("all/fixes/a.png")));
    }
    site.assert_is_fresh_load_of("all/fixes", dated("2021"));
    assert_eq!(actions(&site.force_load("all/first")), [Replaced]);
    site.assert_is_fresh_load_of("all/first", dated("2021"));
}

#[test]
fn a_folder_that_holds_a_tile_and_its_correction_gives_the_correction() {
    for is_loaded_before in [false, true] {
        let site = Site::new();
        site.photo("2021/z/a.png", 0.0, 1);
        site.backdate("2021/z/a.png");
        if is_loaded_before {
            site.load("2021");
        }
        site.retouched_photo("2021/fixes/a.png", 0.0, 1);
        site.load("2021");
        site.assert_is_fresh_load_of("2021/fixes", Settings::default());
        assert_eq!(site.scenes().len(), 1);
        assert!(site.load("2021/z").commit.is_none());
    }
}

#[test]
fn a_tile_of_the_same_name_is_no_correction_in_another_year_or_on_other_ground() {
    let site = Site::new();
    site.painted_photo("west/2021/a.png", 0.0, 1, 60..100, Rgba::EMPTY);
    site.painted_photo("east/2021/a.png", 0.0, 2, 0..40, Rgba::EMPTY);
    site.photo("next/2022/a.png", 0.0, 3);
    site.photo("far/2021/a.png", 300.0, 4);
    for folder in ["west", "east", "next", "far"] {
        assert_eq!(actions(&site.load(folder)), [Added], "{folder}");
    }
    site.assert_is_fresh_load_of(".", Settings::default());
}

#[test]
fn a_correction_finds_its_scene_in_any_theme_and_keeps_its_cutline() {
    let site = Site::new();
    let settings = in_theme("client").over(&site.western_half());
    site.photo("first/a.png", 0.0, 1);
    site.load_privately("first", settings.clone()).unwrap();

    site.photo("doubtful/a.png", 0.0, 2);
    assert!(matches!(site.load("doubtful").rejects[0].cause, Rejection::NamesakeInOtherTheme { .. }));
    site.painted_photo("fixes/a.png", 0.0, 1, 44..50, RED);
    assert_eq!(actions(&site.load("fixes")), [Replaced]);
    site.assert_is_fresh_load_of("fixes", settings);
}

#[test]
fn a_twin_in_other_colours_never_replaces_a_scene_of_a_theme_that_is_not_named() {
    let site = Site::new();
    site.photo("infrared/2021/a.png", 0.0, 1);
    site.load_with("infrared", in_theme("infrared"));

    site.retouched_photo("colour/2021/a.png", 0.0, 1);
    assert!(matches!(site.load("colour").rejects[0].cause, Rejection::NamesakeInOtherTheme { .. }));
    site.photo("colour/2021/a.png", 0.0, 2);
    assert_eq!(actions(&site.load("colour")), [Added]);
    assert_eq!(site.layers(), ["infrared@2021", "photo@2021"]);
}

#[test]
fn an_earlier_version_stays_out_under_any_name_even_if_its_folder_is_forced() {
    let site = Site::new();
    site.photo("all/first/a.png", 0.0, 1);
    site.load_privately("all", in_theme("client")).unwrap();
    site.painted_photo("all/fixes/a.png", 0.0, 1, 90..100, RED);
    site.load("all/fixes");

    site.rename("all/first/a.png", "all/first/a_old.png");
    assert!(site.force_load("all").commit.is_none());
    site.load_with("all/first", in_theme("county"));
    assert_eq!(site.layers(), ["client@undated"]);
}

#[test]
fn a_file_that_is_renamed_and_nudged_at_once_keeps_its_cutline() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.load_with("in", site.western_half());
    site.rename("in/a.png", "out/b.png");
    site.place("out/b.png", 3.0);
    assert_eq!(actions(&site.load("out")), [Replaced]);
    site.assert_is_fresh_load_of("out", site.western_half());
}

#[test]
fn a_new_version_replaces_a_scene_that_was_moved_into_a_dated_folder() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.load("in");
    site.rename("in/a.png", "2019/a.png");
    site.load("2019");
    site.retouched_photo("2019/a.png", 0.0, 1);
    assert_eq!(actions(&site.load("2019")), [Replaced]);
}

#[test]
fn a_backup_with_stale_sidecars_does_not_bring_back_what_they_showed() {
    let masked = |site: &Site| site.mask("all/live/a.png", 40);
    let nudged = |site: &Site| site.place("all/live/a.png", 5.0);
    for correct in [&masked as &dyn Fn(&Site), &nudged] {
        let site = Site::new();
        site.photo("all/live/a.png", 0.0, 1);
        site.load_with("all", dated("2021"));
        site.copy("all/live/a.png", "all/backup/a.png");
        correct(&site);
        site.load("all");
        assert!(matches!(site.load("all").rejects[0].cause, Rejection::CopyWithOtherSidecars { .. }));
        site.assert_is_fresh_load_of("all/live", dated("2021"));
    }
}

#[test]
fn a_cutline_that_is_given_with_a_copy_cuts_the_scene() {
    let site = Site::new();
    site.photo("live/a.png", 0.0, 1);
    site.load("live");
    site.copy("live/a.png", "backup/a.png");
    assert_eq!(actions(&site.load_with("backup", site.western_half())), [Replaced]);
    site.assert_is_fresh_load_of("live", site.western_half());
}

#[test]
fn a_correction_that_was_loaded_into_one_theme_reaches_the_others_with_the_next_plain_load() {
    let masked = |site: &Site| site.mask("in/a.png", 40);
    let redacted = |site: &Site| site.painted_photo("in/a.png", 0.0, 1, 90..100, RED);
    for correct in [&masked as &dyn Fn(&Site), &redacted] {
        let site = Site::new();
        site.photo("in/a.png", 0.0, 1);
        site.load("in");
        site.backdate("in/a.png");
        correct(&site);
        site.load_with("in", in_theme("town"));
        assert_eq!(actions(&site.load("in")), [Replaced, Unchanged]);
        assert!(site.load("in").commit.is_none());
    }
}

#[test]
fn a_flight_that_was_loaded_into_one_theme_leaves_the_earlier_one_in_another_alone() {
    let site = Site::new();
    for (seed, theme) in [(1, "first"), (2, "second")] {
        site.photo("2021/a.png", 0.0, seed);
        site.load_with("2021", in_theme(theme));
    }
    assert!(site.load("2021").commit.is_none());
}

#[test]
fn a_file_that_is_unchanged_in_one_theme_is_still_relinked_in_another() {
    let site = Site::new();
    site.photo("first/a.png", 0.0, 1);
    site.load("first");
    site.copy("first/a.png", "second/a.png");
    site.load_with("second", in_theme("town"));
    std::fs::remove_file(site.path("first/a.png")).unwrap();
    assert_eq!(actions(&site.load("second")), [Relinked, Unchanged]);
}

#[test]
fn a_second_flight_of_one_year_from_another_folder_replaces_nothing() {
    let site = Site::new();
    site.photo("2021/first/a.png", 0.0, 1);
    site.photo("2021/second/a.png", 0.0, 2);
    site.load("2021/first");
    assert!(matches!(site.load("2021/second").rejects[0].cause, Rejection::AnotherPicture { .. }));
}

#[test]
fn a_file_that_is_moved_without_its_mask_is_rejected() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.mask("in/a.png", 40);
    site.load("in");
    site.rename("in/a.png", "moved/a.png");
    assert!(matches!(site.load("moved").rejects[0].cause, Rejection::MaskLeftBehind { .. }));
}

#[test]
fn a_redelivery_with_a_slightly_other_footprint_keeps_its_theme_and_cutline() {
    let site = Site::new();
    let settings = in_theme("client").over(&site.western_half());
    site.photo("a.png", 0.0, 1);
    site.load_with("a.png", dated("2020").over(&settings));
    site.photo("a.png", 3.0, 2);
    site.load_with("a.png", dated("2021"));

    assert_eq!(site.layers(), ["client@2020", "client@2021"]);
    let [first, second] = site.scenes().try_into().unwrap();
    assert!((first.bounds.east() - second.bounds.east()).abs() < 1e-5);
}
