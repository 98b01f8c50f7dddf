//! The gazetteer's routes: search, and the names near a point.

use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_gazetteer::{Filter, Gazetteer, Place, ReverseOrder, ReverseSearch, Search};
use terra_grid::{Bounds, ThemeName};
use utoipa::ToSchema;

use super::overlays::search::{FeatureReference, Found, SearchedOverlays, add_imagery, merge};
use crate::access::RequestContext;
use crate::reply::geo_json::{Feature, FeatureCollection, GeoJsonReply, PointGeometry};
use crate::reply::{ApiError, GEO_JSON, Problem, Result};
use crate::request::{Params, params};
use crate::runtime::Lane;

const DEFAULT_RESULTS: u32 = 10;
const MAX_RESULTS: u32 = 500;

#[derive(Serialize, ToSchema)]
pub struct PlaceCollection {
    /// How to import names, until some are.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    notice: Option<String>,
    #[serde(flatten)]
    places: FeatureCollection<PlaceFeature>,
}

#[derive(Serialize, ToSchema)]
pub struct NearestPlaces {
    /// Where the point is, in words. Null if no town is known.
    #[schema(required)]
    caption: Option<String>,
    #[serde(flatten)]
    places: PlaceCollection,
}

#[derive(Serialize, ToSchema)]
struct PlaceFeature(#[schema(inline)] Feature<PointGeometry, PlaceProperties>);

#[derive(Serialize, ToSchema)]
struct PlaceProperties {
    name: String,
    label: String,
    kind: String,
    #[schema(required)]
    population: Option<u32>,
    zoom: u8,
    #[schema(value_type = Vec<String>)]
    themes: Vec<ThemeName>,
    #[schema(required)]
    credit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    distance_m: Option<f64>,
    /// For a place of the kind `feature`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    overlay: Option<FeatureReference>,
}

impl PlaceCollection {
    fn new(places: impl IntoIterator<Item = impl Into<Found>>, notice: Option<String>) -> Self {
        let features = places.into_iter().map(|place| PlaceFeature::new(place.into()));
        Self { notice, places: FeatureCollection::new(features.collect()) }
    }
}

/// `findable` is what can be found without names.
fn notice(context: &RequestContext, gazetteer: &Gazetteer, findable: &str) -> Option<String> {
    let advice = context.advice_for_caller().import_places;
    gazetteer.is_empty().then(|| format!("No place names are imported yet, so only {findable} can be found. {advice}"))
}

impl PlaceFeature {
    fn new(Found { place, feature: overlay }: Found) -> Self {
        let Place { id, name, label, kind, lon, lat, population, zoom, themes, credit, distance_m } = place;
        let properties = PlaceProperties { name, label, kind, population, zoom, themes, credit, distance_m, overlay };
        Self(Feature::new(PointGeometry::new([lon, lat]), properties).with_id(id))
    }
}

/// Places by name or coordinates, and features by their searched fields; or the most important places in a box
#[utoipa::path(get, path = "/api/places", tag = "Places",
    params(
        ("q" = Option<String>, Query, description = "What has been typed so far, up to 200 characters"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 10 by default"),
        ("near" = Option<String>, Query, description = "`LON,LAT`: lifts the places near this point"),
        ("bbox" = Option<String>, Query, description = "`W,S,E,N`: only places in this box; without `q`, all of them"),
        ("kind" = Option<String>, Query, description = "Only these kinds, as in `town,summit`"),
        ("imagery" = Option<bool>, Query, description = "Only places that have imagery"),
    ),
    responses((status = 200, body = PlaceCollection, content_type = GEO_JSON), (status = 400, body = Problem)),
)]
pub async fn search(context: RequestContext, params: Params) -> Result<Response> {
    let filter = filter(&params)?;
    let limit = limit(&params)?;
    let near = params.read("near", near)?;
    let find = move |context: &RequestContext| {
        let home = context.home_system()?;
        let search = Search { text: params.get("q").unwrap_or_default(), near, limit, home: home.as_deref() };
        let overlays = SearchedOverlays::of(context)?;
        let mut features = overlays.search(&search, &filter)?;
        let findable = if overlays.is_empty() { "coordinates" } else { "coordinates and the features of overlays" };
        context.ask_gazetteer(|gazetteer, imagery| {
            let places = match params.get("q") {
                None if filter.bounds.is_some() => gazetteer.most_important(limit, &filter, imagery)?,
                _ => gazetteer.search(&search, &filter, imagery)?,
            };
            add_imagery(&mut features, &filter, imagery);
            imagery.check()?;
            let found = merge(search.text, places, features, limit);
            Ok(GeoJsonReply(PlaceCollection::new(found, notice(context, gazetteer, findable))).into_response())
        })
    };
    context.run(Lane::Small, find).await
}

/// The places nearest a point, and a caption for it
#[utoipa::path(get, path = "/api/places/nearest", tag = "Places",
    params(
        ("lon" = f64, Query),
        ("lat" = f64, Query),
        ("radius" = Option<f64>, Query, description = "Only places within this many metres"),
        ("order" = Option<String>, Query, description = "`distance` (the default), or `importance` within `radius`"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 10 by default"),
        ("kind" = Option<String>, Query, description = "Only these kinds, as in `town,summit`"),
        ("imagery" = Option<bool>, Query, description = "Only places that have imagery"),
    ),
    responses((status = 200, body = NearestPlaces, content_type = GEO_JSON), (status = 400, body = Problem)),
)]
pub async fn nearest(context: RequestContext, params: Params) -> Result<Response> {
    let point = params.required_point()?;
    let radius_m = params.number("radius")?;
    if radius_m.is_some_and(|metres| metres < 0.0) {
        return Err(ApiError::invalid("radius", "expected metres, from 0 up"));
    }
    let order = match params.keyword("order").as_deref() {
        None | Some("distance") => ReverseOrder::Distance,
        Some("importance") if radius_m.is_none() => return Err(ApiError::Missing("radius")),
        Some("importance") => ReverseOrder::Importance,
        Some(_) => return Err(ApiError::invalid("order", "expected distance or importance")),
    };
    let filter = filter(&params)?;
    let search = ReverseSearch { point, radius_m, order, limit: limit(&params)? };
    let find = move |context: &RequestContext| {
        context.ask_gazetteer(|gazetteer, imagery| {
            let notice = notice(context, gazetteer, "coordinates");
            let places = PlaceCollection::new(gazetteer.reverse(&search, &filter, imagery)?, notice);
            Ok(GeoJsonReply(NearestPlaces { caption: gazetteer.caption(point)?, places }).into_response())
        })
    };
    context.run(Lane::Small, find).await
}

fn limit(params: &Params) -> Result<usize> {
    Ok(params.count("limit", MAX_RESULTS)?.unwrap_or(DEFAULT_RESULTS) as usize)
}

fn filter(params: &Params) -> Result<Filter> {
    let only_with_imagery = match params.keyword("imagery").as_deref() {
        None | Some("false" | "0") => false,
        Some("true" | "1") => true,
        Some(_) => return Err(ApiError::invalid("imagery", "expected true or false")),
    };
    let kinds = params.get("kind").unwrap_or_default().split_terminator(',').map(str::to_owned).collect();
    Ok(Filter { bounds: params.bounds()?, kinds, only_with_imagery })
}

pub(super) fn near(text: &str) -> Result<[f64; 2]> {
    let refusal = || ApiError::invalid("near", "expected longitude,latitude in degrees");
    let (lon, lat) = text.split_once(',').ok_or_else(refusal)?;
    let lon = params::number("near", lon)?;
    let lat = params::number("near", lat)?;
    if !Bounds::WORLD.contains(lon, lat) {
        return Err(refusal());
    }
    Ok([lon, lat])
}
