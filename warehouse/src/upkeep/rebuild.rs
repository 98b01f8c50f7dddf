//! Refilling a mirror, in its place or in a new one. In an existing warehouse, only this writes to a blank directory.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use terra_grid::ThemeName;

use super::accept_loss::give_up_later_commits;
use super::scrub_pass::{BATCH_FILES, verify};
use super::sweep::sweep;
use crate::format::file::FileId;
use crate::format::head::Head;
use crate::mirrors::MIRROR_COUNT;
use crate::mirrors::calls::{FILE_TIMEOUT, LONG_TIMEOUT};
use crate::mirrors::damage_log::CopyState;
use crate::mirrors::inventory::Inventory;
use crate::mirrors::lineage::Lineage;
use crate::mirrors::mirror::Mirror;
use crate::mirrors::quorum::{HeadBasis, QuorumRead, Standing};
use crate::mirrors::scrub_record::ScrubRecord;
use crate::session::Session;
use crate::session::catch_up::Copied;
use crate::session::locks::Locked;
use crate::storage::{Access, StoredHead, if_found};
use crate::{CommitId, Error, FolderUse, MirrorProblem, RebuildRefusal, Result, Warehouse};

#[derive(Clone, Debug, Default)]
pub struct Rebuild {
    /// Its number, from 1.
    pub mirror: usize,
    /// A new place for it.
    pub at: Option<PathBuf>,
    /// Go on from a single survivor, or from restored mirrors, though they may lack acknowledged changes.
    pub accept_loss: bool,
}

#[derive(Debug, Serialize)]
pub struct Rebuilt {
    pub path: String,
    /// The place that it was moved from, which is no longer used.
    pub former_path: Option<String>,
    pub commit: CommitId,
    pub files: u64,
    pub bytes: u64,
    pub seconds: f64,
    /// The themes from which the changes that were given up had taken pixels. They are now private.
    pub hidden: Vec<ThemeName>,
    /// What is wrong with the other mirrors.
    #[serde(rename = "degraded")]
    pub mirror_problems: Vec<MirrorProblem>,
}

impl Warehouse {
    pub fn rebuild(&self, request: &Rebuild, on_wait: impl FnOnce()) -> Result<Rebuilt> {
        let number = request.mirror;
        let Some(local) = self.local() else {
            return Err(Error::NoMirrors { location: self.mirrors().numbered(1).path.clone() });
        };
        if !(1..=MIRROR_COUNT).contains(&number) {
            return Err(Error::invalid(number, "a mirror: 1, 2 or 3"));
        }
        let locked = self.lock(Access::Exclusive, on_wait)?;
        let started = Instant::now();

        let mut manifest = local.manifest.lock().clone();
        if let Some(at) = &request.at {
            local.folder.place_mirror(&mut manifest, number, at)?;
            local.folder.require_separate_mirrors(&manifest)?;
        }
        let former = self.mirrors().numbered(number);
        let named = local.folder.mirrors(&manifest).swap_remove(number - 1);
        let is_moving = named.path != former.path;
        let target = if is_moving { named } else { former.clone() };

        let stored_head = target.call(FILE_TIMEOUT, |store| if_found(store.read_head()));
        let stored_head = stored_head.map_err(|cause| failed(&target, cause))?;
        local.folder.require_blank_or_mirror(&manifest, number, FolderUse::RebuiltMirror)?;
        if let Some(stored_head) = stored_head.flatten() {
            self.require_safe_to_overwrite(&target, &stored_head, &locked.heads)?;
        }
        // One that has lost its head is known to have diverged by its commit files.
        if !is_moving && matches!(locked.heads.reading_of(&target).standing, Standing::Diverged { .. }) {
            return Err(refused(&target, RebuildRefusal::UnknownCommits));
        }
        if !request.accept_loss {
            self.require_no_loss(&locked.heads)?;
        }

        let doubt = locked.heads.doubt.clone();
        let mut session = self.session_with_or_without_quorum(locked)?;
        let copied = refill(&mut session, &target)?;
        // Only now is the new place made known, so an interrupted move leaves the old one in use.
        local.folder.store_manifest(&manifest)?;
        let hidden = match &doubt {
            Some(doubt) => give_up_later_commits(&mut session, doubt)?,
            None => Vec::new(),
        };
        Ok(Rebuilt {
            path: target.path.clone(),
            former_path: if is_moving { Some(former.path.clone()) } else { None },
            commit: session.head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            hidden,
            mirror_problems: session.problems(),
        })
    }

    /// Fails if the mirror that is already at the target holds anything that the warehouse does not.
    fn require_safe_to_overwrite(&self, target: &Mirror, stored: &StoredHead, heads: &QuorumRead) -> Result<()> {
        let Some(own) = Head::decode(&target.path, &stored.bytes)? else { return Ok(()) };
        if own.warehouse != heads.head.warehouse {
            return Err(refused(target, RebuildRefusal::Foreign));
        }
        let lineage = Lineage { mirrors: self.mirrors(), witness: heads.witness.as_deref() };
        if !lineage.includes(heads.head.commit, own.commit)? {
            return Err(refused(target, RebuildRefusal::UnknownCommits));
        }
        Ok(())
    }

    fn require_no_loss(&self, heads: &QuorumRead) -> Result<()> {
        if heads.basis != HeadBasis::Minority {
            return heads.refusal_if_behind().map_or(Ok(()), Err);
        }
        let id = heads.head.commit;
        let last_commit = match self.mirrors().commit(id) {
            Ok(commit) if id.number > 0 => {
                format!("number {} ({} at {:.0})", id.number, commit.log.report.action, commit.log.time)
            }
            _ => format!("number {}", id.number),
        };
        Err(Error::LossNotAccepted { survivor: heads.survivor(), last_commit })
    }

    fn session_with_or_without_quorum(&self, locked: Locked) -> Result<Session> {
        let mirrors = self.mirrors().clone();
        let has_quorum = locked.heads.basis == HeadBasis::CommitFiles || locked.voters() >= mirrors.quorum();
        if has_quorum && locked.heads.doubt.is_none() {
            Session::open(mirrors, locked)
        } else {
            Session::open_without_quorum(mirrors, locked)
        }
    }
}

/// Gives the target every file that it lacks or holds damaged, and then the head.
fn refill(session: &mut Session, target: &Arc<Mirror>) -> Result<Copied> {
    let prepared = target.call(LONG_TIMEOUT, |store| {
        store.prepare()?;
        let stored_head = store.read_head()?;
        let lock = store.try_lock(Access::Exclusive)?;
        Ok((stored_head, lock))
    });
    let (stored_head, lock) = prepared.map_err(|cause| failed(target, cause))?;
    let holders = session.mirrors.current();
    session.admit(target.clone(), stored_head, lock);

    free_own_garbage(session, target, &holders)?;
    let distrusted = bad_copies(session, target)?;
    let copied = session.catch_up(&holders, slice::from_ref(target), &distrusted)?;
    require_healthy(session, target)?;
    session.swap(session.head.clone())?;
    require_healthy(session, target)?;
    let listed = session.mirrors.damage.read_stored().lost_files();
    let unrepaired = copied.damaged.iter().filter(|file| !listed.contains(file)).count();
    ScrubRecord::update(target, move |record| record.unrepaired = unrepaired);
    // Every copy that it now holds was checked or made just now.
    session.mirrors.damage.update(|record| {
        for file in record.bad_files_on(target.number).difference(&record.lost_files()) {
            record.note(*file, target.number, CopyState::Good);
        }
        for &file in &copied.damaged {
            record.note(file, target.number, CopyState::Lost);
        }
    });
    Ok(copied)
}

/// Deletes what gc freed on the `holders` while the target was behind, which may be what keeps it from catching up.
fn free_own_garbage(session: &Session, target: &Arc<Mirror>, holders: &[Arc<Mirror>]) -> Result<()> {
    let listings = session.list_files(holders)?;
    // It may have the only good copy of a file, so nothing goes unless all that is needed is known.
    let Ok(Inventory { files: mut needed, .. }) = Inventory::of(&session.mirrors, &session.head).complete() else {
        return Ok(());
    };
    if !listings.is_empty() {
        needed.extend(listings.into_iter().flat_map(|(_, files)| files));
        sweep(session, slice::from_ref(target), &Arc::new(needed))?;
    }
    Ok(())
}

/// The files that the target already holds but that fail their check.
fn bad_copies(session: &Session, target: &Arc<Mirror>) -> Result<BTreeSet<FileId>> {
    let target = slice::from_ref(target);
    let held: Vec<_> = session.list_files(target)?.into_iter().flat_map(|(_, files)| files).collect();
    let batches: Vec<_> = held.chunks(BATCH_FILES).collect();
    let bad = Mutex::new(BTreeSet::new());
    session.mirrors.in_parallel(&batches, |batch| {
        let batch = batch.to_vec();
        for (_, verified) in
            session.call(target, LONG_TIMEOUT, move |store| Ok(verify(store, &batch, Duration::ZERO)))?
        {
            bad.lock().extend(verified.bad);
        }
        Ok(())
    })?;
    Ok(bad.into_inner())
}

fn require_healthy(session: &Session, target: &Mirror) -> Result<()> {
    match session.failure_of(target.number) {
        Some(failure) => Err(failed(target, failure)),
        None => Ok(()),
    }
}

fn refused(target: &Mirror, cause: RebuildRefusal) -> Error {
    Error::CannotRebuild { number: target.number, path: target.path.clone(), cause }
}

fn failed(target: &Mirror, cause: impl ToString) -> Error {
    refused(target, RebuildRefusal::Failed(cause.to_string()))
}
