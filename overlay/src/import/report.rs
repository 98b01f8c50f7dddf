//! What an import found and did.

use serde::Serialize;
use terra_reader::vectors::{Field, FieldType};
use terra_warehouse::{OverlayName, ProjectName};

use crate::Definition;

#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    pub name: OverlayName,
    /// Whether there was an overlay of this name.
    pub replaced: bool,
    pub layer: String,
    /// All that the file has.
    pub layers: Vec<String>,
    pub crs: String,
    /// All that the layer has.
    pub fields: Vec<FieldReport>,
    pub label: Option<String>,
    pub features: u64,
    /// What the file's rows are counted as.
    #[serde(skip)]
    pub row_noun: &'static str,
    pub rejected_rows: u64,
    /// The first thousand.
    pub rejections: Vec<RejectedRow>,
    pub private: bool,
    pub project: Option<ProjectName>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FieldReport {
    pub name: String,
    #[serde(rename = "type")]
    pub of_type: FieldType,
    pub published: bool,
    pub searched: bool,
}

impl FieldReport {
    pub(super) fn of(field: &Field, definition: &Definition) -> Self {
        Self {
            name: field.name.clone(),
            of_type: field.of_type,
            published: definition.fields.contains(&field.name),
            searched: definition.searched.contains(&field.name),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct RejectedRow {
    /// Counted from one.
    pub row: u64,
    pub cause: String,
}
