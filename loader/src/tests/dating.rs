//! The vintages that a delivery gets, and the scenes that are rejected because a date would hide one.

use terra_raster::Rgba;

use super::site::{Site, actions, dated};
use crate::SceneAction::{Added, Relinked, Replaced, Unchanged};
use crate::{Config, NoteKind, Rejection, Summary};

const RED: Rgba = Rgba::of(220, 20, 20);

/// Loads photos that lie so many metres east, each another picture, and gives their vintages in order.
fn vintages_of(photos: &[(&str, f64)]) -> String {
    let site = Site::with_config(&Config { today: "2026-09-30".parse().unwrap(), ..Config::default() });
    for (seed, (name, east_m)) in photos.iter().enumerate() {
        site.photo(&format!("in/{name}.png"), *east_m, seed as u64);
    }
    // One at a time, because a file's date must not depend on what is loaded with it.
    for (name, _) in photos {
        let summary = site.load(&format!("in/{name}.png"));
        assert!(summary.rejects.is_empty(), "{:?}", summary.rejects);
    }
    site.layers().join(" ").replace("photo@", "")
}

#[track_caller]
fn only_cause(summary: &Summary) -> &Rejection {
    let [reject] = &summary.rejects[..] else { panic!("{:?}", summary.rejects) };
    &reject.cause
}

#[test]
fn siblings_tell_tile_numbers_from_years() {
    for (photos, vintages) in [
        (&[("2023/t_1999", 0.0), ("2023/t_2000", 100.0), ("2023/t_2001", 200.0)][..], "2023 2023 2023"),
        (&[("2023/pit_1999", 0.0), ("2023/pit_2000", 0.0), ("2023/pit_2001", 5.0)], "1999 2000 2001"),
        (&[("pit_2016", 0.0), ("pit_2018", 100.0), ("pit_2020", 200.0)], "2016 2018 2020"),
        (&[("area_1987", 0.0), ("area_3412", 500.0)], "undated undated"),
        (&[("ortho_2020_01", 0.0), ("ortho_2020_02", 100.0)], "2020 2020"),
        (&[("ortho_2020_01", 0.0), ("ortho_2020_02", 0.0)], "2020-01 2020-02"),
        (&[("road_2020-06-01", 0.0), ("road_2020-06-02", 100.0)], "2020-06-01 2020-06-02"),
        (
            &[("1987/a", 0.0), ("3410/a", 100.0), ("3411/a", 200.0), ("3412/a", 300.0)],
            "undated undated undated undated",
        ),
        (&[("pit_20260930", 0.0), ("pit_20261001", 500.0)], "undated 2026-09-30"),
    ] {
        assert_eq!(vintages_of(photos), vintages, "{photos:?}");
    }
}

#[test]
fn siblings_settle_whether_the_day_or_the_month_is_first() {
    assert_eq!(vintages_of(&[("Pit 07-08-2025/a", 0.0), ("Dam 14-06-2025/a", 0.0)]), "2025-06-14 2025-08-07");
    assert_eq!(vintages_of(&[("pit_7_8_2025", 0.0), ("pit_6_14_2025", 0.0)]), "2025-06-14 2025-07-08");
}

#[test]
fn a_date_that_nothing_settles_is_rejected_until_a_person_gives_it() {
    let site = Site::new();
    site.photo("Pit 07-08-2025/a.png", 0.0, 1);
    site.photo("Pit 08-07-2025/a.png", 0.0, 2);
    assert_eq!(site.load(".").rejects.len(), 2);

    site.load_with("Pit 07-08-2025", dated("2025-08-07"));
    let again = site.force_load(".");
    assert_eq!(actions(&again), [Unchanged]);
    assert!(matches!(only_cause(&again), Rejection::AmbiguousDate { .. }));
    site.painted_photo("fixes/Pit 07-08-2025/a.png", 0.0, 1, 0..20, RED);
    assert_eq!(actions(&site.load("fixes")), [Replaced]);
    assert_eq!(site.layers(), ["photo@2025-08-07"]);
}

#[test]
fn two_pictures_of_one_place_and_period_are_rejected_in_any_order_unless_a_person_dates_them() {
    for [first, second] in [
        ["2021/a", "2021/b"],
        ["2021/b", "2021/a"],
        ["May 2021/x/a", "May 2021/y/b"],
        ["20210517_before", "20210517_after"],
    ] {
        let site = Site::new();
        site.photo(&format!("{first}.png"), 0.0, 1);
        site.photo(&format!("{second}.png"), 4.0, 2);
        assert!(matches!(only_cause(&site.dry_run(".")), Rejection::OverlapInOnePeriod { .. }));
        site.load(&format!("{first}.png"));
        assert!(matches!(only_cause(&site.load(".")), Rejection::OverlapInOnePeriod { .. }));

        let vintage = site.scenes()[0].layer.vintage.to_string();
        assert_eq!(actions(&site.load_with(&format!("{second}.png"), dated(&vintage))), [Added]);
        assert!(site.load(".").rejects.is_empty());
    }
}

#[test]
fn the_frames_insets_and_corrections_of_one_survey_all_load() {
    let site = Site::new();
    for (frame, east_m) in [0.0, 40.0, 80.0, 100.0].into_iter().enumerate() {
        site.photo(&format!("1958/frame{frame}.png"), east_m, frame as u64);
    }
    site.painted_photo("1958/frame0_redacted.png", 0.0, 0, 40..60, RED);
    for (name, east_m, pixel_m) in [("inset", 20.0, 0.6), ("detail", 50.0, 0.1), ("overview", 0.0, 2.0)] {
        site.photo(&format!("1958/{name}.png"), 0.0, 9);
        site.place_with_pixel(&format!("1958/{name}.png"), east_m, pixel_m);
    }
    assert_eq!(actions(&site.load("1958")), [Added; 8]);
}

#[test]
fn frames_of_one_day_load_from_any_folder() {
    let site = Site::new();
    site.photo("2021-06-14/north/a.png", 0.0, 1);
    site.photo("2021-06-14/south/b.png", 15.0, 2);
    assert_eq!(actions(&site.load(".")), [Added; 2]);
}

#[test]
fn a_file_on_the_ground_of_the_one_that_had_its_path_is_rejected_naming_that_scene() {
    for path in ["ortho.png", "2021/ortho.png"] {
        let site = Site::new();
        site.photo(path, 0.0, 1);
        let first = site.load(path).scenes[0].id.unwrap();
        site.photo(path, 4.0, 2);
        assert!(matches!(only_cause(&site.load(path)), Rejection::OverEarlierFile { id, .. } if *id == first));
    }
}

#[test]
fn a_correction_loads_beside_the_file_that_was_set_aside_for_it() {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.load("2021");
    site.rename("2021/a.png", "2021/0_before.png");
    site.painted_photo("2021/a.png", 0.0, 1, 40..60, RED);
    assert_eq!(actions(&site.load("2021")), [Added, Relinked]);
}

#[test]
fn an_undated_scene_that_would_lie_mostly_under_dated_ones_is_rejected() {
    let site = Site::new();
    site.photo("1997/west.png", 0.0, 1);
    site.photo("2003/east.png", 130.0, 2);
    // Neither covers half of the first by itself.
    site.photo("new/between.png", 65.0, 3);
    site.photo("new/beyond.png", 190.0, 4);
    for _ in ["with them", "after them"] {
        let summary = site.load(".");
        assert!(matches!(only_cause(&summary), Rejection::UndatedUnderDated { .. }));
        assert_eq!(summary.rejects[0].path, site.path("new/between.png"));
    }
    assert_eq!(actions(&site.load_with("new/between.png", dated("undated"))), [Added]);
}

#[test]
fn a_dated_scene_loads_over_an_undated_one_and_says_so() {
    let site = Site::new();
    site.photo("new/a.png", 0.0, 1);
    site.photo("new/b.png", 100.0, 2);
    site.load("new");
    site.photo("1997/a.png", 0.0, 3);

    let summary = site.load("1997");
    assert_eq!(actions(&summary), [Added]);
    assert!(matches!(summary.notes[0].kind, NoteKind::HidesUndated { scenes: 1, .. }));
    assert!(site.load(".").rejects.is_empty());
}

#[test]
fn an_undated_copy_of_a_dated_file_is_loaded_once() {
    let site = Site::new();
    site.photo("in/2021/a.png", 0.0, 1);
    site.copy("in/2021/a.png", "in/0-spare/a.png");
    assert!(site.load("in").rejects.is_empty());
    assert_eq!(site.layers(), ["photo@2021"]);
}

#[test]
fn a_correction_with_a_more_or_less_exact_date_replaces_its_scene() {
    for (first, correction, vintage) in [
        ("2021-06-14", "fixes 2021", "2021-06-14"),
        ("2021", "fixes 2021-09-01", "2021"),
        ("drop", "fixes 1Sep2021", "undated"),
    ] {
        let site = Site::new();
        site.photo(&format!("{first}/a.png"), 0.0, 1);
        site.load(first);
        site.painted_photo(&format!("{correction}/a.png"), 0.0, 1, 0..20, RED);
        assert_eq!(actions(&site.load(correction)), [Replaced], "{correction}");
        assert_eq!(site.layers(), [format!("photo@{vintage}")]);
    }
}

#[test]
fn another_flight_with_a_more_exact_date_has_its_own_vintage_and_one_with_a_vaguer_date_is_rejected() {
    let site = Site::new();
    for (seed, folder) in ["2021", "June 2021", "2021-06-14"].into_iter().enumerate() {
        site.photo(&format!("{folder}/a.png"), 0.0, seed as u64);
        assert_eq!(actions(&site.load(folder)), [Added], "{folder}");
    }
    site.photo("2022-05-01/a.png", 0.0, 7);
    site.load("2022-05-01");
    site.photo("2022/a.png", 0.0, 8);
    assert!(matches!(only_cause(&site.load("2022")), Rejection::AnotherPicture { .. }));
}

#[test]
fn a_corrected_tile_by_itself_is_not_dated_by_its_number() {
    let site = Site::new();
    for (number, east_m) in [(1999, 0.0), (2000, 100.0), (2001, 200.0)] {
        site.photo(&format!("2023/ortho_{number}.png"), east_m, number);
    }
    site.load("2023");
    site.painted_photo("fixes/ortho_1999.png", 0.0, 1999, 0..20, RED);
    assert_eq!(actions(&site.load("fixes")), [Replaced]);
    site.rename("2023/ortho_2000.png", "moved/ortho_2000.png");
    assert_eq!(actions(&site.load("moved")), [Relinked]);
    assert_eq!(site.layers(), ["photo@2023"; 3]);
}
