//! `terra overlay import`: the files that it reads, the settings that it remembers, and who sees the result.

mod formats;
mod privacy;
mod settings;

use serde_json::{Value, json};

use crate::harness::Terra;

/// Two wells near Grand Rapids, Minnesota.
const WELLS: &str = "Well,Owner,Address,Longitude,Latitude\n\
                     W-001,Unlisted Owner,12 Elm St,-93.53,47.24\n\
                     W-002,Bo Marsh,14 Oak Ave,-93.52,47.25\n";

impl Terra {
    fn with_wells() -> Self {
        let terra = Self::new();
        std::fs::write(terra.path("wells.csv"), WELLS).unwrap();
        terra
    }

    /// Gives its report.
    #[track_caller]
    fn import_overlay(&self, file: &str, name: &str, flags: &[&str]) -> Value {
        self.json(&[&["overlay", "import", file, "--name", name], flags].concat())
    }

    /// One member of each overlay in the list, by the overlay's name.
    #[track_caller]
    fn of_each_overlay(&self, member: &str) -> Value {
        let listing = self.json(&["overlay", "list"]);
        let mut by_name = json!({});
        for overlay in listing["overlays"].as_array().unwrap() {
            by_name[overlay["name"].as_str().unwrap()] = overlay[member].clone();
        }
        by_name
    }
}
