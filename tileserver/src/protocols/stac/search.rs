//! STAC item search, by GET and by POST, a page at a time.

use axum::body::{Body, Bytes};
use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value};
use terra_warehouse::SceneId;
use utoipa::ToSchema;

use super::criteria::{Criteria, FILTER_KEYS, SearchParameters, StacSearch};
use super::item::StacItem;
use super::{collection_path, root_link};
use crate::access::RequestContext;
use crate::protocols::metadata::link::Link;
use crate::reply::geo_json::{FeatureCollection, GeoJsonReply};
use crate::reply::{ApiError, GEO_JSON, Result};
use crate::request::Params;
use crate::runtime::Lane;

const SEARCH_PATH: &str = "/stac/search";
/// Room for a county's outline in `intersects`.
const MAX_BODY_BYTES: usize = 2 << 20;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StacItemPage {
    #[serde(flatten)]
    items: FeatureCollection<StacItem>,
    number_returned: usize,
    links: Vec<Link>,
}

/// A search as it came, which the link to the next page repeats.
enum SearchRequest {
    Get { path: String, params: Params },
    Post { body: Map<String, Value> },
}

/// Search the scenes
#[utoipa::path(get, path = "/stac/search", tag = "STAC", operation_id = "stacSearch", params(SearchParameters),
    responses((status = 200, body = StacItemPage, content_type = GEO_JSON)))]
pub async fn by_get(context: RequestContext, params: Params) -> Result<Response> {
    let criteria = Criteria::parse(&context, &params)?;
    let request = SearchRequest::Get { path: SEARCH_PATH.to_owned(), params };
    context.run(Lane::Medium, move |context| page(context, &criteria, request)).await
}

/// Search the scenes, with the parameters as a JSON object
#[utoipa::path(post, path = "/stac/search", tag = "STAC", operation_id = "stacSearchByPost", request_body = StacSearch,
    responses((status = 200, body = StacItemPage, content_type = GEO_JSON)))]
pub async fn by_post(context: RequestContext, body: Body) -> Result<Response> {
    let read = tokio::time::timeout(context.timeout(), axum::body::to_bytes(body, MAX_BODY_BYTES)).await;
    let Ok(Ok(body)) = read else { return Err(ApiError::invalid("body", "expected at most 2 MB, sent promptly")) };
    let search = move |context: &RequestContext| {
        let body = json_object(&body)?;
        let params = body.iter().map(|(key, value)| (key.clone(), as_query_value(value))).collect();
        let criteria = Criteria::parse(context, &params)?;
        page(context, &criteria, SearchRequest::Post { body })
    };
    context.run(Lane::Medium, search).await
}

/// Search one theme's scenes
#[utoipa::path(get, path = "/stac/collections/{theme}/items", tag = "STAC", operation_id = "stacItems",
    params(("theme" = String, Path), SearchParameters),
    responses((status = 200, body = StacItemPage, content_type = GEO_JSON)))]
pub async fn in_collection(context: RequestContext, Path(theme): Path<String>, params: Params) -> Result<Response> {
    let layer = context.layer(&theme)?;
    let mut criteria = Criteria::parse(&context, &params)?;
    criteria.query.themes = vec![layer.theme_name().clone()];
    criteria.query.vintage = layer.selection().vintage;
    let request = SearchRequest::Get { path: format!("{}/items", collection_path(&layer)), params };
    context.run(Lane::Medium, move |context| page(context, &criteria, request)).await
}

fn json_object(body: &Bytes) -> Result<Map<String, Value>> {
    if body.is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(body).map_err(|cause| ApiError::invalid("body", cause))
}

/// A member of a POST's body, as a GET would spell it.
fn as_query_value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(as_query_value).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Blocks.
fn page(context: &RequestContext, criteria: &Criteria, request: SearchRequest) -> Result<Response> {
    let mut items = Vec::new();
    let mut links = vec![root_link(context)];
    let mut last_id = None;
    for scene in context.scenes(criteria.query.clone()) {
        let scene = scene?;
        if !criteria.matches(&scene) {
            continue;
        }
        // Only a match beyond this page shows that there is a next one.
        if items.len() == criteria.limit {
            links.extend(last_id.map(|last_id| request.next_link(context, last_id)));
            break;
        }
        last_id = Some(scene.id);
        items.push(StacItem::new(context, scene)?);
    }
    let page = StacItemPage { number_returned: items.len(), items: FeatureCollection::new(items), links };
    Ok(GeoJsonReply(page).into_response())
}

impl SearchRequest {
    fn next_link(self, context: &RequestContext, after: SceneId) -> Link {
        match self {
            Self::Get { path, params } => {
                let mut query = form_urlencoded::Serializer::new(String::new());
                for key in FILTER_KEYS.into_iter().chain(["limit"]) {
                    if let Some(value) = params.get(key) {
                        query.append_pair(key, value);
                    }
                }
                query.append_pair("after", &after.to_string());
                Link::new(context, "next", GEO_JSON, format_args!("{path}?{}", query.finish()))
            }
            Self::Post { mut body } => {
                body.insert("after".to_owned(), after.to_string().into());
                Link { method: Some("POST"), body: Some(body), ..Link::new(context, "next", GEO_JSON, SEARCH_PATH) }
            }
        }
    }
}
