//! Undo and redo each write one small commit that points at the contents of an earlier one.

use std::time::Instant;

use serde::Serialize;

use crate::catalog::scenes;
use crate::format::commit::Commit;
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::session::Session;
use crate::storage::Access;
use crate::{Action, CommitId, Error, LogEntry, MirrorProblem, Report, Result, Scene, ThemeKeys, Warehouse};

/// What an undo or a redo did.
#[derive(Debug, Serialize)]
pub struct Reverted {
    pub commit: CommitId,
    /// The change that was taken back, or put back.
    pub change: LogEntry,
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

/// The changes that undo would take back and that redo would put back, if they were run now.
pub struct Reversible {
    pub undo: Option<LogEntry>,
    pub redo: Option<LogEntry>,
}

/// An undo or a redo that is yet to be made.
struct Reversal {
    /// The commit whose contents it restores.
    target_id: CommitId,
    /// What it takes back: for a redo, that is the undo.
    reversed: LogEntry,
    /// The change that people know it by.
    change: LogEntry,
}

impl Warehouse {
    /// It waits for no writer.
    pub fn reversible(&self) -> Result<Reversible> {
        let head = self.follow_head()?.head;
        let change_of = |reversal: Result<Reversal>| match reversal {
            Ok(reversal) => Ok(Some(reversal.change)),
            Err(Error::NothingToUndo | Error::NothingToRedo) => Ok(None),
            Err(Error::PastUndo { .. } | Error::PastRedo { .. }) => Ok(None),
            Err(error) => Err(error),
        };
        let undo = change_of(next_undo(self.mirrors(), &head))?;
        let redo = change_of(next_redo(self.mirrors(), &head))?;
        Ok(Reversible { undo, redo })
    }

    /// Takes back the last change that has not been taken back already. Settings and privacy stay as they are.
    pub fn undo(&self, on_wait: impl FnOnce()) -> Result<Reverted> {
        self.undo_only(None, on_wait)
    }

    /// As [`Self::undo`], but it fails if a number is given and that change is not the next.
    pub fn undo_only(&self, expected: Option<u64>, on_wait: impl FnOnce()) -> Result<Reverted> {
        let session = self.session(Access::Shared, on_wait)?;
        let started = Instant::now();
        let latest = self.mirrors().commit(session.head.commit)?;
        let Reversal { target_id, change, reversed } = next_undo(self.mirrors(), &session.head)?;
        require_expected(&change, expected)?;
        let target = self.mirrors().commit(target_id)?;

        let mut commit = reverting_commit(&session, &latest, &target, &reversed, Action::Undo)?;
        commit.undo_to = target.undo_to;
        commit.redo_to = Some(session.head.commit);
        commit.log.undoes = Some(change.number);
        self.publish_reversal(session, commit, change, started)
    }

    /// Puts back what the last undo took, unless the contents have changed since. It can itself be undone.
    pub fn redo(&self, on_wait: impl FnOnce()) -> Result<Reverted> {
        self.redo_only(None, on_wait)
    }

    /// As [`Self::redo`], but it fails if a number is given and that change is not the next.
    pub fn redo_only(&self, expected: Option<u64>, on_wait: impl FnOnce()) -> Result<Reverted> {
        let session = self.session(Access::Shared, on_wait)?;
        let started = Instant::now();
        let latest = self.mirrors().commit(session.head.commit)?;
        let Reversal { target_id, change, reversed } = next_redo(self.mirrors(), &session.head)?;
        require_expected(&change, expected)?;
        let target = self.mirrors().commit(target_id)?;

        let mut commit = reverting_commit(&session, &latest, &target, &reversed, Action::Redo)?;
        commit.undo_to = Some(session.head.commit);
        commit.redo_to = target.redo_to;
        commit.log.redoes = Some(change.number);
        self.publish_reversal(session, commit, change, started)
    }

    fn publish_reversal(
        &self,
        mut session: Session,
        mut commit: Commit,
        change: LogEntry,
        started: Instant,
    ) -> Result<Reverted> {
        self.sign(&mut commit.log);
        commit.log.report.seconds = started.elapsed().as_secs_f64();
        let commit = session.publish(&commit)?.ok_or(Error::Conflict)?;
        // The change is made whether or not it can be read back now.
        let _ = self.follow_session(&session);
        Ok(Reverted { commit, change, mirror_problems: session.problems() })
    }
}

fn require_expected(next: &LogEntry, expected: Option<u64>) -> Result<()> {
    match expected {
        Some(expected) if expected != next.number => Err(Error::OtherChangeIsNext { expected, next: next.number }),
        _ => Ok(()),
    }
}

fn next_undo(mirrors: &Mirrors, head: &Head) -> Result<Reversal> {
    let target_id = mirrors.commit(head.commit)?.undo_to.ok_or(Error::NothingToUndo)?;
    // The change to take back is the one that followed the commit to go back to.
    let number = target_id.number + 1;
    if number < head.undo_floor {
        return Err(Error::PastUndo { number });
    }
    let change = log_entry(mirrors, head.commit, number)?;
    Ok(Reversal { target_id, reversed: change.clone(), change })
}

fn next_redo(mirrors: &Mirrors, head: &Head) -> Result<Reversal> {
    let target_id = mirrors.commit(head.commit)?.redo_to.ok_or(Error::NothingToRedo)?;
    let undo = log_entry(mirrors, head.commit, target_id.number + 1)?;
    let number = undo.undoes.ok_or(Error::NothingToRedo)?;
    if undo.number < head.undo_floor {
        return Err(Error::PastRedo { number });
    }
    let change = log_entry(mirrors, target_id, number)?;
    Ok(Reversal { target_id, reversed: undo, change })
}

/// A child of `latest` with the contents of `target`, which differ from its own by the change `reversed`.
fn reverting_commit(
    session: &Session,
    latest: &Commit,
    target: &Commit,
    reversed: &LogEntry,
    action: Action,
) -> Result<Commit> {
    require_nothing_published(&session.mirrors, latest, target)?;
    require_no_overlay_published(latest, target)?;
    let mut commit = latest.child(session.head.commit, Report::new(action));
    commit.contents = target.contents.clone();
    keep_renamed_themes_private(&session.mirrors, latest, &mut commit)?;
    commit.log.added = reversed.removed.clone();
    commit.log.removed = reversed.added.clone();
    commit.log.projects = reversed.projects.clone();
    // Each is logged with the layer that it is in now, since that is the one which loses pixels.
    let catalog = session.mirrors.catalog(latest);
    for logged in &reversed.updated {
        let scene: Option<Scene> = catalog.get(&scenes::record_key(logged.id))?;
        commit.log.updated.push(scene.as_ref().map_or_else(|| logged.clone(), Into::into));
    }
    Ok(commit)
}

/// A theme that is private now stays so under the name that it has in `commit`.
fn keep_renamed_themes_private(mirrors: &Mirrors, latest: &Commit, commit: &mut Commit) -> Result<()> {
    let now = ThemeKeys::read(mirrors.catalog(latest))?;
    let then = ThemeKeys::read(mirrors.catalog(commit))?;
    commit.private_themes.extend(latest.private_themes.iter().filter_map(|theme| then.theme_with(&now.key_of(theme))));
    Ok(())
}

/// Fails if going to `target` would show, in a theme that has been made public since, a scene that was private there.
fn require_nothing_published(mirrors: &Mirrors, latest: &Commit, target: &Commit) -> Result<()> {
    let then = mirrors.catalog(target);
    let now = mirrors.catalog(latest);
    for theme in target.private_themes.difference(&latest.private_themes) {
        then.each(&scenes::theme_prefix(theme), |key, _| {
            let record_key = scenes::record_key(scenes::id_in(key)?);
            if then.get::<Scene>(&record_key)? != now.get(&record_key)? {
                return Err(Error::WouldPublish { theme: theme.clone() });
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Fails if going to `target` would bring back a private overlay under a name that more people see now.
fn require_no_overlay_published(latest: &Commit, target: &Commit) -> Result<()> {
    let now = latest.overlay_files();
    for (overlay, file) in target.overlay_files() {
        let then = target.overlay_access.of(&overlay);
        if now.get(&overlay) != Some(&file) && latest.overlay_access.of(&overlay).is_wider_than(&then) {
            return Err(Error::WouldPublishOverlay { overlay, project: then.project });
        }
    }
    Ok(())
}

/// The entry of change `number`, found by walking back from `latest`.
fn log_entry(mirrors: &Mirrors, latest: CommitId, number: u64) -> Result<LogEntry> {
    for step in mirrors.history(latest) {
        let (id, commit) = step?;
        if id.number <= number {
            return Ok(commit.log);
        }
    }
    Err(Error::NothingToUndo)
}
