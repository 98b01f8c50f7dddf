//! The parts of OGC API - Common that STAC takes over: a collection's extent, and conformance classes.

use serde::Serialize;
use terra_grid::{Bounds, Vintage};
use utoipa::ToSchema;

use crate::access::VisibleLayer;
use crate::reply::schema::Bbox;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conformance {
    pub conforms_to: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CollectionExtent {
    spatial: SpatialExtent,
    temporal: TemporalExtent,
}

#[derive(Serialize, ToSchema)]
struct SpatialExtent {
    #[schema(value_type = Vec<Bbox>)]
    bbox: [Bounds; 1],
}

#[derive(Serialize, ToSchema)]
struct TemporalExtent {
    /// One start and end, which are null if no vintage has a date.
    interval: [[Option<String>; 2]; 1],
}

impl CollectionExtent {
    pub fn of(layer: &VisibleLayer) -> Self {
        let start = layer.vintages().filter_map(|summary| first_instant(summary.vintage)).min();
        let end = layer.vintages().filter_map(|summary| last_instant(summary.vintage)).max();
        Self {
            spatial: SpatialExtent { bbox: [layer.bounds()] },
            temporal: TemporalExtent { interval: [[start, end]] },
        }
    }
}

/// In RFC 3339; `None` if it is undated.
pub fn first_instant(vintage: Vintage) -> Option<String> {
    Some(format!("{}T00:00:00Z", vintage.first_day()?))
}

/// In RFC 3339; `None` if it is undated.
pub fn last_instant(vintage: Vintage) -> Option<String> {
    Some(format!("{}T23:59:59Z", vintage.last_day()?))
}
