//! The folders and files that have been loaded privately.
//!
//! What turns up there later is very likely private too: a redelivery, a conversion, a file that was rejected and mended,
//! or one that was withdrawn. So they are kept as a setting of the warehouse, which `undo` leaves alone. Each is a line
//! with the hash of its path and its theme. A withdrawn scene's content has a line too, since its file may be moved.

use std::collections::HashMap;
use std::path::Path;

use terra_grid::ThemeName;
use terra_warehouse::{Change, Snapshot};
use xxhash_rust::xxh3::xxh3_64;

use crate::report::Error;
use crate::scene::LoadedScene;

const SETTING: &str = "private-paths";

/// Only those whose themes are still private.
pub struct PrivatePaths(HashMap<String, ThemeName>);

impl PrivatePaths {
    pub fn read(base: &Snapshot) -> Result<Self, Error> {
        let lines = base.setting_lines(SETTING)?;
        let mut themes = HashMap::new();
        for (key, theme) in lines.iter().filter_map(|line| line.split_once(' ')) {
            let theme: ThemeName = theme.parse()?;
            if base.is_private(&theme) && base.is_own(&theme) {
                themes.insert(key.to_owned(), theme);
            }
        }
        Ok(Self(themes))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn theme_of(&self, path: &Path) -> Option<&ThemeName> {
        self.0.get(&key_of(path))
    }

    pub fn theme_of_withdrawn(&self, content_hash: &str) -> Option<&ThemeName> {
        self.0.get(content_hash)
    }

    /// That of the path itself, or of the nearest folder or zip round it.
    pub fn theme_round(&self, path: &Path) -> Option<&ThemeName> {
        path.ancestors().find_map(|ancestor| self.theme_of(ancestor))
    }
}

pub fn record(path: &Path, theme: &ThemeName, change: &Change) {
    change.add_to_setting(SETTING, format!("{} {theme}", key_of(path)));
}

pub fn record_withdrawn(scene: &LoadedScene, change: &Change) {
    let theme = &scene.description.layer.theme;
    record(scene.path(), theme, change);
    change.add_to_setting(SETTING, format!("{} {theme}", scene.content_hash));
}

fn key_of(path: &Path) -> String {
    format!("{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()))
}
