//! What the console needs from the program that runs the server.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use terra_warehouse::SceneId;
use utoipa::ToSchema;

use super::scans::ScanPlacer;
use crate::intake::Intake;
use crate::reply::schema::LonLat;
use crate::tokens::Token;

pub struct ConsoleConfig {
    /// For sign-ins, uploads and jobs. It exists, and can be written.
    pub folder: PathBuf,
    /// Whether the link to the console carries a token of its own, for whoever started the server.
    pub admits_starter: bool,
    pub intake: Arc<Intake>,
    pub describe_scenes: SceneDescriber,
    pub scans: Box<dyn ScanPlacer>,
    /// The command that would make this token.
    pub creating_command: fn(&Token) -> String,
    pub revoking_command: fn(&Token) -> String,
}

/// Why a server has no console.
#[derive(Clone, Copy, Debug)]
pub enum NoConsole {
    TurnedOff,
    ReadOnlyStorage,
    NoFolder,
}

impl NoConsole {
    /// Anyone is told this, so it names no folder.
    pub fn reason(self) -> &'static str {
        match self {
            Self::TurnedOff => "this server has no console, because its operator has turned that off",
            Self::ReadOnlyStorage => "this server has no console, because its storage is read-only",
            Self::NoFolder => "this server has no console, because the folder for its uploads is read-only",
        }
    }
}

/// Reads the records of these scenes, of which there is at least one.
#[expect(clippy::disallowed_types, reason = "only `access` can call it")]
pub type SceneDescriber = Arc<dyn Fn(&terra_warehouse::Snapshot, &[SceneId]) -> DescribedScenes + Send + Sync>;

type DescribedScenes = Result<BTreeMap<SceneId, SceneDetails>, Box<dyn Error + Send + Sync>>;

/// What only the loader knows of a scene.
#[derive(Serialize, ToSchema)]
pub struct SceneDetails {
    pub width: u32,
    pub height: u32,
    pub balanced: bool,
    /// Of the whole picture, clockwise from the first pixel's.
    #[schema(value_type = Vec<LonLat>)]
    pub corners: [[f64; 2]; 4],
    /// What was decided about it and why, by subject.
    pub decisions: BTreeMap<String, String>,
    /// What a person said about it.
    pub settings: BTreeMap<String, serde_json::Value>,
}
