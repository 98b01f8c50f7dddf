//! GetFeatureInfo: the scene, its date and the height at a pixel.

use std::fmt::Write;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};
use terra_grid::Kind;

use super::{Endpoint, Version, map};
use crate::api::{SceneFacts, geo_json};
use crate::error::{ApiError, Result};
use crate::params::Params;
use crate::pool::Lane;
use crate::visit::{Chosen, Visit};
use crate::xml::escape;

pub const FORMATS: [&str; 4] = ["text/html", "text/plain", "application/json", "application/geo+json"];
const MAX_FEATURES: u32 = 1000;

type Properties = Map<String, Value>;

pub async fn reply(visit: &Visit, endpoint: &Endpoint, version: Version, params: &Params) -> Result<Response> {
    let layers = map::layers(visit, endpoint, params, "QUERY_LAYERS")?;
    let view = map::view(version, params)?;
    let middle = |[name, other]: [&'static str; 2], pixels: u32| {
        let index = params.number(name)?.or(params.number(other)?).ok_or(ApiError::Missing(name))?;
        match (0.0..pixels.into()).contains(&index) {
            true => Ok(index.floor() + 0.5),
            false => Err(ApiError::invalid(name, "the pixel is outside the map")),
        }
    };
    let column = middle(version.pick(["X", "I"], ["I", "X"]), view.width)?;
    let row = middle(version.pick(["Y", "J"], ["J", "Y"]), view.height)?;
    let count = params.count("FEATURE_COUNT", MAX_FEATURES)?.unwrap_or(1) as usize;
    let write = match params.get("INFO_FORMAT").unwrap_or("text/plain").replace(' ', "+").as_str() {
        "text/html" => html,
        "text/plain" => plain,
        "application/json" | "application/geo+json" => features,
        _ => return Err(ApiError::invalid("INFO_FORMAT", format_args!("expected one of {}", FORMATS.join(", ")))),
    };
    visit
        .work(Lane::Small, move |visit| {
            let mut found = Vec::new();
            if let Some(point) = view.lon_lat(column, row)? {
                for layer in layers.iter().rev() {
                    found.extend(describe(visit, layer, point, count)?);
                }
            }
            Ok(write(&found))
        })
        .await
}

fn describe(visit: &Visit, layer: &Chosen, [lon, lat]: [f64; 2], count: usize) -> Result<Vec<Properties>> {
    let mut found = Vec::new();
    for scene in terra_mosaic::scenes_at(layer.snapshot(), layer.selection(), lon, lat)?.iter().take(count) {
        let Ok(Value::Object(mut properties)) = serde_json::to_value(SceneFacts::new(scene, layer.kind())) else {
            continue;
        };
        properties.remove("tags");
        properties.retain(|_, value| !value.is_null());
        properties.insert("scene".to_owned(), json!(scene.id.to_string()));
        // The height that the layer shows comes from the scene on top.
        if found.is_empty()
            && layer.kind() == Kind::Relief
            && let Some(metres) = crate::api::elevation::metres(visit, layer, [lon, lat])?
        {
            properties.insert("height_m".to_owned(), json!(metres));
        }
        found.push(properties);
    }
    Ok(found)
}

fn features(found: &[Properties]) -> Response {
    let feature = |properties: &Properties| json!({"type": "Feature", "id": properties["scene"], "geometry": null, "properties": properties});
    let mut reply = geo_json(found.iter().map(feature).collect());
    reply.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static("application/json"));
    reply
}

fn plain(found: &[Properties]) -> Response {
    let mut text = String::new();
    for properties in found {
        for (key, value) in properties {
            let _ = writeln!(text, "{key} = {}", shown(value).replace(char::is_control, " "));
        }
        text.push('\n');
    }
    text.into_response()
}

fn html(found: &[Properties]) -> Response {
    let mut page = "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>Terra</title>\n".to_owned();
    for properties in found {
        page += "<table>\n";
        for (key, value) in properties {
            let _ = writeln!(page, "<tr><th align=\"left\">{key}</th><td>{}</td></tr>", escape(&shown(value)));
        }
        page += "</table>\n";
    }
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, "default-src 'none'")];
    (headers, page).into_response()
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
