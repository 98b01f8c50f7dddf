//! Going on from mirrors that lack the latest changes. Their pixels are given up, but not what they kept from view.

use terra_grid::ThemeName;

use crate::catalog::summary;
use crate::format::commit::Commit;
use crate::format::file::FileRole;
use crate::format::witness::Witness;
use crate::session::Session;
use crate::witness::staleness::Doubt;
use crate::{Action, Error, OverlayAccess, OverlayName, Report, Result};

/// What may hold things that the lost changes took from view. It is made private, so that a person looks at it before
/// anybody else does.
#[derive(Default)]
pub struct Hidden {
    pub themes: Vec<ThemeName>,
    pub overlays: Vec<OverlayName>,
}

/// Makes the session's head the latest commit, after a further one if the witness's tokens or privacy differ.
pub fn give_up_later_commits(session: &mut Session, doubt: &Doubt) -> Result<Hidden> {
    let Doubt::Behind(witness) = doubt else {
        session.witness_head()?;
        return Ok(Hidden::default());
    };
    let id = session.head.commit;
    let survivor = session.mirrors.commit(id)?;
    let themes = summary::themes(session.mirrors.catalog(&survivor), &survivor.private_themes)?;
    let withheld = doubt.staleness(id, &themes).withheld;

    let mut report = Report::new(Action::AcceptLoss);
    report.notes.push(format!("gave up the changes as far as number {}", witness.commit.number));
    report.notes.extend(
        withheld.iter().map(|theme| format!("made {theme} private, because those changes had taken pixels from it")),
    );
    let mut commit = survivor.child(id, report);
    let overlays = restrict_overlays(doubt, witness, &mut commit);
    commit.log.report.public_notes = commit.log.report.notes.clone();
    commit.private_themes.extend(witness.private_themes.iter().chain(&withheld).cloned());
    restore_settings(session, witness, &mut commit)?;

    if commit.has_settings_of(&survivor) {
        session.witness_head()?;
    } else {
        session.publish(&commit)?.ok_or(Error::Conflict)?;
    }
    Ok(Hidden { themes: withheld.into_iter().collect(), overlays })
}

/// Gives overlays their latest privacy. One that the lost changes replaced or removed may hold what they took from view,
/// so it is made private, and taken out of its project. Returns those.
fn restrict_overlays(doubt: &Doubt, witness: &Witness, commit: &mut Commit) -> Vec<OverlayName> {
    let names: Vec<_> = commit.overlay_access.names().chain(witness.overlay_access.names()).cloned().collect();
    for name in names {
        let access = doubt.overlay_access(&name, commit.overlay_access.of(&name));
        commit.overlay_access.set(name, access);
    }
    let mut hidden = Vec::new();
    for (name, file) in commit.overlay_files() {
        if doubt.withholds_overlay(&name, file) {
            let note = format!("made the overlay {name} private, because those changes had replaced or removed it");
            commit.log.report.notes.push(note);
            commit.overlay_access.set(name.clone(), OverlayAccess { private: true, project: None });
            hidden.push(name);
        }
    }
    hidden
}

/// A setting that the witness has no copy of is dropped: no token is better than a revoked one.
fn restore_settings(session: &Session, witness: &Witness, commit: &mut Commit) -> Result<()> {
    commit.settings.retain(|name, digest| witness.settings.get(name).is_some_and(|latest| latest.digest == *digest));
    for (name, setting) in &witness.settings {
        if let Some(text) = &setting.text {
            let file = session.put(FileRole::Attachment, text.clone().into())?;
            commit.settings.insert(name.clone(), file.digest);
        }
    }
    Ok(())
}
