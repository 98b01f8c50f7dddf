//! The places that the operator wants the map to offer.

use serde::Serialize;
use utoipa::ToSchema;

use crate::access::RequestContext;
use crate::config::FeaturedPlace;
use crate::reply::GEO_JSON;
use crate::reply::geo_json::{Feature, FeatureCollection, GeoJsonReply, PointGeometry};

/// The middle of a place, with the `bbox` of its geometry.
#[derive(Serialize, ToSchema)]
pub struct FeaturedFeature(#[schema(inline)] Feature<PointGeometry, FeaturedProperties>);

#[derive(Serialize, ToSchema)]
struct FeaturedProperties {
    name: String,
    #[schema(required)]
    description: Option<String>,
    #[schema(required)]
    theme: Option<String>,
}

impl FeaturedFeature {
    fn new(place: &FeaturedPlace) -> Self {
        let geometry = PointGeometry::new(place.bounds.unwrapped().centre());
        let properties = FeaturedProperties {
            name: place.name.clone(),
            description: place.description.clone(),
            theme: place.theme.clone(),
        };
        Self(Feature::new(geometry, properties).with_bbox(place.bounds))
    }
}

/// The operator's featured places
#[utoipa::path(get, path = "/api/featured", tag = "Catalog",
    responses((status = 200, body = FeatureCollection<FeaturedFeature>, content_type = GEO_JSON)))]
pub async fn featured(context: RequestContext) -> GeoJsonReply<FeatureCollection<FeaturedFeature>> {
    GeoJsonReply(FeatureCollection::new(context.featured_places().map(FeaturedFeature::new).collect()))
}
