//! Inspects a file with a stored scene's settings, under those that a person gives now.
//!
//! This is how a scene's theme, cutline and the rest follow it through moves and new versions.

use super::addition::Dating;
use super::recover;
use super::relatives::{Relation, Relative};
use crate::context::Context;
use crate::inspect::{self, Bond, Header, Inspection, Precedent, dates};
use crate::report::{Rejection, SettingName};
use crate::scene::{Basis, Declared, Description, Findings, Settings, SettingsKnown, Subject};

pub fn inspect_as(
    relative: &Relative,
    given: &Settings,
    header: &Header,
    context: &Context,
) -> Result<Inspection, Rejection> {
    inspect_with_bond(relative, Bond::SameFile, given, header, context)
}

/// `bond` holds if the file has the scene's own content.
pub fn inspect_with_bond(
    relative: &Relative,
    bond: Bond,
    given: &Settings,
    header: &Header,
    context: &Context,
) -> Result<Inspection, Rejection> {
    let stored = &*relative.scene.description;
    if let Some(setting) = contradicted_setting(relative, given, header) {
        return Err(Rejection::SettingContradicted(setting));
    }
    let mut inspection = match stored.settings_known {
        SettingsKnown::All => {
            let settings = given.over(&still_applicable(stored.settings.clone(), relative, header));
            let bond = if relative.relation.has_same_content() { bond } else { Bond::LaterVersion };
            let precedent = Precedent { scene: &relative.scene, bond };
            inspect::inspect_after(Some(precedent), header, &settings, context)?
        }
        SettingsKnown::ThoseInRecipe { .. } => {
            let settings = given.over(&still_applicable(recover::with_vintage(&relative.scene), relative, header));
            recover::inspect(header, settings, relative, context)?
        }
    };

    let has_only_its_clip =
        given.cutline.is_none() && stored.settings.cutline.as_ref().is_some_and(|one| one.is_only_a_clip());
    if has_only_its_clip && !relative.scene.recipe.georeference.has_ground_of(&inspection.recipe.georeference) {
        return Err(Rejection::BeyondRememberedCutline);
    }
    inspection.description.fields = stored.fields.clone();
    inspection.description.superseded = stored.superseded.clone();
    if given.vintage.is_none() && relative.relation != Relation::Displaced {
        keep_vintage(relative, header, &mut inspection.description);
    }
    Ok(inspection)
}

/// A new version that gives another date for itself is not bound by the date that its scene was given.
fn still_applicable(mut remembered: Settings, relative: &Relative, header: &Header) -> Settings {
    let is_redated = !relative.relation.has_same_content() && gives_another_date(header, &relative.scene.description);
    if is_redated || relative.relation == Relation::Displaced {
        remembered.vintage = None;
    }
    remembered
}

/// A move can change the folder or the name that gave the vintage. A new version at the same path keeps it unless it
/// gives another date itself, and a file elsewhere only if it has no date at all.
fn keep_vintage(relative: &Relative, header: &Header, found: &mut Description) {
    let stored = &relative.scene.description;
    let is_bound = match relative.relation {
        Relation::Same | Relation::Moved => true,
        Relation::Overwritten => !gives_another_date(header, stored),
        Relation::Copied | Relation::Namesake | Relation::Displaced => false,
    };
    if found.layer.vintage != stored.layer.vintage && (is_bound || !found.layer.vintage.is_dated()) {
        found.layer.vintage = stored.layer.vintage;
        found.captured = stored.captured;
        let text = format!("{}, as when it was loaded", stored.layer.vintage);
        found.findings.set(Subject::Vintage, Basis::Guessed, text);
    }
}

/// Whether a file's name or tags give a date, and the stored scene's did not give that one.
fn gives_another_date(header: &Header, stored: &Description) -> bool {
    let Some(own) = dates::own_date(header.file.source.path(), &header.metadata.tags) else { return false };
    dates::own_date(stored.path(), &stored.tags).is_none_or(|before| before.date != own.date)
}

/// For a file with other content, which would replace the stored scene in its vintage.
pub fn dating(header: &Header, given: &Settings, stored: &Description) -> Dating {
    let is_another_date = gives_another_date(header, stored);
    if is_another_date && dates::own_date(stored.path(), &stored.tags).is_some() {
        return Dating::Contradicted;
    }
    let own = dates::decide(header.file.source.path(), &header.metadata.tags, None, &mut Findings::default());
    // Two folders of one year may well hold two flights.
    let is_vague = header.file.source.path() != stored.path() && is_dated_only_to_folder_year(stored);
    let is_confirmed = own.vintage.is_dated() && own.vintage == stored.layer.vintage && !is_another_date && !is_vague;
    if is_confirmed || given.vintage.is_some() { Dating::Known } else { Dating::Assumed }
}

pub fn is_dated_only_to_folder_year(scene: &Description) -> bool {
    let vintage = scene.layer.vintage;
    vintage == vintage.whole_year() && dates::own_date(scene.path(), &scene.tags).is_none()
}

/// A setting was given in view of what the file then said. If the file now says something new, and that is not what the
/// setting says either, it has probably been corrected.
fn contradicted_setting(relative: &Relative, given: &Settings, header: &Header) -> Option<SettingName> {
    fn is_new<T: PartialEq>(now: Option<T>, before: Option<T>, setting: Option<T>) -> bool {
        now.is_some() && now != before && now != setting
    }

    let stored = &*relative.scene.description;
    let before = match &stored.version.declared {
        Some(declared) => declared.clone(),
        None if !relative.relation.has_same_content() => Declared::default(),
        None => return None,
    };
    let now = header.declared();
    let remembered = &stored.settings;

    if given.crs.is_none() && remembered.crs.is_some() && is_new(now.crs, before.crs, Some(stored.crs.clone())) {
        return Some(SettingName::Crs);
    }
    if let (None, Some(unit)) = (given.height_unit, remembered.height_unit)
        && is_new(now.height_unit_m, before.height_unit_m, Some(unit.metres()))
    {
        return Some(SettingName::HeightUnit);
    }
    if let (None, Some(nodata)) = (given.nodata, remembered.nodata)
        && is_new(now.nodata, before.nodata, nodata.value())
    {
        return Some(SettingName::Nodata);
    }
    None
}
