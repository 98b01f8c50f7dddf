//! Inspects a file with a stored scene's settings, under those that a person gives now.
//!
//! This is how a scene's theme, cutline and the rest follow it through moves and new versions.

use super::recover;
use super::relatives::{Relation, Relative};
use crate::context::Context;
use crate::inspect::{self, Header, Inspection, dates};
use crate::report::Rejection;
use crate::scene::{Basis, Description, Settings, SettingsKnown, Subject};

pub fn inspect_as(
    relative: &Relative,
    given: &Settings,
    header: &Header,
    context: &Context,
) -> Result<Inspection, Rejection> {
    let stored = &*relative.scene.description;
    let mut remembered = match stored.settings_known {
        SettingsKnown::All => stored.settings.clone(),
        SettingsKnown::ThoseInRecipe => recover::with_vintage(&relative.scene),
    };
    if relative.relation == Relation::Overwritten && gives_another_date(header, stored) {
        remembered.vintage = None;
    }
    let settings = given.over(&remembered);
    let mut inspection = match stored.settings_known {
        SettingsKnown::All => inspect::inspect(header, &settings, context)?,
        SettingsKnown::ThoseInRecipe => recover::inspect(header, settings, relative, context)?,
    };

    let description = &mut inspection.description;
    description.fields = stored.fields.clone();
    // A move can change the folder or the name that gave the vintage. It is still the same scene.
    let is_same_file = matches!(relative.relation, Relation::Same | Relation::Moved);
    if is_same_file && given.vintage.is_none() && description.layer.vintage != stored.layer.vintage {
        description.layer.vintage = stored.layer.vintage;
        description.captured = stored.captured;
        let text = format!("{}, as when it was loaded", stored.layer.vintage);
        description.findings.set(Subject::Vintage, Basis::Guessed, text);
    }
    Ok(inspection)
}

/// Whether a file's name or tags give a date, and the stored scene's did not give that one.
fn gives_another_date(header: &Header, stored: &Description) -> bool {
    let Some(own) = dates::own_date(header.file.source.path(), &header.metadata.tags) else { return false };
    dates::own_date(stored.path(), &stored.tags).is_none_or(|before| before.date != own.date)
}
