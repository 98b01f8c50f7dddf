//! What an overlay says of itself: what its operator chose, and what its features turned out to be.

use serde::{Deserialize, Serialize};
use terra_grid::Bounds;

use crate::error::Error;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// Also the name of the layer in its tiles.
    pub name: String,
    /// The published fields. An overlay holds no others.
    pub fields: Vec<String>,
    /// Some of `fields`. The parts of an address are read in this order.
    pub searched: Vec<String>,
}

impl Definition {
    /// Where each searched field is among the published ones.
    pub(crate) fn searched_columns(&self) -> Result<Vec<usize>, Error> {
        let column = |field: &String| {
            let column = self.fields.iter().position(|published| published == field);
            column.ok_or_else(|| Error::SearchedButNotPublished { field: field.clone() })
        };
        self.searched.iter().map(column).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub features: u64,
    /// The commonest kind.
    pub geometry: GeometryKind,
    pub bounds: Bounds,
    pub fields: Vec<Field>,
    /// From this zoom on, a typical feature is large enough to be told from its neighbours.
    pub detail_zoom: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GeometryKind {
    Point,
    Line,
    Polygon,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    pub searched: bool,
}

/// As TileJSON names them. A field of mixed values is of the last kind here that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FieldKind {
    Boolean,
    Number,
    String,
}

impl FieldKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Boolean => "Boolean",
            Self::Number => "Number",
            Self::String => "String",
        }
    }
}
