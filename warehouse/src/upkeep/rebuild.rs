//! Refilling a mirror, in its place or in a new one. In an existing warehouse, only this writes to a blank directory.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use terra_grid::ThemeName;

use super::accept_loss::{Hidden, give_up_later_commits};
use super::refill::{failed, refill, refused};
use crate::format::head::Head;
use crate::mirrors::MIRROR_COUNT;
use crate::mirrors::calls::FILE_TIMEOUT;
use crate::mirrors::lineage::{Lineage, commit_files};
use crate::mirrors::mirror::Mirror;
use crate::mirrors::quorum::{HeadBasis, QuorumRead};
use crate::session::Session;
use crate::session::locks::Locked;
use crate::storage::{Access, StoredHead, if_found};
use crate::{CommitId, Error, FolderUse, MirrorProblem, OverlayName, RebuildRefusal, Result, Warehouse};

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
    /// The overlays that those changes had replaced or removed. They are now private, and in no project.
    pub hidden_overlays: Vec<OverlayName>,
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
        if let Some(stored_head) = stored_head {
            self.require_safe_to_overwrite(&target, stored_head.as_ref(), &locked.heads)?;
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
            None => Hidden::default(),
        };
        Ok(Rebuilt {
            path: target.path.clone(),
            former_path: if is_moving { Some(former.path.clone()) } else { None },
            commit: session.head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            hidden: hidden.themes,
            hidden_overlays: hidden.overlays,
            mirror_problems: session.problems(),
        })
    }

    /// Fails if the mirror that is already at the target holds anything that the warehouse does not.
    fn require_safe_to_overwrite(
        &self,
        target: &Arc<Mirror>,
        stored: Option<&StoredHead>,
        heads: &QuorumRead,
    ) -> Result<()> {
        let own_head = match stored {
            Some(stored) => Head::decode(&target.path, &stored.bytes)?,
            None => None,
        };
        let lineage = Lineage { mirrors: self.mirrors(), witness: heads.witness.as_deref() };
        let latest = heads.head.commit;
        let has_unknown_commits = match own_head {
            Some(own) if own.warehouse != heads.head.warehouse => return Err(refused(target, RebuildRefusal::Foreign)),
            Some(own) => !lineage.includes(latest, own.commit)?,
            None => lineage.last_commit_lacking(latest, target, &commit_files(&heads.usable_mirrors())?).is_some(),
        };
        if has_unknown_commits { Err(refused(target, RebuildRefusal::UnknownCommits)) } else { Ok(()) }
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
