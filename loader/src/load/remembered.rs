//! Inspects a file with a stored scene's settings, under those that a person gives now.
//!
//! This is how a scene's theme, cutline and the rest follow it through moves and new versions.

use terra_grid::Vintage;

use super::flights::{DateMatch, gives_another_date};
use super::relatives::{Relation, Relative};
use super::{recover, scans};
use crate::context::Context;
use crate::inspect::{self, Bond, Header, Inspection, Precedent};
use crate::report::{Rejection, SettingName};
use crate::scene::{Declared, LoadedScene, Settings, SettingsKnown};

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
    let today = context.today();
    if let Some(setting) = contradicted_setting(relative, given, header) {
        return Err(Rejection::SettingContradicted(setting));
    }
    let mut inspection = match stored.settings_known {
        SettingsKnown::All => {
            let settings = given.over(&still_applicable(stored.settings.clone(), given, relative, header, today));
            let bond = if relative.relation.has_same_content() { bond } else { Bond::LaterVersion };
            let precedent = Precedent { scene: &relative.scene, bond };
            inspect::inspect_after(Some(precedent), header, &settings, context)?
        }
        SettingsKnown::ThoseInRecipe { .. } => {
            let remembered = recover::with_vintage(&relative.scene, today);
            let settings = given.over(&still_applicable(remembered, given, relative, header, today));
            recover::inspect(header, settings, relative, context)?
        }
    };

    if given.cutline.is_none() {
        require_cutline_reach(&relative.scene, &inspection)?;
    }
    inspection.description.fields = stored.fields.clone();
    inspection.description.superseded = stored.superseded.clone();
    if given.vintage.is_none() && keeps_vintage(inspection.description.layer.vintage, relative, header, today) {
        inspection.keep_vintage_of(stored);
    }
    Ok(inspection)
}

/// All the settings of a scene whose record lacks some, from its own file. `given` settles those that are in doubt.
pub fn recover_settings(
    scene: &LoadedScene,
    given: &Settings,
    header: &Header,
    context: &Context,
) -> Result<Settings, Rejection> {
    let relative = Relative { scene: scene.clone(), relation: Relation::Same };
    let unaided = inspect_as(&relative, &Settings::default(), header, context);
    Ok(unaided.or_else(|_| inspect_as(&relative, given, header, context))?.description.settings)
}

/// A scene that remembers nothing of its cutline but its own clip cannot take that to other ground.
pub fn require_cutline_reach(stored: &LoadedScene, inspection: &Inspection) -> Result<(), Rejection> {
    let has_only_its_clip = stored.description.settings.cutline.as_ref().is_some_and(|one| one.is_only_a_clip());
    let before = &stored.recipe.georeference;
    let after = &inspection.recipe.georeference;
    let has_same_points = stored.description.fitted_points == inspection.description.fitted_points;
    let is_in_place = before.has_ground_of(after) && has_same_points && before.shift.is_sideways_like(after.shift);
    if has_only_its_clip && !is_in_place { Err(Rejection::BeyondRememberedCutline) } else { Ok(()) }
}

/// Another flight is not bound by the date, the shift or the place in the stack that its scene was given.
fn still_applicable(
    mut remembered: Settings,
    given: &Settings,
    relative: &Relative,
    header: &Header,
    today: Vintage,
) -> Settings {
    let is_redated =
        !relative.relation.has_same_content() && gives_another_date(header, &relative.scene.description, today);
    if is_redated || relative.relation == Relation::Displaced {
        remembered.vintage = None;
        remembered.shift = None;
        remembered.rank = None;
        remembered.points = None;
    }
    scans::drop_stale_position(&mut remembered, relative, header);
    remembered.drop_position_replaced_by(given);
    // A file's picture and its indices share a date, a position and a cutline, but not a theme.
    if given.replace_reading_of(&remembered) {
        remembered.theme = None;
    }
    remembered.drop_reading_replaced_by(given);
    remembered
}

/// Whether a file that was found to have this date stays in its relative's vintage all the same. A move can change the
/// folder or the name that gave the vintage, and a later release may read either more exactly.
fn keeps_vintage(date: Vintage, relative: &Relative, header: &Header, today: Vintage) -> bool {
    let stored = &relative.scene.description;
    let vintage = stored.layer.vintage;
    match relative.relation {
        Relation::Same | Relation::Moved => true,
        Relation::Overwritten => !gives_another_date(header, stored, today) || vintage.includes(date),
        Relation::Copied => match DateMatch::of(date, stored, today) {
            DateMatch::Same | DateMatch::Vaguer => true,
            DateMatch::Finer => vintage.is_dated(),
            DateMatch::Other => false,
        },
        Relation::Namesake => DateMatch::of(date, stored, today) != DateMatch::Other,
        Relation::Displaced => false,
    }
}

/// The setting, if any, that a scene's sidecars have come to contradict, and that is not among those `given` now.
pub fn contradicted_by_own_file(scene: &LoadedScene, given: &Settings, header: &Header) -> Option<SettingName> {
    contradicted_setting(&Relative { scene: scene.clone(), relation: Relation::Same }, given, header)
}

/// A setting was given in view of what the file then said. If the file now says something new, and that is not what the
/// setting says either, it has probably been corrected.
fn contradicted_setting(relative: &Relative, given: &Settings, header: &Header) -> Option<SettingName> {
    fn is_new<T: PartialEq>(now: Option<T>, before: Option<T>, setting: Option<T>) -> bool {
        now.is_some() && now != before && now != setting
    }

    let stored = &*relative.scene.description;
    let georeference = &relative.scene.recipe.georeference;
    let has_new_position = relative.relation.has_same_content() && header.file_position != georeference.file_position();
    if given.shift.is_none() && given.points.is_none() && georeference.shift.moves_sideways() && has_new_position {
        return Some(SettingName::Shift);
    }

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
