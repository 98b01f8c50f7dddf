//! What is read from PROJ once for each coordinate system, so that asking about it later needs no call.

use std::sync::OnceLock;

use crate::Bounds;
use crate::datum::Datum;
use crate::proj::{Object, ObjectType};

#[derive(Debug)]
pub struct CrsProperties {
    pub definition: String,
    pub code: Option<u32>,
    pub name: String,
    pub is_geographic: bool,
    pub is_north_first: bool,
    /// Metres or radians.
    pub unit_factor: f64,
    pub vertical_unit_m: Option<f64>,
    pub has_depth_axis: bool,
    pub area_of_use: Option<Bounds>,
    pub datum: Datum,
    /// Worked out when it is first asked for, since that may take a search of the registry.
    pub likely_area: OnceLock<Option<Bounds>>,
}

impl CrsProperties {
    /// `None` unless the object is a geographic or projected system, perhaps with a vertical part.
    pub fn of(object: &Object, definition: &str) -> Option<Self> {
        let mut horizontal = object.unbound()?;
        let mut vertical = None;
        if horizontal.object_type() == ObjectType::CompoundCrs {
            vertical = horizontal.vertical_part()?.unbound();
            horizontal = horizontal.horizontal_part()?.unbound()?;
        }
        let is_geographic = match horizontal.object_type() {
            ObjectType::GeographicCrs => true,
            ObjectType::ProjectedCrs => false,
            _ => return None,
        };
        let first = horizontal.axis(0)?;
        let second = horizontal.axis(1)?;
        let vertical_axis = vertical.and_then(|system| system.axis(0));
        // Both axes of a polar system point north, or both south, so only their names tell them apart.
        let is_polar = first.direction == second.direction;
        Some(Self {
            definition: definition.to_owned(),
            code: horizontal.epsg_code(),
            name: horizontal.name(),
            is_geographic,
            is_north_first: if is_polar { first.name.starts_with("North") } else { first.direction == "north" },
            unit_factor: first.unit_factor,
            vertical_unit_m: vertical_axis.as_ref().map(|axis| axis.unit_factor),
            has_depth_axis: vertical_axis.is_some_and(|axis| axis.direction == "down"),
            area_of_use: horizontal.area_of_use(),
            datum: Datum::of(object)?,
            likely_area: OnceLock::new(),
        })
    }
}
