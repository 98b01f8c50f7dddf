//! A commit records one change, and names everything that the warehouse holds after it.
//!
//! Commits form one line that only grows: an undo is a further commit that points at an earlier catalog.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terra_grid::{Layer, ThemeName};

use super::FORMAT;
use super::file::{FileId, Role};
use crate::{Action, Digest, Error, Scene, SceneId};

/// A commit's place in the log and its hash, written `12-HASH`. Number 0 is the empty warehouse, and has no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId {
    pub number: u64,
    pub digest: Digest,
}

impl CommitId {
    pub(crate) fn file(self) -> Option<FileId> {
        (self.number > 0).then(|| Role::Commit.file(self.digest))
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.number, self.digest)
    }
}

impl FromStr for CommitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split_once('-')
            .and_then(|(number, digest)| Some(Self { number: number.parse().ok()?, digest: digest.parse().ok()? }))
            .ok_or_else(|| Error::Invalid { text: text.to_owned(), expected: "a commit id" })
    }
}

terra_grid::serde_as_text!(CommitId);

/// What a writer says about its change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Such as "load" or "withdraw".
    pub action: String,
    pub rejects: Vec<Reject>,
    pub notes: Vec<String>,
    pub seconds: f64,
}

impl Report {
    pub fn new(action: Action) -> Self {
        Self { action: action.to_string(), rejects: Vec::new(), notes: Vec::new(), seconds: 0.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reject {
    pub path: String,
    pub cause: String,
    /// The cause in words that name no path. Entries that an earlier Terra logged lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_cause: Option<String>,
}

impl Reject {
    pub fn new(path: String, cause: String, public_cause: String) -> Self {
        Self { path, cause, public_cause: Some(public_cause) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoggedScene {
    pub id: SceneId,
    pub name: String,
    #[serde(flatten)]
    pub layer: Layer,
}

impl From<&Scene> for LoggedScene {
    fn from(scene: &Scene) -> Self {
        Self { id: scene.id, name: scene.name.clone(), layer: scene.layer.clone() }
    }
}

/// One change, as `terra log` shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub number: u64,
    pub time: Timestamp,
    #[serde(flatten)]
    pub report: Report,
    pub added: Vec<LoggedScene>,
    /// Scenes that kept their id but whose record changed.
    pub updated: Vec<LoggedScene>,
    pub removed: Vec<LoggedScene>,
    /// In the segments that the change wrote.
    pub tiles: u64,
    /// Written to each mirror.
    pub bytes: u64,
    /// The change that this one took back.
    pub undoes: Option<u64>,
}

/// The part of a warehouse that undo restores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// The catalog's root file.
    pub catalog: Option<Digest>,
    pub attachments: BTreeMap<String, Digest>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Commit {
    pub format: u64,
    pub parent: CommitId,
    #[serde(flatten)]
    pub contents: Contents,
    /// Attachments that undo leaves alone, so that it never brings back a revoked token.
    pub settings: BTreeMap<String, Digest>,
    /// Undo leaves these alone too. A name stays here even while its theme has no scenes.
    pub private_themes: BTreeSet<ThemeName>,
    /// The parent of the change that undo would take back.
    pub undo_to: Option<CommitId>,
    /// The file of catalog entries that turned the parent's catalog into this one.
    pub edits: Option<Digest>,
    pub log: LogEntry,
}

impl Commit {
    /// A commit that follows this one, whose id is `id`, and changes nothing yet.
    pub fn child(&self, id: CommitId, report: Report) -> Self {
        Self {
            format: FORMAT,
            parent: id,
            contents: self.contents.clone(),
            settings: self.settings.clone(),
            private_themes: self.private_themes.clone(),
            undo_to: self.undo_to,
            edits: None,
            log: LogEntry { number: id.number + 1, time: Timestamp::now(), report, ..LogEntry::default() },
        }
    }
}
