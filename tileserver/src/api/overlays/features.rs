//! An overlay's features as GeoJSON: one by its id, or those at a point.

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::{Serialize, Serializer};
use terra_overlay::{Overlay, Value};
use utoipa::openapi::schema::{AdditionalProperties, ObjectBuilder};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::access::RequestContext;
use crate::reply::geo_json::{AnyGeometry, Feature, FeatureCollection, GeoJsonReply, PointGeometry};
use crate::reply::{ApiError, GEO_JSON, Problem, Result};
use crate::request::Params;
use crate::runtime::Lane;

const DEFAULT_RESULTS: u32 = 20;
/// As many as a tower of condominiums stacks on one lot.
const MAX_RESULTS: u32 = 500;
const MAX_RADIUS_M: f64 = 10_000.0;

#[derive(Serialize, ToSchema)]
pub struct OverlayFeature(#[schema(inline)] Feature<AnyGeometry, FieldValues>);

#[derive(Serialize, ToSchema)]
pub struct FeaturesAtPoint(#[schema(inline)] FeatureCollection<FeatureAtPoint>);

/// Its geometry is one point on the feature.
#[derive(Serialize, ToSchema)]
struct FeatureAtPoint(#[schema(inline)] Feature<PointGeometry, FieldValues>);

/// An object of the published fields, in the operator's order.
struct FieldValues(Vec<(String, Value)>);

impl FieldValues {
    fn new(overlay: &Overlay, values: Vec<Value>) -> Self {
        Self(overlay.definition().fields.iter().cloned().zip(values).collect())
    }
}

impl Serialize for FieldValues {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl ToSchema for FieldValues {}

impl PartialSchema for FieldValues {
    fn schema() -> RefOr<Schema> {
        let object = ObjectBuilder::new().additional_properties(Some(AdditionalProperties::FreeForm(true)));
        object.description(Some("The published fields. Each is text, a number, a boolean or null.")).into()
    }
}

/// One feature of an overlay, with its fields and its whole geometry
#[utoipa::path(get, path = "/api/overlays/{overlay}/features/{feature}", tag = "Overlays", operation_id = "overlayFeature",
    params(("overlay" = String, Path), ("feature" = u64, Path, description = "Its id in the vector tiles")),
    responses((status = 200, body = OverlayFeature, content_type = GEO_JSON), (status = 404, body = Problem)),
)]
pub async fn one(context: RequestContext, Path([name, id]): Path<[String; 2]>) -> Result<Response> {
    let overlay = context.overlay(&name)?;
    let id = id.parse().map_err(|_| ApiError::NotFound("feature"))?;
    let read = move |context: &RequestContext| {
        let feature = overlay.ask(|file| whole_feature(file, id))?.ok_or(ApiError::NotFound("feature"))?;
        context.budgeted(Bytes::from(serde_json::to_vec(&feature).map_err(ApiError::internal)?))
    };
    // A coastline may have a million vertices.
    let body = context.run(Lane::Medium, read).await?;
    Ok(([(header::CONTENT_TYPE, GEO_JSON)], body).into_response())
}

fn whole_feature(overlay: &Overlay, id: u64) -> Result<Option<OverlayFeature>, terra_overlay::Error> {
    let Some((feature, geometry)) = overlay.feature(id)?.zip(overlay.geometry(id)?) else { return Ok(None) };
    let whole = Feature::new(AnyGeometry::new(&geometry), FieldValues::new(overlay, feature.values));
    Ok(Some(OverlayFeature(whole.with_id(id).with_bbox(feature.bounds))))
}

/// An overlay's features at a point: points and then lines, nearest first, and then polygons, smallest first
#[utoipa::path(get, path = "/api/overlays/{overlay}/features", tag = "Overlays", operation_id = "overlayFeaturesAt",
    params(
        ("overlay" = String, Path),
        ("lon" = f64, Query),
        ("lat" = f64, Query),
        ("radius" = Option<f64>, Query, description = "How many metres away a point or a line may be: 0, the default, to 10,000"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 20 by default"),
    ),
    responses((status = 200, body = FeaturesAtPoint, content_type = GEO_JSON), (status = 404, body = Problem)),
)]
pub async fn at_point(context: RequestContext, Path(name): Path<String>, params: Params) -> Result<Response> {
    let overlay = context.overlay(&name)?;
    let point = params.required_point()?;
    let radius_m = params.number("radius")?.unwrap_or(0.0);
    if !(0.0..=MAX_RADIUS_M).contains(&radius_m) {
        return Err(ApiError::invalid("radius", format_args!("expected metres, from 0 to {MAX_RADIUS_M}")));
    }
    let limit = params.count("limit", MAX_RESULTS)?.unwrap_or(DEFAULT_RESULTS) as usize;
    let find = move |file: &Overlay| {
        let listed = |feature: terra_overlay::Feature| {
            let listed = Feature::new(PointGeometry::new(feature.label_point), FieldValues::new(file, feature.values));
            FeatureAtPoint(listed.with_id(feature.id).with_bbox(feature.bounds))
        };
        Ok(file.features_at(point, radius_m, limit)?.into_iter().map(listed).collect())
    };
    let features = context.run(Lane::Small, move |_| overlay.ask(find)).await?;
    Ok(GeoJsonReply(FeaturesAtPoint(FeatureCollection::new(features))).into_response())
}
