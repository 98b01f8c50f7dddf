//! The witness: what the warehouse's own folder knows of the latest acknowledged commit.
//!
//! A mirror cannot tell that it has missed changes, and neither can two that were restored from an old copy. The
//! witness can, and it holds enough for them to serve safely: who may see what, and which themes have lost pixels.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use terra_grid::ThemeName;

use super::FORMAT;
use super::commit::CommitId;
use crate::Digest;
use crate::overlay::OverlayFiles;
use crate::overlay::access::OverlayAccessList;

/// A mirror that is further behind than this serves no theme by itself. Each takes about 100 bytes.
pub const MAX_RECENT_COMMITS: usize = 500;
/// A mirror that comes back with a commit which has dropped off this list is taken for diverged.
const MAX_SIDE_COMMITS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    pub format: u64,
    pub warehouse: Digest,
    /// The latest acknowledged commit.
    pub commit: CommitId,
    pub settings: BTreeMap<String, WitnessedSetting>,
    pub private_themes: BTreeSet<ThemeName>,
    #[serde(default, skip_serializing_if = "OverlayAccessList::is_empty")]
    pub overlay_access: OverlayAccessList,
    /// An overlay with any other file has been replaced or removed.
    #[serde(default, skip_serializing_if = "OverlayFiles::is_empty")]
    pub overlays: OverlayFiles,
    /// The end of the log, oldest first. The last is `commit`.
    pub recent: Vec<WitnessedCommit>,
    /// The commit that a writer is publishing, or was when it stopped.
    pub proposed: Option<CommitId>,
    /// Commits that a mirror may hold and yet be overwritten: those never acknowledged, and those that a sync replaced.
    pub side_commits: Vec<SideCommit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WitnessedSetting {
    pub digest: Digest,
    /// `None` if it is not text, or could not be read.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WitnessedCommit {
    pub id: CommitId,
    /// The themes in which it withdrew, cut away or replaced pixels.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub reduced: BTreeSet<ThemeName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SideCommit {
    pub id: CommitId,
    /// The commit at which it left the log.
    pub base: CommitId,
}

impl Witness {
    /// Of an empty warehouse.
    pub fn first(warehouse: Digest) -> Self {
        Self {
            format: FORMAT,
            warehouse,
            commit: CommitId::default(),
            settings: BTreeMap::new(),
            private_themes: BTreeSet::new(),
            overlay_access: OverlayAccessList::default(),
            overlays: OverlayFiles::new(),
            recent: vec![WitnessedCommit { id: CommitId::default(), reduced: BTreeSet::new() }],
            proposed: None,
            side_commits: Vec::new(),
        }
    }

    /// Whether no acknowledged change is later than this commit.
    pub fn is_latest(&self, id: CommitId) -> bool {
        id == self.commit || Some(id) == self.proposed
    }

    /// The commit's place in `recent`.
    pub fn position_of(&self, id: CommitId) -> Option<usize> {
        self.recent.iter().rposition(|commit| commit.id == id)
    }

    /// The themes that have lost or replaced pixels after this commit. `None` if it is not among the recent ones.
    pub fn reduced_since(&self, id: CommitId) -> Option<BTreeSet<ThemeName>> {
        let later = &self.recent[self.position_of(id)? + 1..];
        Some(later.iter().flat_map(|commit| commit.reduced.iter().cloned()).collect())
    }

    /// The last commit up to `id` that must not be lost: `id` itself, unless it is a side commit.
    pub fn acknowledged_part_of(&self, id: CommitId) -> CommitId {
        self.side_commits.iter().find(|side| side.id == id).map_or(id, |side| side.base)
    }

    pub fn add_side_commit(&mut self, side: SideCommit) {
        self.side_commits.retain(|known| known.id != side.id);
        self.side_commits.push(side);
        let excess = self.side_commits.len().saturating_sub(MAX_SIDE_COMMITS);
        self.side_commits.drain(..excess);
    }
}
