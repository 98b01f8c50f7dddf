//! What a load is to do about one file.

use std::path::PathBuf;
use std::sync::Arc;

use super::addition::Candidate;
use crate::inspect::{Header, Inspection, RescaleChoice};
use crate::scene::{Basis, Description, LoadedScene, Revision, SettingsKnown, SourceVersion, Subject};

/// What a file means for one scene. A file that is loaded into several themes has an outcome for each.
pub enum Outcome {
    Unchanged(LoadedScene),
    Copy {
        path: PathBuf,
        of: LoadedScene,
    },
    /// The scene has a new path or new settings, and the same pixels.
    Update {
        old: LoadedScene,
        new: Revision,
    },
    Cut(Box<Candidate>),
}

/// A file that was only touched is no change, and must not become one that undo takes back. Nor is it a change to have
/// recovered a scene's settings.
pub fn changes_settings(stored: &LoadedScene, inspection: &Inspection) -> bool {
    let before = &stored.description.settings;
    let after = &inspection.description.settings;
    match stored.description.settings_known {
        SettingsKnown::All => before != after,
        SettingsKnown::ThoseInRecipe => before.attribution != after.attribution,
    }
}

/// The scene as just inspected, but with the name and date that gave it its place in the stack.
pub fn update(stored: &LoadedScene, inspection: Inspection) -> Outcome {
    let mut description = inspection.description;
    description.name = stored.description.name.clone();
    description.captured = stored.description.captured;
    if let RescaleChoice::NeedsStretch { .. } = inspection.recipe.rescale
        && let Some(stretch) = stored.recipe.rescale.stretch()
    {
        description.findings.set(Subject::Stretch, Basis::Guessed, format!("{stretch}, as when it was loaded"));
    }
    Outcome::Update { old: stored.clone(), new: Revision { description: Arc::new(description), ..stored.revision() } }
}

/// The scene with a new source, which has not been inspected with the scene's settings.
pub fn relink(stored: LoadedScene, header: &Header) -> Outcome {
    let before = &stored.description.version;
    let version = SourceVersion {
        sidecar_stamp: None,
        mask_hash: before.mask_hash.clone(),
        datum_grids: before.datum_grids,
        ..header.version
    };
    let description = Description { source: header.file.source.clone(), version, ..(*stored.description).clone() };
    Outcome::Update { new: Revision { description: Arc::new(description), ..stored.revision() }, old: stored }
}
