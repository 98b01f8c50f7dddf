//! Tells a new scene from one that is stored already, has moved, or is a new version of a stored one.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use terra_warehouse::{Scene, SceneId};

use super::{Addition, Plan, Setting};
use crate::Error;
use crate::recipe::Record;
use crate::survey::Surveyed;

pub fn sort_out(mut scenes: Vec<Surveyed>, setting: &Setting, plan: &mut Plan) -> Result<(), Error> {
    scenes.par_iter_mut().for_each(|Surveyed { scene, record, .. }| {
        let content = if scene.hash.is_empty() { scene.path.display().to_string() } else { scene.hash.clone() };
        scene.id = SceneId::of(serde_json::json!([content, scene.layer, record.recipe]).to_string().as_bytes());
        scene.recipe = record.to_json();
    });
    let mut first_with_id: HashMap<SceneId, String> = HashMap::new();
    let mut claimed = HashSet::new();
    for mut surveyed in scenes {
        let Surveyed { scene, record, notes, .. } = &mut surveyed;
        let is_hashed = !scene.hash.is_empty();
        let path = scene.path.display().to_string();
        if let Some(first) = first_with_id.get(&scene.id) {
            plan.notes.push(format!("{path}: the same as {first}, so it is loaded once"));
            continue;
        }
        first_with_id.insert(scene.id, path.clone());

        let same_content =
            setting.base.filter(|_| is_hashed).map(|base| base.scenes_with_hash(&scene.hash)).transpose()?;
        let (mut is_stored, mut was_partial, mut same_file) = (false, false, Vec::new());
        for stored in same_content.unwrap_or_default() {
            let old = Record::of(&stored)?;
            if old.is_partial && stored.id == scene.id {
                was_partial = true;
                claimed.insert(stored.id);
                continue;
            }
            let is_here = stored.path == scene.path;
            let has_moved = !is_here && !old.is_available(&stored);
            // A move can change the folder that gave the vintage. It is still the same scene.
            let is_same = stored.id == scene.id
                || has_moved
                    && setting.options.vintage.is_none()
                    && stored.layer.theme == scene.layer.theme
                    && old.recipe == record.recipe;
            is_stored |= is_same;
            if is_same && !is_here && !has_moved {
                plan.notes.push(format!("{path}: the same as {}, which is loaded already", stored.path.display()));
                plan.unchanged.push(stored);
            } else if !is_same
                && stored.layer == scene.layer
                && (is_here || has_moved && old.recipe.position.matches(&record.recipe.position))
            {
                same_file.push(stored);
            } else if (is_same || has_moved) && claimed.insert(stored.id) {
                let survey_stamp = if is_same { record.survey_stamp } else { old.survey_stamp };
                let updated = Scene {
                    path: scene.path.clone(),
                    modified_ns: scene.modified_ns,
                    attribution: scene.attribution.clone().filter(|_| is_same).or(stored.attribution.clone()),
                    recipe: old.restamped(record.file_stamp, survey_stamp).to_json(),
                    ..stored.clone()
                };
                // A file that was only touched is no change, and must not become one that `undo` takes back.
                match has_moved || updated.attribution != stored.attribution {
                    true => plan.updated.push((updated, has_moved)),
                    false => plan.unchanged.push(stored),
                }
            }
        }
        if is_stored {
            continue;
        }

        // The same file read another way, or a changed file on the same ground. Drone tools give every flight the
        // same name, so a changed file on other ground is a new scene.
        let mut elsewhere = Vec::new();
        for stored in setting.at_path(&scene.path)?.into_iter().filter(|stored| stored.layer == scene.layer) {
            let old = Record::of(&stored)?;
            if old.recipe.position.matches(&record.recipe.position) || old.file_stamp == record.file_stamp {
                same_file.push(stored);
            } else {
                elsewhere.push(stored.id.to_string());
            }
        }
        let replaces = same_file.into_iter().find(|stored| claimed.insert(stored.id));
        if let (None, [.., earlier]) = (&replaces, &elsewhere[..]) {
            let note = "an earlier file of this name has another footprint, so it stays";
            notes.push(format!("{note}; if it was wrong, run `terra withdraw {earlier}`"));
        }
        scene.attribution = scene.attribution.take().or(replaces.as_ref().and_then(|old| old.attribution.clone()));
        let was_partial =
            was_partial || replaces.as_ref().map(Record::of).transpose()?.is_some_and(|old| old.is_partial);
        plan.added.push(Addition { surveyed, replaces, was_partial });
    }
    Ok(())
}
