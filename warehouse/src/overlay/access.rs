//! Who may see each overlay.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::name::OverlayName;
use crate::{ProjectName, Result, Snapshot};

/// The default is public, and in no project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OverlayAccess {
    /// Only a token for the overlay or its project shows it.
    pub private: bool,
    pub project: Option<ProjectName>,
}

impl OverlayAccess {
    /// Whether this shows an overlay to somebody from whom `former` kept it.
    pub(crate) fn is_wider_than(&self, former: &Self) -> bool {
        let has_new_project = self.project.is_some() && self.project != former.project;
        former.private && (!self.private || has_new_project)
    }
}

/// The overlays that are private or in a project. A name stays here when its overlay is removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OverlayAccessList(BTreeMap<OverlayName, OverlayAccess>);

impl OverlayAccessList {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &OverlayName> {
        self.0.keys()
    }

    pub fn of(&self, name: &OverlayName) -> OverlayAccess {
        self.0.get(name).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, name: OverlayName, access: OverlayAccess) {
        if access == OverlayAccess::default() {
            self.0.remove(&name);
        } else {
            self.0.insert(name, access);
        }
    }
}

impl Snapshot {
    /// Whether a project has a private theme or overlay, or had one that is now empty or removed.
    pub fn is_project_private(&self, project: &ProjectName) -> Result<bool> {
        let mut overlays = self.commit.overlay_access.names().map(|name| self.overlay_access(name));
        let has_private_overlay = overlays.any(|access| access.private && access.project.as_ref() == Some(project));
        Ok(has_private_overlay || self.theme_access()?.themes_in(project).any(|theme| self.is_private(theme)))
    }
}
