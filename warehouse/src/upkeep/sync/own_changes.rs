//! Whether a sync would discard anything that was done on its destination.

use crate::format::commit::Commit;
use crate::mirrors::Mirrors;
use crate::session::Session;
use crate::{Action, CommitId, OwnChange, Result};

/// Where the destination's log leaves the source's.
pub struct Fork {
    /// The last commit that both have.
    pub base: CommitId,
    /// The destination's commits after that, oldest first.
    pub own: Vec<CommitId>,
    /// The source's commits after it.
    new: Vec<CommitId>,
}

impl Fork {
    pub fn find(destination: &Session, source: &Mirrors, source_commit: CommitId) -> Result<Self> {
        let mut in_source = source_commit;
        let mut in_destination = destination.head.commit;
        let mut own = Vec::new();
        let mut new = Vec::new();
        while in_destination != in_source {
            if in_destination.number > in_source.number {
                own.push(in_destination);
                in_destination = destination.mirrors.parent_of(in_destination)?;
            } else {
                new.push(in_source);
                in_source = source.parent_of(in_source)?;
            }
        }
        own.reverse();
        Ok(Self { base: in_destination, own, new })
    }

    /// What the destination would lose by taking the commit `synced`. A change that it has taken back does not count,
    /// and neither does one to tokens or privacy that the source has made too.
    pub fn own_change(&self, destination: &Session, source: &Mirrors, synced: &Commit) -> Result<Option<OwnChange>> {
        let base = destination.mirrors.commit(self.base)?;
        let latest = destination.mirrors.commit(destination.head.commit)?;
        if latest.contents != base.contents {
            return Ok(Some(OwnChange::Contents));
        }
        for theme in latest.private_themes.symmetric_difference(&base.private_themes) {
            let is_private = latest.private_themes.contains(theme);
            if is_private != synced.private_themes.contains(theme) {
                return Ok(Some(OwnChange::Privacy { theme: theme.clone(), is_private }));
            }
        }
        for overlay in latest.overlay_access.names().chain(base.overlay_access.names()) {
            let access = latest.overlay_access.of(overlay);
            if access != base.overlay_access.of(overlay) && access != synced.overlay_access.of(overlay) {
                return Ok(Some(OwnChange::OverlayAccess { overlay: overlay.clone() }));
            }
        }
        let keeps_tokens = latest.settings == base.settings
            || self.source_has_had_settings_of(&latest, source)?
            || (base.settings.is_empty() && self.has_revoked_all_own_tokens(&destination.mirrors)?);
        Ok(if keeps_tokens { None } else { Some(OwnChange::Tokens) })
    }

    fn source_has_had_settings_of(&self, commit: &Commit, source: &Mirrors) -> Result<bool> {
        for &id in &self.new {
            if source.commit(id)?.settings == commit.settings {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An emptied list of tokens is another file than no list, so the log must tell that they come to the same.
    fn has_revoked_all_own_tokens(&self, destination: &Mirrors) -> Result<bool> {
        let mut created = 0;
        let mut revoked = 0;
        for &id in &self.own {
            match destination.commit(id)?.log.report.action {
                Action::CreateToken => created += 1,
                Action::RevokeToken => revoked += 1,
                _ => {}
            }
        }
        Ok(created > 0 && created == revoked)
    }
}
