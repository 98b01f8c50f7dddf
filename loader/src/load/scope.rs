//! Which stored scenes a load's settings are meant for.
//!
//! One file may be several scenes, in different themes or vintages. A load that names a theme or a vintage is not about
//! the scenes of any other. Nor is one that names an index about the picture that the index is made from, or the other way
//! round.

use crate::scene::{Description, LoadedScene, Settings};

pub fn includes(given: &Settings, scene: &LoadedScene) -> bool {
    let vintage = scene.description.layer.vintage;
    includes_theme_of(given, scene) && given.vintage.is_none_or(|named| named == vintage)
}

pub fn includes_theme_of(given: &Settings, scene: &LoadedScene) -> bool {
    match &given.theme {
        Some(named) => *named == scene.description.layer.theme,
        None => !given.replace_reading_of(&scene.description.settings),
    }
}

/// The settings that a load gives to one of a file's scenes. If one of those is in its kind's default theme, a load that
/// names no theme gives settings only to that one.
pub fn settings_for(given: &Settings, scene: &LoadedScene, scenes_of_file: &[&LoadedScene]) -> Settings {
    let is_for_another = !is_in_default_theme(&scene.description)
        && scenes_of_file.iter().any(|other| is_in_default_theme(&other.description));
    if is_for_another { Settings::default() } else { given.clone() }
}

pub fn shares_theme(scene: &LoadedScene, others: &[&LoadedScene]) -> bool {
    others.iter().any(|other| other.description.layer.theme == scene.description.layer.theme)
}

pub fn is_in_default_theme(scene: &Description) -> bool {
    scene.layer.theme == scene.default_theme()
}
