//! What a STAC search asks for.

use geo::{BoundingRect, Geometry, Intersects};
use terra_grid::Bounds;
use terra_warehouse::{Scene, SceneQuery};
use utoipa::{IntoParams, ToSchema};

use crate::access::RequestContext;
use crate::reply::{ApiError, Result};
use crate::request::{Params, Period, params};

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;
/// The parameters that choose scenes. `limit` and `after` choose a page of them.
pub const FILTER_KEYS: [&str; 6] = ["bbox", "intersects", "datetime", "collections", "ids", "tag"];
/// To ignore one of these would give results that look filtered or sorted and are not.
const UNSUPPORTED_KEYS: [&str; 3] = ["filter", "query", "sortby"];

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "describes the parameters, which `Params` reads in any case")]
pub struct SearchParameters {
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

/// The parameters of a search by GET, with arrays in place of commas.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the body, which is read as the parameters are")]
pub struct StacSearch {
    bbox: Option<Vec<f64>>,
    /// Any GeoJSON geometry.
    intersects: Option<serde_json::Value>,
    datetime: Option<String>,
    collections: Option<Vec<String>>,
    ids: Option<Vec<String>>,
    tag: Option<String>,
    limit: Option<u32>,
    after: Option<String>,
}

pub struct Criteria {
    pub query: SceneQuery,
    /// The query holds only the box around this.
    shape: Option<Geometry>,
    /// The length of a page.
    pub limit: usize,
}

impl Criteria {
    pub fn parse(context: &RequestContext, params: &Params) -> Result<Self> {
        if let Some(key) = UNSUPPORTED_KEYS.into_iter().find(|key| params.get(key).is_some()) {
            return Err(ApiError::invalid(key, format_args!("not supported; search by {}", FILTER_KEYS.join(", "))));
        }
        let shape = params.read("intersects", shape)?;
        let bounds = match (params.get("bbox"), &shape) {
            (Some(_), Some(_)) => return Err(ApiError::invalid("intersects", "give this or bbox, not both")),
            (Some(text), None) => Some(bounds(text)?),
            (None, Some(shape)) => Some(bounds_around(shape)?),
            (None, None) => None,
        };
        let period = params.read("datetime", |text| Period::parse("datetime", text))?;
        let mut query = SceneQuery {
            bounds,
            from: period.and_then(|period| period.from),
            to: period.and_then(|period| period.to),
            tag: params.read("tag", tag)?,
            ids: params.get("ids").map(|ids| list(ids).filter_map(|id| id.parse().ok()).collect()),
            after: params.optional("after")?,
            ..SceneQuery::default()
        };
        if let Some(names) = params.get("collections") {
            keep_to_collections(context, &mut query, names)?;
        }
        // The standard has a limit that is too high lowered, not refused.
        let limit = params.count("limit", u32::MAX)?.map_or(DEFAULT_LIMIT, |limit| MAX_LIMIT.min(limit as usize));
        Ok(Self { query, shape, limit })
    }

    /// Whether a scene that the query found is wanted.
    pub fn matches(&self, scene: &Scene) -> bool {
        self.shape.as_ref().is_none_or(|shape| shape.intersects(scene.imagery()))
    }
}

/// A name that is no visible layer's matches nothing, and is no error.
fn keep_to_collections(context: &RequestContext, query: &mut SceneQuery, names: &str) -> Result<()> {
    let layers: Vec<_> = list(names).filter_map(|name| context.layer(name).ok()).collect();
    let Some(first) = layers.first() else {
        // No theme would mean every theme, so ask for no ids.
        query.ids = Some(Vec::new());
        return Ok(());
    };
    query.vintage = first.selection().vintage;
    if layers.iter().any(|layer| layer.selection().vintage != query.vintage) {
        return Err(ApiError::invalid("collections", "give them all the same vintage, or search by datetime"));
    }
    query.themes = layers.iter().map(|layer| layer.theme_name().clone()).collect();
    Ok(())
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim)
}

fn tag(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').ok_or_else(|| ApiError::invalid("tag", "expected KEY=VALUE"))?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

/// Four numbers, or six with heights.
fn bounds(text: &str) -> Result<Bounds> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [west, south, _bottom, east, north, _top] => params::bounds(&[west, south, east, north].join(",")),
        _ => params::bounds(text),
    }
}

fn shape(text: &str) -> Result<Geometry> {
    let geometry: geojson::Geometry = params::parse("intersects", text)?;
    geometry.try_into().map_err(|cause| ApiError::invalid("intersects", cause))
}

fn bounds_around(shape: &Geometry) -> Result<Bounds> {
    let refusal = || ApiError::invalid("intersects", "expected a shape in degrees of longitude and latitude");
    let rect = shape.bounding_rect().ok_or_else(refusal)?;
    Bounds::new(rect.min().x, rect.min().y, rect.max().x, rect.max().y).map_err(|_| refusal())
}
