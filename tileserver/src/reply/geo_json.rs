//! GeoJSON, as every route writes it.
//!
//! Geometries are the `geojson` crate's. Its features hold their properties as an untyped map, so these take a struct
//! instead, which the OpenAPI document can describe.

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use geo::{LineString, MultiPolygon, Polygon};
use serde::Serialize;
use terra_grid::Bounds;
use utoipa::openapi::schema::{AdditionalProperties, Array, ObjectBuilder, Type};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::GEO_JSON;
use super::schema::{Bbox, LonLat};

/// Footprints are rounded to eight decimals of a degree, which is about a millimetre.
const STEPS_PER_DEGREE: f64 = 1e8;

/// Sends its content as `application/geo+json`.
pub struct GeoJsonReply<T>(pub T);

impl<T: Serialize> IntoResponse for GeoJsonReply<T> {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, GEO_JSON)], Json(self.0)).into_response()
    }
}

#[derive(Serialize, ToSchema)]
enum CollectionType {
    FeatureCollection,
}

#[derive(Serialize, ToSchema)]
pub struct FeatureCollection<F: ToSchema> {
    #[schema(inline)]
    r#type: CollectionType,
    features: Vec<F>,
}

impl<F: ToSchema> FeatureCollection<F> {
    pub fn new(features: Vec<F>) -> Self {
        Self { r#type: CollectionType::FeatureCollection, features }
    }
}

#[derive(Serialize, ToSchema)]
enum FeatureType {
    Feature,
}

#[derive(Serialize, ToSchema)]
pub struct Feature<G: ToSchema, P: ToSchema> {
    #[schema(inline)]
    r#type: FeatureType,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Bbox>, nullable = false)]
    bbox: Option<Bounds>,
    geometry: G,
    properties: P,
}

impl<G: ToSchema, P: ToSchema> Feature<G, P> {
    pub fn new(geometry: G, properties: P) -> Self {
        Self { r#type: FeatureType::Feature, id: None, bbox: None, geometry, properties }
    }

    pub fn with_id(self, id: impl ToString) -> Self {
        Self { id: Some(id.to_string()), ..self }
    }

    pub fn with_bbox(self, bounds: Bounds) -> Self {
        Self { bbox: Some(bounds), ..self }
    }
}

#[derive(Serialize)]
pub struct PointGeometry(geojson::Geometry);

impl PointGeometry {
    pub fn new(lon_lat: [f64; 2]) -> Self {
        Self(geojson::Value::Point(lon_lat.to_vec()).into())
    }
}

impl ToSchema for PointGeometry {}

impl PartialSchema for PointGeometry {
    fn schema() -> RefOr<Schema> {
        geometry_schema("Point", LonLat::schema())
    }
}

#[derive(Serialize)]
pub struct MultiPolygonGeometry(geojson::Geometry);

impl MultiPolygonGeometry {
    pub fn new(footprint: &MultiPolygon) -> Self {
        Self(geojson::Value::MultiPolygon(footprint.iter().map(rings).collect()).into())
    }
}

impl ToSchema for MultiPolygonGeometry {}

impl PartialSchema for MultiPolygonGeometry {
    fn schema() -> RefOr<Schema> {
        let ring = Array::new(LonLat::schema());
        let polygon = Array::new(ring);
        geometry_schema("MultiPolygon", Array::new(polygon).into())
    }
}

/// Of any of GeoJSON's types.
#[derive(Serialize)]
pub struct AnyGeometry(geojson::Geometry);

impl AnyGeometry {
    pub fn new(geometry: &geo::Geometry) -> Self {
        Self(geojson::Value::from(geometry).into())
    }
}

impl ToSchema for AnyGeometry {}

impl PartialSchema for AnyGeometry {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .description(Some("A GeoJSON geometry of any type"))
            .property("type", ObjectBuilder::new().schema_type(Type::String))
            .required("type")
            .additional_properties(Some(AdditionalProperties::FreeForm(true)))
            .into()
    }
}

fn rings(polygon: &Polygon) -> geojson::PolygonType {
    let round = |degrees: f64| (degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE;
    let positions = |ring: &LineString| ring.coords().map(|point| vec![round(point.x), round(point.y)]).collect();
    std::iter::once(polygon.exterior()).chain(polygon.interiors()).map(positions).collect()
}

fn geometry_schema(name: &str, coordinates: RefOr<Schema>) -> RefOr<Schema> {
    ObjectBuilder::new()
        .property("type", ObjectBuilder::new().schema_type(Type::String).enum_values(Some([name])))
        .required("type")
        .property("coordinates", coordinates)
        .required("coordinates")
        .into()
}
