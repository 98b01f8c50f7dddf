//! GetFeatureInfo: the scene, its date and the height or value at a pixel.

use std::fmt::Write;

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;
use terra_grid::Kind;
use utoipa::ToSchema;

use super::map_request::MapRequest;
use super::version::Version;
use crate::access::{RequestContext, VisibleLayer};
use crate::reply::geo_json::{Feature, FeatureCollection};
use crate::reply::public_text::public_name;
use crate::reply::{ApiError, GEO_JSON, JSON, Result, xml};
use crate::request::Params;
use crate::runtime::Lane;

const HTML: &str = "text/html";
const PLAIN_TEXT: &str = "text/plain";
pub const INFO_FORMATS: [&str; 4] = [HTML, PLAIN_TEXT, JSON, GEO_JSON];
/// Of each layer. Far more scenes than ever lie on one point.
const MAX_FEATURES: u32 = 1000;

enum InfoFormat {
    Html,
    PlainText,
    GeoJson,
}

/// One scene at the pixel.
#[derive(Serialize, ToSchema)]
struct SceneInfo {
    #[serde(skip_serializing_if = "Option::is_none")]
    attribution: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    captured: Option<String>,
    /// In place of `value`, for the change between two dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<f64>,
    /// The same in place of `height_m`.
    #[serde(skip_serializing_if = "Option::is_none")]
    change_m: Option<f64>,
    crs: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    height_m: Option<f64>,
    kind: &'static str,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    quantity: Option<String>,
    resolution_m: f64,
    scale: u8,
    /// Its id.
    scene: String,
    theme: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    vintage: String,
}

pub async fn reply(request: &MapRequest<'_>) -> Result<Response> {
    let layers = request.at_its_time(request.named_layers("QUERY_LAYERS")?)?;
    let view = request.view()?;
    let column = pixel_centre(request, |version| version.pick("X", "I"), view.width)?;
    let row = pixel_centre(request, |version| version.pick("Y", "J"), view.height)?;
    let count = request.params.count("FEATURE_COUNT", MAX_FEATURES)?.unwrap_or(1) as usize;
    let format = InfoFormat::of(request.params)?;
    let identify = move |_: &RequestContext| {
        let mut scenes = Vec::new();
        if let Some(point) = view.lon_lat(column, row)? {
            for layer in layers.iter().rev() {
                scenes.extend(scenes_at(layer, point, count)?);
            }
        }
        match format {
            InfoFormat::Html => html(&scenes),
            InfoFormat::PlainText => plain_text(&scenes),
            InfoFormat::GeoJson => Ok(geo_json(scenes)),
        }
    };
    request.context.run(Lane::Small, identify).await
}

impl InfoFormat {
    fn of(params: &Params) -> Result<Self> {
        // A `+` that a client did not escape arrives as a space.
        match params.get("INFO_FORMAT").unwrap_or(PLAIN_TEXT).replace(' ', "+").as_str() {
            HTML => Ok(Self::Html),
            PLAIN_TEXT => Ok(Self::PlainText),
            JSON | GEO_JSON => Ok(Self::GeoJson),
            _ => Err(ApiError::invalid("INFO_FORMAT", format_args!("expected one of {}", INFO_FORMATS.join(", ")))),
        }
    }
}

/// The middle of the pixel along one axis, whose parameter has another name in each version.
fn pixel_centre(request: &MapRequest, name_in: fn(Version) -> &'static str, pixels: u32) -> Result<f64> {
    let name = name_in(request.version);
    let index = request.params.number(name)?;
    let index_by_other_name = request.params.number(name_in(request.version.other()))?;
    let index = index.or(index_by_other_name).ok_or(ApiError::Missing(name))?;
    if !(0.0..f64::from(pixels)).contains(&index) {
        return Err(ApiError::invalid(name, "the pixel is outside the map"));
    }
    Ok(index.floor() + 0.5)
}

/// Up to `count`, the one on top first.
fn scenes_at(layer: &VisibleLayer, point: [f64; 2], count: usize) -> Result<Vec<SceneInfo>> {
    let is_change = layer.selection().is_difference();
    let mut found = Vec::new();
    for scene in layer.scenes_at(point)?.into_iter().take(count) {
        // The number that the layer shows comes from the scene on top.
        let number = if found.is_empty() && layer.kind().holds_numbers() { layer.value(point)? } else { None };
        let height = number.filter(|_| layer.kind() == Kind::Relief);
        let value = number.filter(|_| layer.kind() == Kind::Values);
        found.push(SceneInfo {
            attribution: scene.attribution,
            captured: scene.captured.map(|date| date.to_string()),
            change: value.filter(|_| is_change),
            change_m: height.filter(|_| is_change),
            crs: public_name(scene.crs),
            height_m: height.filter(|_| !is_change),
            kind: layer.kind().as_str(),
            name: scene.name,
            quantity: value.and(layer.quantity()).map(str::to_owned),
            resolution_m: scene.resolution_m,
            scale: scene.scale.get(),
            scene: scene.id.to_string(),
            theme: scene.layer.theme.to_string(),
            unit: value.and(layer.unit()).map(str::to_owned),
            value: value.filter(|_| !is_change),
            vintage: scene.layer.vintage.to_string(),
        });
    }
    Ok(found)
}

/// Features with a null geometry, as `application/json` whichever type was asked for.
fn geo_json(scenes: Vec<SceneInfo>) -> Response {
    let feature = |info: SceneInfo| {
        let id = info.scene.clone();
        Feature::new((), info).with_id(id)
    };
    Json(FeatureCollection::new(scenes.into_iter().map(feature).collect())).into_response()
}

fn plain_text(scenes: &[SceneInfo]) -> Result<Response> {
    let mut text = String::new();
    for scene in scenes {
        for (name, value) in scene.rows()? {
            let _ = writeln!(text, "{name} = {}", value.replace(char::is_control, " "));
        }
        text.push('\n');
    }
    Ok(text.into_response())
}

fn html(scenes: &[SceneInfo]) -> Result<Response> {
    let mut page = "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>Terra</title>\n".to_owned();
    for scene in scenes {
        page += "<table>\n";
        for (name, value) in scene.rows()? {
            let _ = writeln!(page, "<tr><th align=\"left\">{name}</th><td>{}</td></tr>", xml::escape(&value));
        }
        page += "</table>\n";
    }
    let headers =
        [(header::CONTENT_TYPE, "text/html; charset=utf-8"), (header::CONTENT_SECURITY_POLICY, "default-src 'none'")];
    Ok((headers, page).into_response())
}

impl SceneInfo {
    /// Each field's name and value as the JSON has them, so that every format says the same.
    fn rows(&self) -> Result<Vec<(String, String)>> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else {
            return Err(ApiError::internal("a scene's information is not a JSON object"));
        };
        let row = |(name, value)| match value {
            Value::String(text) => (name, text),
            number => (name, number.to_string()),
        };
        Ok(fields.into_iter().map(row).collect())
    }
}
