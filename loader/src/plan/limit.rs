//! Keeps the plan of a loader that is limited to some projects within them.

use std::collections::BTreeSet;

use terra_grid::ThemeName;
use terra_warehouse::{Privacy, Snapshot};

use super::edit::{Edit, Plan, ThemeChange};
use crate::report::Error;

/// Fails if the plan changes any other theme, or who may see any scene.
pub fn guard(plan: &Plan, base: &Snapshot) -> Result<(), Error> {
    if !base.is_limited() {
        return Ok(());
    }
    let mut joining = BTreeSet::new();
    for change in &plan.theme_changes {
        if !only_joins_own_project(change, base)? {
            return Err(Error::BeyondProjects(change.theme.clone()));
        }
        joining.insert(&change.theme);
    }

    let mut themes = plan.edits.iter().flat_map(themes_of).flatten().chain(&plan.make_private);
    if let Some(other) = themes.find(|theme| !base.is_own(theme) && !joining.contains(theme)) {
        return Err(Error::BeyondProjects(other.clone()));
    }

    let is_public = |theme: &&ThemeName| base.theme(theme).is_some_and(|summary| !summary.theme.private);
    if let Some(public) = plan.make_private.iter().find(is_public) {
        return Err(Error::PrivacyWithinProjects(public.clone()));
    }
    let will_be_private = |theme: &ThemeName| base.is_private(theme) || plan.make_private.contains(theme);
    for edit in &plan.edits {
        if let [Some(from), Some(to)] = themes_of(edit)
            && base.is_private(from)
            && !will_be_private(to)
        {
            return Err(Error::PrivacyWithinProjects(to.clone()));
        }
    }
    Ok(())
}

/// The theme that its scene is in before, and after.
fn themes_of(edit: &Edit) -> [Option<&ThemeName>; 2] {
    [edit.old().map(|old| &old.description.layer.theme), edit.revision().map(|new| &new.description.layer.theme)]
}

fn only_joins_own_project(change: &ThemeChange, base: &Snapshot) -> Result<bool, Error> {
    let ThemeChange { theme, new_name, update } = change;
    let project = update.project.as_ref().and_then(Option::as_ref);
    Ok(new_name == theme
        && update.privacy != Some(Privacy::Public)
        && project.is_some_and(|project| base.is_own_project(project))
        && !base.is_anothers(theme)?)
}
