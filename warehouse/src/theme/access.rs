//! Which project each theme is in, and whose originals may be downloaded.
//!
//! Both decide who gets what, so they are settings: undo leaves them alone, and the witness enforces them on stale mirrors.

use std::collections::{BTreeMap, BTreeSet};

use terra_grid::ThemeName;

use super::details::{ThemeKey, ThemeKeys};
use super::project::ProjectName;
use crate::{Change, LogEntry, Result, Snapshot};

/// A line for each theme that is in a project: its key, then the project.
const PROJECTS: &str = "projects";
/// A line with the key of each theme whose originals may be downloaded.
const OFFERED_ORIGINALS: &str = "offered-originals";

pub(crate) type ThemeProjects = BTreeMap<ThemeName, ProjectName>;

/// Whether those who see a theme may download its scenes' kept files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downloads {
    Allowed,
    Denied,
}

/// It covers themes that have no scenes too.
pub struct ThemeAccess {
    pub keys: ThemeKeys,
    projects: ThemeProjects,
    offered_originals: BTreeSet<ThemeName>,
}

impl ThemeAccess {
    pub(crate) fn read(snapshot: &Snapshot) -> Result<Self> {
        let keys = ThemeKeys::read(snapshot.catalog())?;
        let theme_with = |key: &str| keys.theme_with(&ThemeKey(key.to_owned()));

        let mut projects = BTreeMap::new();
        for line in snapshot.setting_lines(PROJECTS)? {
            let (key, project) = line.split_once(' ').unwrap_or_default();
            if let Some(theme) = theme_with(key) {
                projects.insert(theme, project.parse()?);
            }
        }
        let offered = snapshot.setting_lines(OFFERED_ORIGINALS)?;
        let offered_originals = offered.iter().filter_map(|key| theme_with(key)).collect();
        Ok(Self { keys, projects, offered_originals })
    }

    pub fn project_of(&self, theme: &ThemeName) -> Option<&ProjectName> {
        self.projects.get(theme)
    }

    /// Every project that has a theme.
    pub fn projects(&self) -> BTreeSet<&ProjectName> {
        self.projects.values().collect()
    }

    /// In order of name.
    pub fn themes_in<'a>(&'a self, project: &'a ProjectName) -> impl Iterator<Item = &'a ThemeName> {
        self.projects.iter().filter(move |(_, own)| *own == project).map(|(theme, _)| theme)
    }

    pub fn offers_originals(&self, theme: &ThemeName) -> bool {
        self.offered_originals.contains(theme)
    }
}

impl Change {
    /// Takes a theme out of any project that it is in, and puts it in this one.
    pub fn set_project(&self, theme: &ThemeName, project: Option<&ProjectName>) -> Result<()> {
        let access = self.base().theme_access()?;
        let former = access.project_of(theme);
        if former == project {
            return Ok(());
        }
        let ThemeKey(key) = access.keys.key_of(theme);
        if let Some(former) = former {
            self.remove_from_setting(PROJECTS, format!("{key} {former}"));
        }
        if let Some(project) = project {
            self.add_to_setting(PROJECTS, format!("{key} {project}"));
            self.join_project(theme.clone(), project.clone());
        }
        Ok(())
    }

    /// The project of each theme that `entry` has scenes of, given those that this change has `joined` to one.
    pub(crate) fn projects_of(&self, entry: &LogEntry, joined: &ThemeProjects) -> Result<ThemeProjects> {
        let themes: BTreeSet<&ThemeName> = entry.scenes().map(|scene| &scene.layer.theme).collect();
        let mut projects = ThemeProjects::new();
        for theme in themes {
            let former = self.base().theme_access()?.project_of(theme);
            if let Some(project) = joined.get(theme).or(former) {
                projects.insert(theme.clone(), project.clone());
            }
        }
        Ok(projects)
    }

    pub(super) fn set_downloads(&self, theme: &ThemeName, downloads: Downloads) -> Result<()> {
        let ThemeKey(key) = self.base().theme_access()?.keys.key_of(theme);
        match downloads {
            Downloads::Allowed => self.add_to_setting(OFFERED_ORIGINALS, key),
            Downloads::Denied => self.remove_from_setting(OFFERED_ORIGINALS, key),
        }
        Ok(())
    }
}
