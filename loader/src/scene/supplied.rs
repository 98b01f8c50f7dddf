//! What a table's row, a tile index or a catalog's item says of one file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use terra_grid::ThemeName;

use super::settings::Settings;

#[derive(Clone, Debug, PartialEq)]
pub struct Supplied {
    pub supplier: Supplier,
    pub settings: Settings,
    /// They are published with the scene.
    pub fields: BTreeMap<String, String>,
    /// The themes that other rows give the same file. Its scenes in those are not this row's to move.
    pub other_themes: BTreeSet<ThemeName>,
    /// Its theme is to be private.
    pub is_private: bool,
    /// What a catalog or a tile index says of a file that also has a row in a table.
    pub beneath: Option<Arc<Supplied>>,
}

/// Who says it, which decides how it ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplier {
    /// A table that a person chose. It ranks above the load's own settings, and corrects a file that is loaded already.
    Table,
    /// A catalog such as STAC. It ranks below the load's own settings and a scene's remembered ones, and has no say
    /// over a file that is loaded already. Its coordinate system serves only a file that has none.
    Catalog,
    /// A delivery's own tile index. It ranks as a catalog does, but cannot overrule a day that the file itself gives.
    TileIndex,
}

impl Supplied {
    pub fn new(supplier: Supplier, settings: Settings, fields: BTreeMap<String, String>) -> Self {
        Self { supplier, settings, fields, other_themes: BTreeSet::new(), is_private: false, beneath: None }
    }

    pub fn statement(&self) -> Statement {
        Statement { settings: self.settings.clone(), fields: self.fields.clone(), is_private: self.is_private }
    }

    /// What a catalog or a tile index says.
    pub fn not_by_person(&self) -> Option<&Self> {
        if self.supplier == Supplier::Table { self.beneath.as_deref() } else { Some(self) }
    }
}

/// What one row of a table says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub settings: Settings,
    /// An empty value stands for the field's removal.
    pub fields: BTreeMap<String, String>,
    /// Its theme is to be private.
    pub is_private: bool,
}

impl Statement {
    /// This, and what the other says besides.
    pub fn over(&self, other: &Self) -> Self {
        let mut fields = other.fields.clone();
        fields.extend(self.fields.clone());
        Self { settings: self.settings.over(&other.settings), fields, is_private: self.is_private || other.is_private }
    }
}
