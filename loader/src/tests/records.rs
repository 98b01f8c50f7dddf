//! A scene's stored record: what it keeps, and which versions of it are read.

use serde_json::{Value, json};
use terra_grid::{Crs, Kind};
use terra_warehouse::{Action, Opaque, Report, Scene};

use super::site::{Site, actions, in_theme};
use crate::SceneAction::{Replaced, Unchanged, Updated};
use crate::scene::{BandMapping, LoadedScene, Recipe, SettingsKnown};
use crate::{CrsDefinition, Error, Rejection, SettingName, Settings};

fn stored_scene() -> Scene {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.load_with("2021", in_theme("client").over(&site.western_half()));
    site.scenes().remove(0)
}

fn with_record(scene: &Scene, record: &Value) -> Result<LoadedScene, Error> {
    LoadedScene::from_catalog(Scene { record: Opaque::of(record), ..scene.clone() }, Kind::Photo)
}

/// With a hash that no settings give, as if a sidecar had been touched since.
pub fn as_first_version(scene: &LoadedScene) -> Value {
    let Recipe { georeference, band_mapping, rescale, collar, clip, .. } = &*scene.recipe;
    let BandMapping { bands, alpha, nodata, mask, .. } = band_mapping;
    json!({
        "version": 1,
        "position": {
            "width": georeference.width, "height": georeference.height, "affine": georeference.geotransform,
            "to_wgs84": georeference.to_wgs84, "period": null, "is_geographic": false,
        },
        "look": {"bands": bands, "alpha": alpha, "nodata": nodata, "mask": mask, "tone": rescale},
        "collar": collar, "clip": clip,
        "file_stamp": scene.description.version.file_stamp, "survey_stamp": 2, "is_partial": false,
    })
}

/// Loads `a.png`, and then rewrites its record as the first release would have written it.
fn load_as_first_version(site: &Site, settings: Settings) {
    site.load_with("a.png", settings);
    let scene = site.scenes().remove(0);
    let record = as_first_version(&LoadedScene::from_catalog(scene.clone(), Kind::Photo).unwrap());
    let change = site.warehouse.begin(|| {}).unwrap();
    change.put_scene(Scene { record: Opaque::of(&record), ..scene });
    change.commit(Report::new(Action::Load)).unwrap();
}

#[test]
fn a_record_is_written_again_as_it_was_read() {
    let scene = stored_scene();
    let loaded = LoadedScene::from_catalog(scene.clone(), Kind::Photo).unwrap();
    assert!(loaded.description.findings.iter().count() > 5);
    assert_eq!(loaded.to_catalog(), scene);
}

#[test]
fn the_first_version_gives_the_same_recipe_and_the_settings_that_it_shows() {
    let scene = stored_scene();
    let current = LoadedScene::from_catalog(scene.clone(), Kind::Photo).unwrap();
    let recipe = &current.recipe;

    let old = with_record(&scene, &as_first_version(&current)).unwrap();
    assert!(old.draws_like(&current.revision()));
    assert_eq!(old.description.settings_known, SettingsKnown::ThoseInRecipe { hash: 2 });
    assert_eq!(old.description.settings.theme, Some(scene.layer.theme));
    assert_eq!(old.description.settings.cutline.as_ref().map(|cutline| cutline.clip()), recipe.clip.as_ref());
}

#[test]
fn a_record_from_a_newer_terra_is_refused() {
    let refusal = with_record(&stored_scene(), &json!({"version": 1000, "recipe": "who knows"})).unwrap_err();
    assert!(matches!(refusal, Error::NewerRecord { version: 1000, .. }));
}

#[test]
fn a_setting_that_no_record_gives_is_recovered_from_the_same_file_and_asked_for_with_another() {
    let site = Site::new();
    let green = Settings { bands: "2".parse().ok(), ..Settings::default() };
    site.photo("a.png", 0.0, 1);
    load_as_first_version(&site, green.clone());
    assert!(site.load("a.png").commit.is_none());

    site.retouched_photo("a.png", 0.0, 1);
    assert!(matches!(site.load("a.png").rejects[0].cause, Rejection::SettingUnknown(SettingName::Bands)));
    assert_eq!(actions(&site.load_with("a.png", green)), [Replaced]);
}

#[test]
fn a_system_that_a_sidecar_may_have_corrected_is_asked_for_once() {
    let site = Site::new();
    let nad27 = Settings { crs: Some(CrsDefinition::from(&Crs::epsg(26712).unwrap())), ..Settings::default() };
    site.photo("a.png", 0.0, 1);
    load_as_first_version(&site, nad27.clone());

    assert!(matches!(site.load("a.png").rejects[0].cause, Rejection::SettingUnknown(SettingName::Crs)));
    assert_eq!(actions(&site.load_with("a.png", nad27)), [Updated]);
    assert_eq!(actions(&site.load("a.png")), [Unchanged]);
}

#[test]
fn a_mask_whose_content_was_not_recorded_is_cut_again() {
    let site = Site::new();
    site.photo("a.png", 0.0, 1);
    site.mask("a.png", 10);
    load_as_first_version(&site, Settings::default());
    site.copy("a.png", "copy.png");
    site.mask("copy.png", 10);
    assert_eq!(actions(&site.load("copy.png")), [Unchanged]);

    site.mask("a.png", 60);
    assert_eq!(actions(&site.load("a.png")), [Replaced]);
    site.assert_is_fresh_load_of("a.png", Settings::default());
}

#[test]
fn a_clip_serves_as_a_cutline_only_on_the_same_ground() {
    let site = Site::new();
    site.photo("a.png", 0.0, 1);
    load_as_first_version(&site, site.western_half());
    site.place("a.png", -40.0);
    assert!(matches!(site.load("a.png").rejects[0].cause, Rejection::BeyondRememberedCutline));

    site.retouched_photo("a.png", 0.0, 1);
    assert_eq!(actions(&site.load("a.png")), [Replaced]);
    site.assert_is_fresh_load_of("a.png", site.western_half());
}
