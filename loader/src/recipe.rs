//! Every decision about a scene, stored with it, so that cutting it again gives the same pixels.

use serde::{Deserialize, Serialize};
use terra_warehouse::{Opaque, Scene};

use crate::Error;
use crate::collar::Collar;
use crate::position::Position;
use crate::stretch::Stretch;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub position: Position,
    pub look: Look,
    pub collar: Collar,
    /// Rings in longitude and latitude. Nothing outside them is drawn.
    pub clip: Option<Vec<Vec<[f64; 2]>>>,
}

/// How samples become pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// One, or three for red, green and blue.
    pub bands: Vec<usize>,
    pub alpha: Option<usize>,
    pub nodata: Option<f64>,
    pub mask: Option<MaskAt>,
    pub tone: Tone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MaskAt {
    Inside,
    /// In the file whose name is the scene's with this added.
    Beside(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    /// Up to eight bits, or a palette.
    Plain,
    Stretched(Stretch),
    /// Metres are the value times `scale`, plus `offset`.
    Heights {
        scale: f64,
        offset: f64,
    },
    /// Deep imagery whose stretch is not chosen yet. It shows only where the fill is.
    Undecided,
}

/// What is stored as a scene's recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    #[serde(flatten)]
    pub recipe: Recipe,
    /// While the file still has this stamp, it need not be hashed again.
    pub file_stamp: u64,
    /// Covers the sidecars and the options. While it and the file's stamp hold, a survey would find nothing new.
    pub survey_stamp: u64,
    /// It was stored by one shard of a load, which cannot know whether the others have cut the rest of it.
    pub is_partial: bool,
}

impl Record {
    pub fn new(recipe: Recipe, file_stamp: u64, survey_stamp: u64) -> Self {
        Self { version: VERSION, recipe, file_stamp, survey_stamp, is_partial: false }
    }

    pub fn of(scene: &Scene) -> Result<Self, Error> {
        let newer = |cause: String| Error::NewerRecipe { name: scene.name.clone(), cause };
        let record = scene.recipe.parse::<Self>().map_err(|cause| newer(cause.to_string()))?;
        if record.version == VERSION { Ok(record) } else { Err(newer(format!("version {}", record.version))) }
    }

    pub fn restamped(self, file_stamp: u64, survey_stamp: u64) -> Self {
        Self { file_stamp, survey_stamp, ..self }
    }

    pub fn to_json(&self) -> Opaque {
        Opaque::of(self)
    }

    /// Whether the scene's file is still where it was, with the same content.
    pub fn is_available(&self, scene: &Scene) -> bool {
        let hash = || crate::input::SourceFile::open(&scene.path)?.hash();
        crate::input::stamp(&scene.path)
            .is_ok_and(|(stamp, _)| stamp == self.file_stamp || hash().is_ok_and(|hash| hash == scene.hash))
    }
}

impl Look {
    /// Whether nothing but a collar or a clip can make a pixel transparent.
    pub fn is_solid(&self) -> bool {
        self.alpha.is_none() && self.nodata.is_none() && self.mask.is_none()
    }
}

/// Sorts scenes from the bottom of a vintage to the top: the finer is on top, then the later capture, then the later name.
pub fn stacking_order(scene: &Scene) -> impl Ord + use<> {
    // Neighbours from one flight differ a little in ground pixel, so it counts only in steps of 9%.
    let fineness = -(scene.resolution_m.log2() * 8.0).round() as i32;
    (std::cmp::Reverse(scene.scale), fineness, scene.captured, scene.name.clone(), scene.id)
}
