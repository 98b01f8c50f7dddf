//! What balancing has decided for one scene.

use serde::{Deserialize, Serialize};
use terra_adjust::balance::Field;
use terra_warehouse::Seam;

use super::packed_numbers::PackedNumbers;
use crate::report::Rejection;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    /// `None` if its colours are as its file has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    field: Option<PackedNumbers>,
    /// The catalog keeps this beside the record, since it says which scene shows at a point.
    #[serde(skip)]
    pub seam: Seam,
}

impl Balance {
    pub fn new(field: &Field, seam: Seam) -> Result<Self, Rejection> {
        let field = if field.is_identity() { None } else { Some(PackedNumbers::of(&field.to_numbers())?) };
        Ok(Self { field, seam })
    }

    pub fn field(&self) -> Result<Field, Rejection> {
        let Some(packed) = &self.field else { return Ok(Field::identity()) };
        let field = packed.unpack().and_then(|numbers| Field::from_numbers(&numbers));
        Ok(field.ok_or_else(|| terra_reader::Error::corrupt("the balance in its recipe cannot be read"))?)
    }
}
