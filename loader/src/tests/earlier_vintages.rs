//! The first release kept only the year of most dates, and read fewer. Its scenes keep those vintages.

use terra_raster::Rgba;
use terra_warehouse::{Action, Opaque, Report, Scene};

use super::records::as_first_version;
use super::site::{Site, actions, dated};
use crate::SceneAction::{Added, Relinked, Replaced, Unchanged};
use crate::scene::LoadedScene;

const RED: Rgba = Rgba::of(220, 20, 20);

/// A file, and the vintage and capture date that the first release gave it.
const STORED: [(&str, &str, Option<&str>); 6] = [
    ("m_4709963_se_14_1_20090818.png", "2009", Some("2009-08-18")),
    ("site_20090818.png", "undated", None),
    ("Quarry 14Jun2021/ortho.png", "undated", None),
    ("Quarry May 2021/ortho.png", "2021", Some("2021")),
    ("Quarry 07-08-2021/ortho.png", "2021", Some("2021")),
    ("2010/site_20090818.png", "2010", Some("2010")),
];

fn site_with(name: &str, vintage: &str, captured: Option<&str>) -> Site {
    let site = Site::new();
    site.photo(&format!("in/{name}"), 0.0, 1);
    site.load_with("in", dated(vintage));

    let change = site.warehouse.begin(|| {}).unwrap();
    let scene = site.scenes().remove(0);
    let record = Opaque::of(&as_first_version(&LoadedScene::read(change.base(), scene.clone()).unwrap()));
    change.put_scene(Scene { record, captured: captured.map(|date| date.parse().unwrap()), ..scene });
    change.commit(Report::new(Action::Load)).unwrap();
    site
}

#[test]
fn the_same_copied_moved_and_corrected_files_find_their_scene() {
    for (name, vintage, captured) in STORED {
        let site = site_with(name, vintage, captured);
        let at = |folder: &str| format!("{folder}/{name}");
        assert_eq!(actions(&site.load("in")), [Unchanged], "{name}");
        site.copy(&at("in"), &at("spare"));
        assert_eq!(actions(&site.load("spare")), [Unchanged], "{name}");
        site.rename(&at("in"), &at("moved"));
        assert_eq!(actions(&site.load("moved")), [Relinked], "{name}");
        site.painted_photo(&at("moved"), 0.0, 1, 0..10, RED);
        assert_eq!(actions(&site.load("moved")), [Replaced], "{name}");
        assert_eq!(site.layers(), [format!("photo@{vintage}")]);
    }
}

#[test]
fn a_redacted_redelivery_replaces_the_old_pixels() {
    for (name, vintage, captured) in STORED {
        for folder in ["in", "again"] {
            let site = site_with(name, vintage, captured);
            site.painted_photo(&format!("{folder}/{name}"), 0.0, 1, 0..30, RED);
            assert_eq!(actions(&site.load(folder)), [Replaced], "{folder}/{name}");
            assert_eq!(site.layers(), [format!("photo@{vintage}")]);
            site.assert_shows(15, RED);
            assert!(site.load(".").commit.is_none(), "{folder}/{name}");
        }
    }
}

#[test]
fn another_flight_of_that_year_gets_its_own_vintage() {
    let site = site_with("Quarry May 2021/ortho.png", "2021", Some("2021"));
    site.photo("in/Quarry June 2021/ortho.png", 0.0, 2);
    assert_eq!(actions(&site.load("in")), [Added, Unchanged]);
    assert_eq!(site.layers(), ["photo@2021", "photo@2021-06"]);
}
