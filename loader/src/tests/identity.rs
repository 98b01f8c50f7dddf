//! A scene keeps its id and its settings, whatever happens to its file.

use super::site::{Site, actions, dated, in_theme};
use crate::SceneAction::{Added, Recut, Relinked, Replaced, Unchanged, Updated};
use crate::{Basis, CrsDefinition, LoadOptions, Monitor, NoteKind, Rejection, SettingName, Settings, Subject};

#[test]
fn an_id_survives_a_move_a_new_version_a_corrected_position_and_new_settings() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    let id = site.load_with("in", dated("2021")).scenes[0].id;
    let green = Settings { bands: "2".parse().ok(), ..dated("2021") };

    site.rename("in/a.png", "archive/a.png");
    let moved = site.load("archive");
    site.retouched_photo("archive/a.png", 0.0, 1);
    let redelivered = site.load("archive");
    site.place("archive/a.png", 700.0);
    let corrected = site.load("archive");
    let other_bands = site.load_with("archive", green.clone());

    for (summary, action) in
        [(moved, Relinked), (redelivered, Replaced), (corrected, Replaced), (other_bands, Replaced)]
    {
        assert_eq!(actions(&summary), [action]);
        assert_eq!(summary.scenes[0].id, id);
    }
    assert_eq!(site.scenes().len(), 1);
    site.assert_is_fresh_load_of("archive", green);
}

#[test]
fn a_theme_and_a_cutline_follow_a_scene_through_loads_that_name_neither() {
    let site = Site::new();
    let settings = in_theme("client").over(&site.western_half());
    site.photo("in/a.png", 0.0, 1);
    site.load_with("in", settings.clone());

    assert!(site.load("in").commit.is_none());
    site.copy("in/a.png", "backup/a.png");
    assert!(site.load("backup").commit.is_none());
    site.rename("in/a.png", "moved/b.png");
    assert_eq!(actions(&site.load("moved")), [Relinked]);
    site.retouched_photo("moved/b.png", 0.0, 1);
    assert_eq!(actions(&site.load("moved")), [Replaced]);

    assert_eq!(site.layers(), ["client@undated"]);
    site.assert_is_fresh_load_of("moved", settings);
}

#[test]
fn a_file_that_is_loaded_under_another_date_keeps_its_theme_and_cutline() {
    let site = Site::new();
    let settings = in_theme("client").over(&site.western_half());
    site.photo("a.png", 0.0, 1);
    site.load_with("a.png", dated("2020").over(&settings));
    assert_eq!(actions(&site.load_with("a.png", dated("2021"))), [Added]);

    assert_eq!(site.layers(), ["client@2020", "client@2021"]);
    let [first, second] = site.scenes().try_into().unwrap();
    assert_eq!(first.footprint, second.footprint);
}

#[test]
fn a_later_load_changes_only_the_settings_that_it_names() {
    let site = Site::new();
    site.photo("a.png", 0.0, 1);
    site.load_with("a.png", site.western_half());

    let credit = Settings { attribution: Some("County".to_owned()), ..Settings::default() };
    let credited = site.load_with("a.png", credit);
    assert_eq!(actions(&credited), [Updated]);
    assert_eq!(credited.cost.tiles, 0);

    let red = Settings { bands: "1".parse().ok(), ..Settings::default() };
    let summary = site.load_with("a.png", red.clone());
    let findings = summary.scenes[0].findings().iter();
    let given: Vec<_> =
        findings.filter(|finding| finding.basis == Basis::Given).map(|finding| finding.subject).collect();
    assert_eq!(given, [Subject::Bands, Subject::Margin]);
    assert_eq!(site.scenes()[0].attribution.as_deref(), Some("County"));
    site.assert_is_fresh_load_of("a.png", red.over(&site.western_half()));
}

#[test]
fn a_file_in_two_themes_is_two_scenes_with_settings_of_their_own() {
    let site = Site::new();
    let green = Settings { bands: "2".parse().ok(), ..in_theme("green") };
    site.photo("in/a.png", 0.0, 1);
    site.load_with("in", green.clone());
    assert_eq!(actions(&site.load_with("in", in_theme("photo"))), [Added]);

    // With no theme, settings are for the default theme's scene.
    assert_eq!(actions(&site.load_with("in", site.western_half())), [Replaced, Unchanged]);
    site.retouched_photo("in/a.png", 0.0, 1);
    assert_eq!(actions(&site.load("in")), [Replaced, Replaced]);
    site.rename("in/a.png", "moved/a.png");
    assert_eq!(actions(&site.load_with("moved", in_theme("green"))), [Relinked, Relinked]);

    let fresh = Site::new();
    let path = site.path("moved");
    fresh.load_with(path.to_str().unwrap(), site.western_half());
    fresh.load_with(path.to_str().unwrap(), green);
    assert!(site.tiles() == fresh.tiles());
}

#[test]
fn a_wider_mask_is_a_new_version() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.mask("in/a.png", 10);
    site.load("in");
    site.mask("in/a.png", 10);
    assert_eq!(actions(&site.load("in")), [Unchanged]);
    site.mask("in/a.png", 60);
    assert_eq!(actions(&site.load("in")), [Replaced]);
    site.assert_is_fresh_load_of("in", Settings::default());
}

#[test]
fn flights_that_shared_a_path_never_replace_each_other() {
    let site = Site::new();
    for (seed, vintage) in [(1, "2026-05-01"), (2, "2026-06-01")] {
        site.photo("ortho.png", 0.0, seed);
        assert_eq!(actions(&site.load_with("ortho.png", dated(vintage))), [Added]);
    }
    let before = site.tiles();
    site.photo("ortho.png", 0.0, 2);
    assert_eq!(actions(&site.load("ortho.png")), [Unchanged]);

    site.photo("ortho.png", 0.0, 3);
    let third = site.load("ortho.png");
    assert!(matches!(third.rejects[0].cause, Rejection::SeveralPredecessors));
    assert!(site.tiles() == before);
    assert_eq!(actions(&site.load_with("ortho.png", dated("2026-06-01"))), [Replaced]);
}

#[test]
fn a_scene_follows_its_content_when_another_file_takes_its_name() {
    let site = Site::stacking();
    site.photo("2021/ortho.png", 0.0, 1);
    let id = site.load("2021").scenes[0].id;
    site.rename("2021/ortho.png", "2021/ortho_old.png");
    site.photo("2021/ortho.png", 0.0, 2);

    let summary = site.load("2021");
    assert_eq!(actions(&summary), [Added, Relinked]);
    assert_eq!(summary.scenes[1].id, id);
    assert!(site.load("2021").commit.is_none());
    site.assert_is_fresh_load_of("2021", Settings::default());
}

#[test]
fn identical_files_are_loaded_once_for_each_place() {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.copy("2021/a.png", "2021/copy.png");
    site.photo("2021/elsewhere.png", 300.0, 1);

    let summary = site.load("2021");
    assert_eq!(actions(&summary), [Added, Added]);
    assert_eq!(summary.notes[0].kind, NoteKind::CopyOfFileInThisLoad(site.path("2021/a.png")));
    assert!(site.load("2021").commit.is_none());
}

#[test]
fn a_scenes_first_version_can_be_loaded_beside_its_second_only_by_force() {
    let site = Site::stacking();
    site.photo("2021/a.png", 0.0, 1);
    site.load("2021");
    site.photo("2021/a.png", 0.0, 2);
    site.load("2021");

    site.photo("2021/first.png", 0.0, 1);
    assert!(site.load("2021").commit.is_none());
    assert_eq!(actions(&site.force_load("2021/first.png")), [Added]);
    assert_eq!(site.scenes().len(), 2);
    site.assert_is_fresh_load_of("2021", Settings::default());
}

#[test]
fn a_scene_that_moves_beyond_its_remembered_cutline_is_rejected() {
    let site = Site::new();
    site.photo("a.png", 0.0, 1);
    site.load_with("a.png", site.western_half());
    site.place("a.png", -40.0);
    assert!(matches!(site.load("a.png").rejects[0].cause, Rejection::BeyondRememberedCutline));
    assert_eq!(actions(&site.load_with("a.png", site.western_half())), [Replaced]);
}

#[test]
fn another_picture_does_not_replace_a_scene_under_a_date_that_is_only_remembered() {
    let site = Site::new();
    site.photo("ortho.png", 0.0, 1);
    site.load_with("ortho.png", dated("2026-05-01"));
    let before = site.tiles();

    site.photo("ortho.png", 0.0, 2);
    assert!(matches!(site.load("ortho.png").rejects[0].cause, Rejection::AnotherPicture { .. }));
    assert!(site.tiles() == before);
    site.retouched_photo("ortho.png", 0.0, 1);
    assert_eq!(actions(&site.load("ortho.png")), [Replaced]);
}

#[test]
fn a_scene_that_was_dated_by_its_folder_is_known_outside_it() {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.load("2021");
    site.copy("2021/a.png", "backup/a.png");
    assert_eq!(actions(&site.load("backup")), [Unchanged]);

    std::fs::remove_file(site.path("2021/a.png")).unwrap();
    assert_eq!(actions(&site.load("backup")), [Relinked]);
    site.retouched_photo("backup/a.png", 0.0, 1);
    assert_eq!(actions(&site.load("backup")), [Replaced]);
    assert_eq!(site.layers(), ["photo@2021"]);
}

#[test]
fn a_setting_is_not_applied_over_a_file_that_has_since_been_corrected() {
    let site = Site::new();
    let in_system = |code| Settings {
        crs: Some(CrsDefinition::from(&terra_grid::Crs::epsg(code).unwrap())),
        ..Settings::default()
    };
    site.photo("a.png", 0.0, 1);
    site.load_with("a.png", in_system(26712));
    // The same wrong system again is overridden again.
    site.retouched_photo("a.png", 0.0, 1);
    assert_eq!(actions(&site.load("a.png")), [Replaced]);
    assert_eq!(site.scenes()[0].crs, "EPSG:26712");

    std::fs::write(site.path("a.prj"), "EPSG:26912").unwrap();
    assert!(matches!(site.load("a.png").rejects[0].cause, Rejection::SettingContradicted(SettingName::Crs)));
    assert_eq!(actions(&site.load_with("a.png", in_system(26912))), [Replaced]);
    assert_eq!(actions(&site.load("a.png")), [Unchanged]);
}

#[test]
fn shards_know_a_file_that_has_moved_and_had_its_position_corrected() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.load_privately("in", in_theme("client")).unwrap();
    site.rename("in/a.png", "moved/a.png");
    site.place("moved/a.png", 4000.0);
    for shard in ["2/2", "1/2"] {
        let options = LoadOptions { shard: shard.parse().ok(), ..LoadOptions::default() };
        site.try_load("moved", &options, &Monitor::default()).unwrap();
    }
    assert_eq!(site.layers(), ["client@undated"]);
    site.assert_is_fresh_load_of("moved", in_theme("client"));
}

#[test]
fn a_copy_finishes_what_a_shard_began_without_becoming_the_source() {
    let site = Site::new();
    site.photo("in/a.png", 0.0, 1);
    site.load("in");
    let change = site.warehouse.begin(|| ()).unwrap();
    let scene = crate::scene::LoadedScene::read(change.base(), site.scenes().remove(0)).unwrap();
    change.put_scene(crate::scene::LoadedScene { condition: terra_warehouse::Condition::Holed, ..scene }.to_catalog());
    change.commit(terra_warehouse::Report::new(terra_warehouse::Action::Load)).unwrap();
    site.photo("in/a.png", 0.0, 1);
    site.copy("in/a.png", "backup/a.png");

    assert_eq!(actions(&site.load("backup")), [Recut]);
    assert_eq!(site.scenes()[0].path, site.path("in/a.png"));
    assert!(site.load("in").commit.is_none());
}
