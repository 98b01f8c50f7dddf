//! The gazetteer's routes: search, and the names near a point.

use std::sync::Arc;
use std::thread;

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde::Serialize;
use terra_gazetteer::{ATTACHMENT, Filter, Footprints, Gazetteer, HOW_TO_IMPORT, Imagery, Nearby, Place, Search};
use terra_grid::{Bounds, ThemeName};
use terra_warehouse::{Digest, Snapshot};
use utoipa::ToSchema;

use crate::api::GEO_JSON;
use crate::app::App;
use crate::error::{ApiError, Problem, Result};
use crate::params::{self, Params};
use crate::pool::Lane;
use crate::visit::Visit;

const DEFAULT_LIMIT: u32 = 10;
const MOST_RESULTS: u32 = 500;

/// The open gazetteer. It is keyed by its content, so it outlives the commits that only change imagery.
#[derive(Default)]
pub struct Places(Mutex<Option<(Digest, Arc<Gazetteer>)>>);

impl Places {
    /// Opens the gazetteer in the background, so that neither the server's start nor the first search waits for it.
    pub fn prepare(app: &Arc<App>) {
        let app = app.clone();
        thread::spawn(move || app.places.of(&app.edition().snapshot).map_err(ApiError::storage).map(drop));
    }

    /// Blocks.
    pub fn of(&self, snapshot: &Snapshot) -> Result<Arc<Gazetteer>, terra_gazetteer::Error> {
        let Some(id) = snapshot.attachment_id(ATTACHMENT) else { return Ok(Arc::default()) };
        let mut open = self.0.lock();
        if let Some((_, gazetteer)) = open.as_ref().filter(|(open_id, _)| *open_id == id) {
            return Ok(gazetteer.clone());
        }
        let gazetteer = Arc::new(Gazetteer::of(snapshot)?);
        *open = Some((id, gazetteer.clone()));
        let cold = gazetteer.clone();
        thread::spawn(move || cold.warm().map_err(ApiError::storage));
        Ok(gazetteer)
    }
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename = "FeatureCollection")]
struct PlaceCollection {
    /// How to import names, until some are.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    /// Only in replies about a point, and null if no town is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<Option<String>>,
    features: Vec<PlaceFeature>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename = "Feature")]
struct PlaceFeature {
    id: String,
    geometry: PlacePoint,
    properties: PlaceProperties,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename = "Point")]
struct PlacePoint {
    coordinates: [f64; 2],
}

#[derive(Serialize, ToSchema)]
struct PlaceProperties {
    name: String,
    label: String,
    kind: String,
    population: Option<u32>,
    zoom: u8,
    #[schema(value_type = Vec<String>)]
    themes: Vec<ThemeName>,
    credit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_m: Option<f64>,
}

impl From<Place> for PlaceFeature {
    fn from(place: Place) -> Self {
        let Place { id, name, label, kind, lon, lat, population, zoom, themes, credit, distance_m } = place;
        let properties = PlaceProperties { name, label, kind, population, zoom, themes, credit, distance_m };
        Self { id, geometry: PlacePoint { coordinates: [lon, lat] }, properties }
    }
}

/// Places by name or coordinates, or the most important ones in a box
#[utoipa::path(get, path = "/api/places", tag = "Places",
    params(
        ("q" = Option<String>, Query, description = "What has been typed so far, up to 200 characters"),
        ("limit" = Option<u32>, Query, description = "1 to 500; 10 by default"),
        ("near" = Option<String>, Query, description = "`LON,LAT`: lifts the places near this point"),
        ("bbox" = Option<String>, Query, description = "`W,S,E,N`: only places in this box; without `q`, all of them"),
        ("kind" = Option<String>, Query, description = "Only these kinds, as in `town,summit`"),
        ("imagery" = Option<bool>, Query, description = "Only places that have imagery"),
    ),
    responses(
        (status = 200, body = PlaceCollection, content_type = "application/geo+json"),
        (status = 400, body = Problem),
    ),
)]
pub async fn search(visit: Visit, params: Params) -> Result<Response> {
    let (filter, limit) = (filter(&params)?, limit(&params)?);
    let near = params.get("near").map(near).transpose()?;
    let text = params.get("q").map(str::to_owned);
    answer(visit, move |gazetteer, imagery| {
        let places = match text {
            None if filter.bounds.is_some() => gazetteer.foremost(limit, &filter, imagery)?,
            _ => gazetteer.search(
                &Search { text: text.as_deref().unwrap_or_default(), near, limit },
                &filter,
                imagery,
            )?,
        };
        Ok((places, None))
    })
    .await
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
    responses(
        (status = 200, body = PlaceCollection, content_type = "application/geo+json"),
        (status = 400, body = Problem),
    ),
)]
pub async fn nearest(visit: Visit, params: Params) -> Result<Response> {
    let point = params.point()?.ok_or(ApiError::Missing("lon"))?;
    let radius_m = params.number("radius")?;
    if radius_m.is_some_and(|metres| metres < 0.0) {
        return Err(ApiError::invalid("radius", "expected metres, from 0 up"));
    }
    let by_importance = match params.get("order").map(str::to_ascii_lowercase).as_deref() {
        None | Some("distance") => false,
        Some("importance") => radius_m.map(|_| true).ok_or(ApiError::Missing("radius"))?,
        Some(_) => return Err(ApiError::invalid("order", "expected distance or importance")),
    };
    let (filter, nearby) = (filter(&params)?, Nearby { point, radius_m, by_importance, limit: limit(&params)? });
    answer(visit, move |gazetteer, imagery| {
        Ok((gazetteer.nearby(&nearby, &filter, imagery)?, Some(gazetteer.caption(point)?)))
    })
    .await
}

type Found = Result<(Vec<Place>, Option<Option<String>>), terra_gazetteer::Error>;

/// Asks the gazetteer on the pool. It learns only of the themes that this visit may see, so a private theme can neither
/// be listed nor lift a place.
async fn answer(visit: Visit, ask: impl FnOnce(&Gazetteer, &Imagery) -> Found + Send + 'static) -> Result<Response> {
    let work = move |visit: &Visit| {
        let themes: Vec<_> = visit.themes().collect();
        let imagery: Imagery = themes
            .iter()
            .map(|theme| Ok((theme.snapshot(), theme.memo("footprints", || Ok(Footprints::new(theme.summary())))?)))
            .collect::<Result<_>>()?;
        let gazetteer = visit.gazetteer()?;
        let (places, caption) = ask(&gazetteer, &imagery).map_err(|error| match error {
            terra_gazetteer::Error::QueryTooLong => ApiError::invalid("q", error),
            _ => {
                // The next request opens it again, from a mirror that has it whole.
                visit.app().places.0.lock().take();
                ApiError::storage(error)
            }
        })?;
        let features = places.into_iter().map(PlaceFeature::from).collect();
        let collection = PlaceCollection { notice: gazetteer.is_empty().then_some(HOW_TO_IMPORT), caption, features };
        Ok(([(header::CONTENT_TYPE, GEO_JSON)], Json(collection)).into_response())
    };
    visit.work(Lane::Small, work).await
}

fn limit(params: &Params) -> Result<usize> {
    Ok(params.count("limit", MOST_RESULTS)?.unwrap_or(DEFAULT_LIMIT) as usize)
}

fn filter(params: &Params) -> Result<Filter> {
    let only_with_imagery = match params.get("imagery").map(str::to_ascii_lowercase).as_deref() {
        None | Some("false" | "0") => false,
        Some("true" | "1") => true,
        Some(_) => return Err(ApiError::invalid("imagery", "expected true or false")),
    };
    let kinds =
        params.get("kind").into_iter().flat_map(|kinds| kinds.split_terminator(',')).map(str::to_owned).collect();
    Ok(Filter { bounds: params.bounds()?, kinds, only_with_imagery })
}

fn near(text: &str) -> Result<[f64; 2]> {
    let refusal = || ApiError::invalid("near", "expected longitude,latitude in degrees");
    let (lon, lat) = text.split_once(',').ok_or_else(refusal)?;
    let (lon, lat) = (params::number("near", lon)?, params::number("near", lat)?);
    Bounds::WORLD.contains(lon, lat).then_some([lon, lat]).ok_or_else(refusal)
}
