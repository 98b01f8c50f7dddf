//! What a commit tells people about its change.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terra_grid::{Layer, ThemeName};

use super::action::Action;
use crate::ProjectName;
use crate::scene::{Scene, SceneId};

/// What a writer says about its change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub action: Action,
    pub rejects: Vec<Reject>,
    pub notes: Vec<String>,
    /// The notes with file names in place of paths. Entries that an earlier Terra logged lack them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub public_notes: Vec<String>,
    pub seconds: f64,
}

impl Report {
    pub fn new(action: Action) -> Self {
        Self { action, rejects: Vec::new(), notes: Vec::new(), public_notes: Vec::new(), seconds: 0.0 }
    }
}

/// An input that a change left out.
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
    /// Of its content. Entries that an earlier Terra logged lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

impl From<&Scene> for LoggedScene {
    fn from(scene: &Scene) -> Self {
        Self { id: scene.id, name: scene.name.clone(), layer: scene.layer.clone(), hash: Some(scene.hash.clone()) }
    }
}

/// One change, as the log tells it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub number: u64,
    pub time: Timestamp,
    /// Who made it. Entries that an earlier Terra logged lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The id of the console's job that made it, by which a restarted server knows not to make it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    #[serde(flatten)]
    pub report: Report,
    pub added: Vec<LoggedScene>,
    /// Scenes that kept their id but whose record changed.
    pub updated: Vec<LoggedScene>,
    pub removed: Vec<LoggedScene>,
    /// The projects that those scenes' themes were in at the time. A theme's name may pass to another project later.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub projects: BTreeMap<ThemeName, ProjectName>,
    /// How many tiles are in the segments that the change wrote.
    pub tiles: u64,
    /// How much it wrote to each mirror.
    pub bytes: u64,
    /// The number of the change that this one took back.
    pub undoes: Option<u64>,
    /// The number of the change that this one put back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redoes: Option<u64>,
}

impl LogEntry {
    /// Those that it added, updated or removed.
    pub fn scenes(&self) -> impl Iterator<Item = &LoggedScene> {
        self.added.iter().chain(&self.updated).chain(&self.removed)
    }

    /// An entry for a change that is made now, and has stored nothing yet.
    pub(crate) fn new(number: u64, report: Report) -> Self {
        Self {
            number,
            time: Timestamp::now(),
            by: None,
            job: None,
            report,
            added: Vec::new(),
            updated: Vec::new(),
            removed: Vec::new(),
            projects: BTreeMap::new(),
            tiles: 0,
            bytes: 0,
            undoes: None,
            redoes: None,
        }
    }
}
