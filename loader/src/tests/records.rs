//! A scene's stored record: what it keeps, and which versions of it are read.

use serde_json::{Value, json};
use terra_grid::Kind;
use terra_warehouse::{Opaque, Scene};

use super::site::{Site, in_theme};
use crate::Error;
use crate::scene::{LoadedScene, SettingsKnown};

fn stored_scene() -> Scene {
    let site = Site::new();
    site.photo("2021/a.png", 0.0, 1);
    site.load_with("2021", in_theme("client").over(&site.western_half()));
    site.scenes().remove(0)
}

fn with_record(scene: &Scene, record: &Value) -> Result<LoadedScene, Error> {
    LoadedScene::from_catalog(Scene { record: Opaque::of(record), ..scene.clone() }, Kind::Photo)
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
    let georeference = &recipe.georeference;
    let record = json!({
        "version": 1,
        "position": {
            "width": 100, "height": 100, "affine": georeference.geotransform, "to_wgs84": georeference.to_wgs84,
            "period": null, "is_geographic": false,
        },
        "look": {"bands": [0, 1, 2], "alpha": null, "nodata": null, "mask": null, "tone": "Plain"},
        "collar": [], "clip": recipe.clip, "file_stamp": 1, "survey_stamp": 2, "is_partial": false,
    });

    let old = with_record(&scene, &record).unwrap();
    assert!(old.draws_like(&current.revision()));
    assert_eq!(old.description.settings_known, SettingsKnown::ThoseInRecipe);
    assert_eq!(old.description.settings.theme, Some(scene.layer.theme));
    assert_eq!(old.description.settings.cutline.as_ref().map(|cutline| cutline.clip()), recipe.clip.as_ref());
}

#[test]
fn a_record_from_a_newer_terra_is_refused() {
    let refusal = with_record(&stored_scene(), &json!({"version": 1000, "recipe": "who knows"})).unwrap_err();
    assert!(matches!(refusal, Error::NewerRecord { version: 1000, .. }));
}
