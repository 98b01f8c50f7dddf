//! Terra's own JSON.

pub mod areas;
pub mod coverage;
pub mod cutout;
pub mod elevation;
pub mod featured;
pub mod status;
pub mod themes;

use std::collections::BTreeMap;

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use geo::{Intersects, MultiPolygon, Rect};
use serde::Serialize;
use serde_json::{Value, json};
use terra_grid::{Bounds, Kind, Scale, ThemeName, Vintage};
use terra_warehouse::Scene;

pub const GEO_JSON: &str = "application/geo+json";

/// What anyone who may see a scene may know of it. Its path is not among that.
#[derive(Serialize)]
pub struct SceneFacts<'a> {
    theme: &'a ThemeName,
    kind: Kind,
    vintage: Vintage,
    captured: Option<Vintage>,
    name: &'a str,
    resolution_m: f64,
    scale: Scale,
    crs: &'a str,
    attribution: Option<&'a str>,
    tags: &'a BTreeMap<String, String>,
}

impl<'a> SceneFacts<'a> {
    pub fn new(scene: &'a Scene, kind: Kind) -> Self {
        Self {
            theme: &scene.layer.theme,
            kind,
            vintage: scene.layer.vintage,
            captured: scene.captured,
            name: &scene.name,
            resolution_m: scene.resolution_m,
            scale: scene.scale,
            crs: &scene.crs,
            attribution: scene.attribution.as_deref(),
            tags: &scene.tags,
        }
    }
}

/// A FeatureCollection.
pub fn geo_json(features: Vec<Value>) -> Response {
    let mut collection = json!({"type": "FeatureCollection"});
    collection["features"] = features.into();
    ([(header::CONTENT_TYPE, GEO_JSON)], Json(collection)).into_response()
}

/// A GeoJSON MultiPolygon, to a millimetre.
pub fn geometry(shape: &MultiPolygon) -> Value {
    let ring = |ring: &geo::LineString| -> Value {
        ring.coords().map(|point| [point.x, point.y].map(|degrees| (degrees * 1e8).round() / 1e8)).collect()
    };
    let polygon = |polygon: &geo::Polygon| -> Value {
        [polygon.exterior()].into_iter().chain(polygon.interiors()).map(ring).collect()
    };
    let mut geometry = json!({"type": "MultiPolygon"});
    geometry["coordinates"] = shape.iter().map(polygon).collect();
    geometry
}

/// Whether a scene's footprint, and not just the box around it, meets a box.
pub fn meets(scene: &Scene, bounds: &Bounds) -> bool {
    bounds.parts().any(|part| scene.footprint.intersects(&Rect::new((part.west, part.south), (part.east, part.north))))
}
