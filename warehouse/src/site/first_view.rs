//! What the map shows when it is opened with no link.

use serde::{Deserialize, Serialize};
use terra_grid::ThemeName;

use crate::{OverlayName, ThemeKey, ThemeKeys};

/// The map chooses for itself whichever part is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FirstView {
    pub at: Option<Camera>,
    /// Bottom first.
    pub layers: Vec<ViewLayer>,
    /// Those that are switched on. `None` is all of them.
    pub overlays: Option<Vec<OverlayName>>,
}

/// Where the map looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub lon: f64,
    pub lat: f64,
    /// The grid's, but it may be fractional: 10 is one metre of ground to a pixel.
    pub scale: f64,
}

/// It knows its theme by key, and so follows a rename.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewLayer {
    theme: ThemeKey,
    /// What follows the `@` in the layer's name: a vintage, a difference or a scene's id.
    part: Option<String>,
    /// From 0 to 1.
    pub opacity: f64,
}

impl ViewLayer {
    pub fn new(theme: ThemeKey, part: Option<String>, opacity: f64) -> Self {
        Self { theme, part, opacity }
    }

    /// Its theme's present name. `None` if another theme has been renamed into its place.
    pub fn theme(&self, keys: &ThemeKeys) -> Option<ThemeName> {
        keys.theme_with(&self.theme)
    }

    /// Such as `photo@2021`.
    pub fn name(&self, keys: &ThemeKeys) -> Option<String> {
        let theme = self.theme(keys)?;
        Some(match &self.part {
            Some(part) => format!("{theme}@{part}"),
            None => theme.to_string(),
        })
    }
}
