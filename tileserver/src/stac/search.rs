//! STAC item search, by GET and by POST.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use geo::{BoundingRect, Geometry, Intersects};
use serde_json::{Map, Value, json};
use terra_grid::Bounds;
use terra_warehouse::{Scene, SceneQuery};
use utoipa::IntoParams;

use super::item;
use crate::api::{GEO_JSON, meets};
use crate::error::{ApiError, Result};
use crate::link::{self, JSON};
use crate::params::{self, Params};
use crate::pool::Lane;
use crate::time::Period;
use crate::visit::Visit;

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;
const MAX_BODY_BYTES: usize = 2 << 20;
const KEYS: [&str; 8] = ["bbox", "intersects", "datetime", "collections", "ids", "tag", "limit", "after"];
/// To ignore one of these would give results that look filtered or sorted and are not.
const UNSUPPORTED: [&str; 3] = ["filter", "query", "sortby"];

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the parameters, which `Params` reads in any case")]
struct Parameters {
    /// West, south, east and north, in degrees.
    bbox: Option<String>,
    /// A GeoJSON geometry, in place of `bbox`.
    intersects: Option<String>,
    /// A time, or `start/end` with `..` for an open end. Undated scenes never match.
    datetime: Option<String>,
    /// Themes, with commas between them.
    collections: Option<String>,
    /// Scenes, with commas between them.
    ids: Option<String>,
    /// `KEY=VALUE`, from the file's own metadata.
    tag: Option<String>,
    /// The page's length: 100 by default, and at most 1000.
    limit: Option<u32>,
    /// Where the page starts. The `next` link sets it.
    after: Option<String>,
}

/// Search the scenes
#[utoipa::path(get, path = "/stac/search", tag = "STAC", operation_id = "stacSearch", params(Parameters),
    responses((status = 200, description = "A page of items", body = Object, content_type = "application/geo+json")))]
pub async fn by_get(visit: Visit, params: Params) -> Result<Response> {
    let search = Search::parse(&visit, &params)?;
    page(&visit, search, move |visit, after| next_by_get(visit, "/stac/search", &params, after)).await
}

/// Search the scenes, with the parameters as a JSON object
#[utoipa::path(post, path = "/stac/search", tag = "STAC", operation_id = "stacSearchByPost", request_body = Object,
    responses((status = 200, description = "A page of items", body = Object, content_type = "application/geo+json")))]
pub async fn by_post(visit: Visit, body: Body) -> Result<Response> {
    let read = tokio::time::timeout(visit.app().config.timeout, axum::body::to_bytes(body, MAX_BODY_BYTES)).await;
    let Ok(Ok(body)) = read else { return Err(ApiError::invalid("body", "expected at most 2 MB, sent promptly")) };
    let parse = move |visit: &Visit| {
        let body = if body.is_empty() { Ok(Map::new()) } else { serde_json::from_slice(&body) };
        let body: Map<String, Value> = body.map_err(|cause| ApiError::invalid("body", cause))?;
        let params = body.iter().map(|(key, value)| (key.clone(), as_in_a_query(value))).collect();
        Ok((Search::parse(visit, &params)?, body))
    };
    let (search, mut body) = visit.work(Lane::Medium, parse).await?;
    let next = move |visit: &Visit, after: String| {
        body.insert("after".to_owned(), after.into());
        let mut link = link::to(visit, "next", GEO_JSON, "/stac/search");
        (link["method"], link["body"]) = ("POST".into(), body.into());
        link
    };
    page(&visit, search, next).await
}

/// Search one theme's scenes
#[utoipa::path(get, path = "/stac/collections/{theme}/items", tag = "STAC", operation_id = "stacItems",
    params(("theme" = String, Path), Parameters),
    responses((status = 200, description = "A page of items", body = Object, content_type = "application/geo+json")))]
pub async fn in_collection(visit: Visit, Path(theme): Path<String>, params: Params) -> Result<Response> {
    let theme = visit.choose(&theme)?;
    let mut search = Search::parse(&visit, &params)?;
    (search.query.themes, search.query.vintage) = (vec![theme.name().clone()], theme.selection().vintage);
    let path = format!("{}/items", super::collection_path(&theme));
    page(&visit, search, move |visit, after| next_by_get(visit, &path, &params, after)).await
}

fn as_in_a_query(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(as_in_a_query).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn next_by_get(visit: &Visit, path: &str, params: &Params, after: String) -> Value {
    let kept = KEYS.iter().filter(|key| **key != "after").filter_map(|key| Some((key, params.get(key)?)));
    let query =
        form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).append_pair("after", &after).finish();
    link::to(visit, "next", GEO_JSON, format_args!("{path}?{query}"))
}

struct Search {
    /// What the index can answer. It compares boxes, so the footprints are tested afterwards.
    query: SceneQuery,
    shape: Option<Geometry>,
    limit: usize,
}

impl Search {
    fn parse(visit: &Visit, params: &Params) -> Result<Self> {
        if let Some(key) = UNSUPPORTED.into_iter().find(|key| params.get(key).is_some()) {
            return Err(ApiError::invalid(key, format_args!("not supported; search by {}", KEYS[..6].join(", "))));
        }
        let shape = params.get("intersects").map(shape).transpose()?;
        let bounds = match (params.get("bbox"), &shape) {
            (Some(_), Some(_)) => return Err(ApiError::invalid("intersects", "give this or bbox, not both")),
            (Some(text), None) => Some(bounds(text)?),
            (None, Some(shape)) => Some(bounds_around(shape)?),
            (None, None) => None,
        };
        let period = params.get("datetime").map(|text| Period::parse("datetime", text)).transpose()?;
        let tag = |text: &str| match text.split_once('=') {
            Some((key, value)) => Ok((key.trim().to_owned(), value.trim().to_owned())),
            None => Err(ApiError::invalid("tag", "expected KEY=VALUE")),
        };
        let list = |key| params.get(key).map(|text| text.split(',').map(str::trim));
        let mut query = SceneQuery {
            bounds,
            from: period.and_then(|period| period.from),
            to: period.and_then(|period| period.to),
            tag: params.get("tag").map(tag).transpose()?,
            ids: list("ids").map(|ids| ids.filter_map(|id| id.parse().ok()).collect()),
            after: params.optional("after")?,
            ..SceneQuery::default()
        };
        if let Some(names) = list("collections") {
            let chosen: Vec<_> = names.filter_map(|name| visit.choose(name).ok()).collect();
            query.themes = chosen.iter().map(|theme| theme.name().clone()).collect();
            query.vintage = chosen.first().and_then(|theme| theme.selection().vintage);
            if chosen.iter().any(|theme| theme.selection().vintage != query.vintage) {
                return Err(ApiError::invalid("collections", "give them all the same vintage, or search by datetime"));
            }
            if query.themes.is_empty() {
                query.ids = Some(Vec::new());
            }
        }
        // The standard has a limit that is too high lowered, not refused.
        let limit = params.count("limit", u32::MAX)?.map_or(DEFAULT_LIMIT, |limit| MAX_LIMIT.min(limit as usize));
        Ok(Self { query, shape, limit })
    }

    fn matches(&self, scene: &Scene) -> bool {
        match (&self.shape, &self.query.bounds) {
            (Some(shape), _) => shape.intersects(&scene.footprint),
            (None, bounds) => bounds.is_none_or(|bounds| meets(scene, &bounds)),
        }
    }
}

/// Four numbers, or six with heights.
fn bounds(text: &str) -> Result<Bounds> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [west, south, _, east, north, _] => params::bounds(params::corners(&[west, south, east, north].join(","))?),
        _ => params::bounds(params::corners(text)?),
    }
}

fn shape(text: &str) -> Result<Geometry> {
    let geometry: geojson::Geometry = params::parse("intersects", text)?;
    geometry.try_into().map_err(|cause| ApiError::invalid("intersects", cause))
}

fn bounds_around(shape: &Geometry) -> Result<Bounds> {
    let bounds =
        shape.bounding_rect().and_then(|rect| Bounds::new(rect.min().x, rect.min().y, rect.max().x, rect.max().y).ok());
    bounds.ok_or_else(|| ApiError::invalid("intersects", "expected a shape in degrees of longitude and latitude"))
}

async fn page(
    visit: &Visit,
    search: Search,
    next: impl FnOnce(&Visit, String) -> Value + Send + 'static,
) -> Result<Response> {
    let find = move |visit: &Visit| {
        let found = visit
            .scenes(search.query.clone())
            .filter(|scene| scene.as_ref().map_or(true, |scene| search.matches(scene)));
        let mut scenes = found.take(search.limit + 1).collect::<Result<Vec<_>>>()?;
        let mut links = vec![link::to(visit, "root", JSON, "/stac")];
        if scenes.len() > search.limit {
            scenes.pop();
            links.extend(scenes.last().map(|last| next(visit, last.id.to_string())));
        }
        let mut page = json!({"type": "FeatureCollection", "numberReturned": scenes.len(), "links": links});
        page["features"] = scenes.iter().map(|scene| item::of(visit, scene)).collect::<Result<_>>()?;
        Ok(([(header::CONTENT_TYPE, GEO_JSON)], Json(page)).into_response())
    };
    visit.work(Lane::Medium, find).await
}
