//! No change leaves a hole, or replaced pixels on show, because a scene's file has gone. Nor do stored pixels decay.

use std::fs;
use std::os::unix::fs::symlink;

use terra_raster::Rgba;
use terra_tile::NativeCoverage;

use super::site::{Site, actions};
use crate::SceneAction::{Recut, Relinked, Replaced, Withdrawn};
use crate::{Error, NoteKind, Settings, Summary};

const RED: Rgba = Rgba::of(220, 20, 20);
const BLUE: Rgba = Rgba::of(20, 20, 220);

#[track_caller]
fn assert_refused(result: Result<Summary, Error>, site: &Site, gone_name: &str) {
    match result {
        Err(Error::WouldUncover { gone }) => assert_eq!(gone, [site.path(gone_name)]),
        other => panic!("it was not refused: {other:?}"),
    }
}

/// Two scenes that overlap by half, with `b` on top. The file of `a` is then put away.
fn pair_over_gone_scene() -> Site {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.photo("2021/b.png", 50.0, 2);
    site.load("2021");
    site.rename("2021/a.png", "away/2021/a.png");
    site
}

#[test]
fn a_new_version_that_uncovers_a_gone_scene_is_refused_and_so_is_its_dry_run() {
    let moved = |site: &Site| site.place("2021/b.png", 80.0);
    let masked = |site: &Site| site.mask("2021/b.png", 20);
    let partly_clear = |site: &Site| site.painted_photo("2021/b.png", 50.0, 2, 0..20, Rgba::EMPTY);
    for change in [&moved as &dyn Fn(&Site), &masked, &partly_clear] {
        let site = pair_over_gone_scene();
        let before = site.tiles();
        change(&site);
        assert_refused(site.try_dry_run("2021"), &site, "2021/a.png");
        assert_refused(site.try_plain_load("2021"), &site, "2021/a.png");
        assert!(site.tiles() == before);
    }
}

#[test]
fn a_new_version_that_hides_as_much_as_the_old_needs_no_force() {
    let site = pair_over_gone_scene();
    site.painted_photo("2021/b.png", 50.0, 2, 0..20, RED);
    assert_eq!(actions(&site.load("2021")), [Replaced]);
    site.assert_shows(60, RED);
}

#[test]
fn a_small_gone_scene_is_not_lost_under_a_large_one() {
    let site = Site::stacking();
    site.plain_photo("2021/a.png", 40.0, 4, BLUE);
    site.photo("2021/b.png", 0.0, 2);
    site.load("2021");
    fs::remove_file(site.path("2021/a.png")).unwrap();
    assert_refused(site.withdraw("2021/b.png"), &site, "2021/a.png");
}

#[test]
fn a_finer_scene_is_guarded_as_one_of_the_same_scale_is() {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.photo("2021/fine.png", 0.0, 2);
    site.place_with_pixel("2021/fine.png", 20.0, 0.25);
    site.load("2021");
    fs::remove_file(site.path("2021/a.png")).unwrap();

    let native_coverage = || site.tiles().values().map(|tile| NativeCoverage::of(tile).unwrap()).collect::<Vec<_>>();
    let before = native_coverage();
    site.retouched_photo("2021/fine.png", 0.0, 2);
    site.place_with_pixel("2021/fine.png", 20.0, 0.25);
    assert_eq!(actions(&site.load("2021")), [Replaced]);
    assert_eq!(native_coverage(), before);
    assert_refused(site.withdraw("2021/fine.png"), &site, "2021/a.png");
}

/// A red scene that shows through the clear western columns of `z`, whose file has gone.
fn scene_under_gone_window() -> Site {
    let site = Site::stacking();
    site.plain_photo("2021/a.png", 0.0, 100, RED);
    site.painted_photo("2021/z.png", 0.0, 2, 0..30, Rgba::EMPTY);
    site.load("2021");
    site.assert_shows(10, RED);
    fs::remove_file(site.path("2021/z.png")).unwrap();
    site
}

#[test]
fn replaced_pixels_never_stay_on_show_through_a_gone_scene() {
    let site = scene_under_gone_window();
    site.plain_photo("2021/a.png", 0.0, 100, BLUE);
    assert_refused(site.try_plain_load("2021"), &site, "2021/z.png");

    let forced = site.force_load("2021");
    assert!(forced.notes.iter().any(|note| note.kind == NoteKind::HasHole));
    site.assert_shows(10, BLUE);
}

#[test]
fn a_new_scene_is_not_hidden_by_what_showed_through_a_gone_one() {
    let site = scene_under_gone_window();
    site.plain_photo("2021/m.png", 0.0, 100, BLUE);
    assert_refused(site.try_plain_load("2021"), &site, "2021/z.png");
}

#[test]
fn a_neighbour_can_come_and_go_for_ever_without_wearing_a_gone_scene_down() {
    for (neighbour, offset_m) in [("2021/a.png", 0.0), ("2021/z.png", 0.3), ("2021/z.png", 0.5), ("2021/a.png", 0.8)] {
        let site = Site::new();
        site.photo("2021/gone.png", offset_m, 1);
        site.load("2021");
        let at_first = site.native_picture();
        fs::remove_file(site.path("2021/gone.png")).unwrap();
        site.plain_photo(neighbour, offset_m + 100.0, 100, RED);

        let mut rounds = Vec::new();
        for _ in 0..4 {
            site.load("2021");
            assert_eq!(actions(&site.withdraw(neighbour).unwrap()), [Withdrawn]);
            rounds.push(site.tiles());
        }
        assert!(rounds.iter().all(|tiles| *tiles == rounds[0]), "beside {neighbour}, at {offset_m} m");
        assert_eq!(site.native_picture().mask(), at_first.mask(), "beside {neighbour}, at {offset_m} m");
    }
}

#[test]
fn a_hole_is_mended_when_the_file_turns_up() {
    for (folder, action) in [("2021", Recut), ("found/2021", Relinked)] {
        let site = pair_over_gone_scene();
        site.place("2021/b.png", 80.0);
        site.force_load("2021");

        site.rename("away/2021/a.png", &format!("{folder}/a.png"));
        assert_eq!(actions(&site.load(&format!("{folder}/a.png"))), [action]);
        fs::remove_dir_all(site.path("away")).unwrap();
        site.assert_is_fresh_load_of(".", Settings::default());
        assert!(site.load(folder).commit.is_none());
    }
}

#[test]
fn a_neighbour_that_is_there_but_cannot_be_read_fails_the_load() {
    let site = pair_over_gone_scene();
    // Unlike a file without permissions, a link to itself cannot be read by root either.
    symlink(site.path("2021/a.png"), site.path("2021/a.png")).unwrap();
    site.photo("2021/c.png", 120.0, 3);
    let before = site.tiles();

    let failure = site.try_plain_load("2021/c.png").unwrap_err();
    assert!(matches!(failure, Error::UnreadableSource { path, .. } if path == site.path("2021/a.png")));
    assert!(site.tiles() == before);
}

#[test]
fn a_neighbour_whose_mask_has_changed_shows_no_more_than_it_did() {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.mask("2021/a.png", 60);
    site.load("2021");
    site.mask("2021/a.png", 10);
    site.photo("2021/b.png", 100.0, 2);
    site.load("2021/b.png");
    site.assert_shows(30, Rgba::EMPTY);
}

#[test]
fn what_shows_in_a_hole_is_not_taken_for_the_gone_scene() {
    let site = Site::stacking();
    site.plain_photo("2021/a.png", 0.0, 100, RED);
    site.photo("2021/m.png", 0.0, 1);
    site.photo("2021/z.png", 50.0, 2);
    site.load("2021");
    fs::remove_file(site.path("2021/m.png")).unwrap();
    site.place("2021/z.png", 100.0);
    site.force_load("2021");

    site.assert_shows(70, RED);
    assert_refused(site.withdraw("2021/a.png"), &site, "2021/m.png");
}
