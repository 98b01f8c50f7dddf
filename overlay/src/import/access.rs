//! Who may see an overlay, and removing one. Nothing makes an overlay public but being told to.

use terra_warehouse::{Action, Change, Committed, OverlayAccess, OverlayName, Privacy, ProjectName, Report, Snapshot};

use super::Error;

/// Whatever is `None` stays as it is. `Some(None)` takes an overlay out of its project.
#[derive(Clone, Debug, Default)]
pub struct AccessUpdate {
    pub privacy: Option<Privacy>,
    pub project: Option<Option<ProjectName>>,
}

impl AccessUpdate {
    fn applied_to(&self, former: OverlayAccess) -> OverlayAccess {
        OverlayAccess {
            private: self.privacy.map_or(former.private, |privacy| privacy == Privacy::Private),
            project: self.project.clone().unwrap_or(former.project),
        }
    }

    /// A project's tokens open all its overlays. So an import lets in only an overlay that it makes itself, and that is
    /// private if anything else of the project is.
    pub(super) fn for_import(&self, name: &OverlayName, base: Option<&Snapshot>) -> Result<OverlayAccess, Error> {
        let Some(base) = base else { return Ok(self.applied_to(OverlayAccess::default())) };
        let mut former = base.overlay_access(name);
        if let Some(Some(project)) = &self.project {
            match base.overlay(name) {
                None => former.private |= base.is_project_private(project)?,
                Some(_) if former.project.as_ref() == Some(project) => {}
                Some(_) => return Err(Error::OutsideProject { name: name.clone(), project: project.clone() }),
            }
        }
        Ok(self.applied_to(former))
    }
}

/// It is a logged change, which undo does not take back.
pub fn change_access(
    change: Change,
    name: &OverlayName,
    update: &AccessUpdate,
) -> Result<(OverlayAccess, Committed), Error> {
    let access = update.applied_to(require(change.base(), name)?);
    change.set_overlay_access(name, access.clone());
    let privacy = if access.private { "private" } else { "public" };
    let project = access.project.as_ref().map_or("no project".to_owned(), |project| format!("the project {project}"));
    let note = format!("the overlay {name} is {privacy}, and in {project}");
    Ok((access, change.commit(report(Action::ChangeOverlay, note))?))
}

/// Its name keeps its privacy and its project, so undo shows it to nobody new.
pub fn remove(change: Change, name: &OverlayName) -> Result<Committed, Error> {
    require(change.base(), name)?;
    change.remove_overlay(name);
    Ok(change.commit(report(Action::RemoveOverlay, format!("removed the overlay {name}")))?)
}

fn require(snapshot: &Snapshot, name: &OverlayName) -> Result<OverlayAccess, Error> {
    let overlay = snapshot.overlay(name).ok_or_else(|| Error::UnknownOverlay { name: name.clone() })?;
    Ok(overlay.access)
}

/// The note must name no path.
pub(super) fn report(action: Action, note: String) -> Report {
    Report { notes: vec![note.clone()], public_notes: vec![note], ..Report::new(action) }
}
