//! Sorts a load's files into the themes of one project, as if each had been given its own theme.
//!
//! A project's tokens open all its themes. So a load lets in only a theme that it makes itself, and a project that has
//! a private theme makes its later ones private too.

use std::collections::BTreeSet;

use terra_grid::ThemeName;
use terra_warehouse::{ProjectName, Snapshot, ThemeAccess, ThemeUpdate};

use super::LoadOptions;
use super::outcome::Outcome;
use crate::context::Context;
use crate::find::Delivery;
use crate::inspect::product::{ORTHO, Product};
use crate::inspect::{self, Header};
use crate::plan::{Edit, Plan, ThemeChange};
use crate::report::{Error, Rejection};
use crate::scene::{Basis, LoadedScene, Settings, Subject};

/// A load that is limited to some projects names only the themes that those have. It could otherwise try names, to
/// learn which of them are taken.
pub fn require_own_names(delivery: &Delivery, options: &LoadOptions, base: &Snapshot) -> Result<(), Error> {
    if !base.is_limited() {
        return Ok(());
    }
    if !options.project.as_ref().is_some_and(|project| base.is_own_project(project)) {
        return Err(Error::NoOwnProject);
    }
    let in_rows = delivery.files.iter().filter_map(|file| file.supplied.as_ref()?.settings.theme.as_ref());
    match options.settings.theme.iter().chain(in_rows).find(|theme| !base.is_own(theme)) {
        Some(other) => Err(Error::BeyondProjects(other.clone())),
        None => Ok(()),
    }
}

pub struct Project<'a> {
    name: &'a ProjectName,
    /// `None` before there is a warehouse.
    stored: Option<(&'a Snapshot, &'a ThemeAccess)>,
    /// Whether it has a private theme or overlay.
    is_private: bool,
}

/// The theme that a new file goes into.
pub struct Sorted {
    pub theme: ThemeName,
    reason: &'static str,
}

impl Sorted {
    pub fn explain(&self, outcome: &mut Outcome) {
        if let Outcome::Cut(candidate) = outcome {
            let findings = &mut candidate.inspection.description.findings;
            findings.explain(Subject::Theme, Basis::Guessed, self.theme.as_str(), self.reason);
        }
    }
}

impl<'a> Project<'a> {
    pub fn read(name: &'a ProjectName, base: Option<&'a Snapshot>) -> Result<Self, Error> {
        let stored = base.map(|base| base.theme_access().map(|access| (base, access))).transpose()?;
        let is_private = base.map_or(Ok(false), |base| base.is_project_private(name))?;
        Ok(Self { name, stored, is_private })
    }

    /// The theme of the first of these scenes that is in the project. A file's picture comes before any index of it.
    pub fn theme_among<'s>(&self, scenes: impl IntoIterator<Item = &'s LoadedScene>) -> Option<ThemeName> {
        let own = scenes.into_iter().map(|scene| &scene.description).filter(|scene| self.has(&scene.layer.theme));
        own.min_by_key(|scene| scene.settings.index.is_some()).map(|scene| scene.layer.theme.clone())
    }

    pub fn sort(&self, header: &Header, settings: &Settings, context: &Context) -> Result<Sorted, Rejection> {
        let Product { name, reason } = Product::of(header, &inspect::inspect(header, settings, context)?);
        Ok(Sorted { theme: self.theme_for(&name)?, reason })
    }

    /// A product's theme may have been renamed since the last flight.
    fn theme_for(&self, product: &str) -> Result<ThemeName, terra_grid::Error> {
        let first_name = self.name.theme_for(product)?;
        let renamed = self.stored.and_then(|(_, access)| access.keys.first_named(&first_name));
        Ok(renamed.filter(|theme| self.has(theme)).unwrap_or(first_name))
    }

    fn has(&self, theme: &ThemeName) -> bool {
        self.stored.is_some_and(|(_, access)| access.project_of(theme) == Some(self.name))
    }

    /// Whether this theme will be private, even if the load does not say so.
    pub fn hides(&self, theme: &ThemeName) -> bool {
        let Some((base, _)) = self.stored else { return false };
        let is_new = base.theme(theme).is_none();
        base.is_private(theme) || is_new && self.is_private
    }

    /// Puts the themes of the plan's scenes into the project, and gives them. With no scenes, the project still gets one
    /// theme, so that a private load whose files were all rejected is private when they have been mended.
    pub fn take_in(&self, plan: &mut Plan, given: &Settings) -> Result<BTreeSet<ThemeName>, Error> {
        let is_relink_elsewhere = |edit: &&Edit| edit.old().is_some_and(|old| self.theme_among([old]).is_none());
        let edited = plan.edits.iter().filter(|edit| !is_relink_elsewhere(edit)).filter_map(Edit::revision);
        let edited = edited.map(|revision| &revision.description);
        let unchanged = plan.unchanged.iter().map(|scene| &scene.description);
        let mut themes: BTreeSet<ThemeName> = edited.chain(unchanged).map(|scene| scene.layer.theme.clone()).collect();
        themes.extend(given.theme.clone());
        if themes.is_empty() {
            themes.insert(self.theme_for(ORTHO)?);
        }

        for theme in themes.iter().filter(|theme| !self.has(theme)) {
            self.require_unused(theme)?;
            let update = ThemeUpdate { project: Some(Some(self.name.clone())), ..ThemeUpdate::default() };
            plan.theme_changes.push(ThemeChange { theme: theme.clone(), new_name: theme.clone(), update });
        }
        Ok(themes)
    }

    fn require_unused(&self, theme: &ThemeName) -> Result<(), Error> {
        let Some((base, access)) = self.stored else { return Ok(()) };
        if base.is_anothers(theme)? {
            return Err(Error::BeyondProjects(theme.clone()));
        }
        if let Some(found) = access.project_of(theme) {
            return Err(Error::OtherProject { theme: theme.clone(), found: found.clone(), wanted: self.name.clone() });
        }
        match base.theme(theme) {
            Some(_) => Err(Error::OutsideProject { theme: theme.clone(), project: self.name.clone() }),
            None => Ok(()),
        }
    }
}
