//! What the warehouse's catalog says of each overlay. None of it needs the overlay's file.

use serde::{Deserialize, Serialize};
use terra_warehouse::{Error, Snapshot, StoredOverlay};

use crate::Summary;

/// What a person said of an overlay. The next import changes only what it names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub title: Option<String>,
    pub credit: Option<String>,
    /// As `#rrggbb`. Without one, the map chooses.
    pub colour: Option<String>,
    /// The fields that search looks in, in the order in which a hit is titled.
    pub search: Vec<String>,
    /// The fields that are published besides the searched ones and the label.
    pub fields: Vec<String>,
    /// The field that the map writes beside each feature.
    pub label: Option<String>,
    /// Whether a person chose `label`, or chose to have none. Otherwise each import chooses anew.
    pub is_label_given: bool,
    /// Which of a file's several layers it is.
    pub layer: Option<String>,
    /// The coordinate system to use in place of any that the file names.
    pub crs: Option<String>,
    /// What the file said of its own system, when `crs` was given.
    pub overruled_crs: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub settings: Settings,
    /// The name of the imported file. It is not public.
    pub source: String,
    pub summary: Summary,
}

impl Record {
    pub fn read(snapshot: &Snapshot, overlay: &StoredOverlay) -> Result<Self, Error> {
        snapshot.overlay_record(&overlay.name)
    }

    /// Its title, or else its name.
    pub fn title<'a>(&'a self, overlay: &'a StoredOverlay) -> &'a str {
        self.settings.title.as_deref().unwrap_or(overlay.name.as_str())
    }
}
