//! Making a theme private or public. Nothing else makes one public.

use serde::Serialize;
use terra_grid::ThemeName;

use crate::{Action, CommitId, Error, MirrorProblem, Report, Result, Snapshot, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    Public,
    /// Only a token that names the theme shows it.
    Private,
}

#[derive(Debug, Serialize)]
pub struct PrivacySet {
    pub theme: ThemeName,
    pub private: bool,
    /// `None` if the theme was so already.
    pub commit: Option<CommitId>,
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

impl Warehouse {
    /// It is a logged change, which undo passes over. The theme may have lost all its scenes, but must have existed.
    pub fn set_privacy(&self, theme: &ThemeName, privacy: Privacy, on_wait: impl FnOnce()) -> Result<PrivacySet> {
        let change = self.begin(on_wait)?;
        let base = change.base().id();
        if !self.has_had_theme(change.base(), theme)? {
            return Err(Error::UnknownTheme { theme: theme.clone() });
        }
        let (action, note) = match privacy {
            Privacy::Public => {
                change.make_public(theme.clone());
                (Action::MakePublic, format!("{theme} is public"))
            }
            Privacy::Private => {
                change.make_private(theme.clone());
                (Action::MakePrivate, format!("{theme} is private"))
            }
        };
        let report = Report { notes: vec![note.clone()], public_notes: vec![note], ..Report::new(action) };
        let committed = change.commit(report)?;
        Ok(PrivacySet {
            theme: theme.clone(),
            private: privacy == Privacy::Private,
            commit: (committed.id != base).then_some(committed.id),
            mirror_problems: committed.mirror_problems,
        })
    }

    fn has_had_theme(&self, snapshot: &Snapshot, theme: &ThemeName) -> Result<bool> {
        if snapshot.theme(theme).is_some() {
            return Ok(true);
        }
        for step in self.mirrors().history(snapshot.id()) {
            let (_, commit) = step?;
            let mut scenes = commit.log.added.iter().chain(&commit.log.updated);
            if commit.private_themes.contains(theme) || scenes.any(|scene| scene.layer.theme == *theme) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
