//! Knows a file to be unchanged without opening it, which makes loading a large folder again cheap.

use super::scope;
use crate::context::Context;
use crate::find::SceneFile;
use crate::scene::{LoadedScene, Settings, SidecarStamps};

/// The file's scenes, if opening it could find nothing new about any. `at_path` are the scenes stored from its path.
pub fn unchanged_scenes<'a>(
    file: &SceneFile,
    sidecars: SidecarStamps,
    at_path: &'a [LoadedScene],
    given: &Settings,
    context: &Context,
) -> Option<Vec<&'a LoadedScene>> {
    let file_stamp = file.source.version().ok()?.stamp;
    let mut scenes = Vec::new();
    for scene in at_path {
        if scene.description.version.file_stamp == file_stamp && scope::includes(given, scene) {
            scenes.push(scene);
        }
    }
    if scenes.is_empty() {
        return None;
    }

    for scene in &scenes {
        let has_new_settings = scope::settings_for(given, scene, &scenes).would_change(&scene.description.settings);
        if has_new_settings || scene.is_partly_cut || has_new_sidecars(sidecars, scene) || has_new_grids(scene, context)
        {
            return None;
        }
    }
    Some(scenes)
}

/// If none were recorded, they may be new.
fn has_new_sidecars(sidecars: SidecarStamps, scene: &LoadedScene) -> bool {
    scene.description.version.sidecar_stamp != Some(sidecars.combined())
}

/// Other datum grids may give a better datum shift. A load that has none leaves the scene's as it is.
fn has_new_grids(scene: &LoadedScene, context: &Context) -> bool {
    let offered = context.resources.grids_fingerprint;
    offered.is_some() && offered != scene.description.version.datum_grids
}
