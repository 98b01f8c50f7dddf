//! What a token may see and do.

use std::fmt;

use serde::{Deserialize, Serialize};
use terra_warehouse::{OverlayName, ProjectName, Snapshot, ThemeKey};
use utoipa::ToSchema;

use super::TokenError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sees the themes of its grant.
    #[default]
    Viewer,
    /// Sees the status details and the metrics too.
    Monitor,
    /// Changes and shares its projects in the console.
    Uploader,
    /// Sees and changes everything.
    Operator,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grant {
    /// Only this gives a right to write, and no token that was stored before the console has it.
    #[serde(default)]
    pub role: Role,
    /// By their keys, so that a token follows a theme through a rename.
    pub themes: Vec<ThemeKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<OverlayName>,
    /// All the themes and overlays that these have, now or later.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<ProjectName>,
    #[serde(rename = "operator")]
    pub every_theme: bool,
}

impl Grant {
    pub fn operator() -> Self {
        Self { role: Role::Operator, every_theme: true, ..Self::default() }
    }

    pub fn monitor() -> Self {
        Self { role: Role::Monitor, ..Self::default() }
    }

    pub fn uploader(projects: Vec<ProjectName>) -> Self {
        Self { role: Role::Uploader, projects, ..Self::default() }
    }

    /// Fails for a project with nothing private, since the token's maker would believe that it was guarded.
    pub fn viewer(projects: Vec<ProjectName>, snapshot: &Snapshot) -> Result<Self, TokenError> {
        let access = snapshot.theme_access()?;
        for project in &projects {
            if snapshot.is_project_private(project)? {
                continue;
            }
            let theme = access.themes_in(project).next().cloned();
            let has_overlay =
                snapshot.overlays().iter().any(|overlay| overlay.access.project.as_ref() == Some(project));
            if theme.is_none() && !has_overlay {
                return Err(TokenError::NoProject(project.clone()));
            }
            return Err(TokenError::PublicProject { project: project.clone(), theme });
        }
        Ok(Self { projects, ..Self::default() })
    }

    /// An operator's token that was stored without a role keeps what it had: every theme, the status and the metrics.
    pub(super) fn migrate(&mut self) {
        if self.every_theme && self.role == Role::Viewer {
            self.role = Role::Monitor;
        }
    }
}
