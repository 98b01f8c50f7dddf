//! Whether a file's date allows it to be of a stored scene's flight: "Stored scenes" in `docs/dates.md`.

use crate::model::inbox::year_of;
use crate::model::record::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DateMatch {
    /// The file has the scene's vintage, or the date that the scene's path gives.
    Same,
    FileUndated,
    SceneUndated,
    Other,
}

impl DateMatch {
    pub fn of(year: Option<u16>, scene: &Scene) -> Self {
        let by_path = year_of(&scene.path);
        match (year, scene.layer.year.or(by_path)) {
            _ if year == scene.layer.year || (year.is_some() && year == by_path) => Self::Same,
            (None, _) => Self::FileUndated,
            (_, None) => Self::SceneUndated,
            _ => Self::Other,
        }
    }
}
