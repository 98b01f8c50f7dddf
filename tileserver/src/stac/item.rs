//! A scene as a STAC item.

use serde_json::{Map, Value, json};
use terra_warehouse::Scene;

use super::{STAC_VERSION, collection_path};
use crate::api::cutout::MAX_SQUARE_PIXELS;
use crate::api::{GEO_JSON, SceneFacts, geometry};
use crate::error::Result;
use crate::link::{self, JSON};
use crate::time;
use crate::visit::Visit;

/// STAC requires a time of every item. For an undated scene, this is all that is known.
const ANY_TIME: [&str; 2] = ["1800-01-01T00:00:00Z", "2199-12-31T23:59:59Z"];

pub fn of(visit: &Visit, scene: &Scene) -> Result<Value> {
    let theme = visit.choose(scene.layer.theme.as_str())?;
    let collection = collection_path(&theme);
    let dates = time::instants(scene.captured.unwrap_or(scene.layer.vintage));
    let [start, end] = dates.clone().unwrap_or(ANY_TIME.map(str::to_owned));
    let mut properties = json!({
        "title": scene.name,
        // Many clients can sort and show only this one.
        "datetime": dates.map(|[start, _]| start),
        "start_datetime": start,
        "end_datetime": end,
        "gsd": scene.resolution_m,
        "terra:width": scene.width,
        "terra:height": scene.height,
        "terra:zones": scene.zones,
    });
    let facts = match json!(SceneFacts::new(scene, theme.kind())) {
        Value::Object(facts) => facts,
        _ => Map::new(),
    };
    for (key, value) in facts.into_iter().chain([("datum_shift".to_owned(), json!(scene.datum_shift))]) {
        if !value.is_null() && !matches!(key.as_str(), "theme" | "name" | "resolution_m") {
            properties[format!("terra:{key}")] = value;
        }
    }

    let layer = format!("{}@{}", scene.layer.theme, scene.layer.vintage);
    let cutout = |format: &str, pixels: u32| {
        visit.link(format_args!(
            "/api/cutout?theme={layer}&bbox={}&format={format}&width={pixels}&height={pixels}",
            scene.bounds
        ))
    };
    Ok(json!({
        "type": "Feature",
        "stac_version": STAC_VERSION,
        "id": scene.id.to_string(),
        "collection": scene.layer.theme,
        "bbox": scene.bounds,
        "geometry": geometry(&scene.footprint),
        "properties": properties,
        "assets": {
            "cutout": {
                "href": cutout("tif", MAX_SQUARE_PIXELS),
                "type": "image/tiff; application=geotiff",
                "title": "The vintage's mosaic over this scene, reduced if it is large",
                "roles": ["visual"],
            },
            "thumbnail": {"href": cutout("jpg", 256), "type": "image/jpeg", "roles": ["thumbnail"]},
        },
        "links": [
            link::to(visit, "self", GEO_JSON, format_args!("{collection}/items/{}", scene.id)),
            link::to(visit, "root", JSON, "/stac"),
            link::to(visit, "parent", JSON, &collection),
            link::to(visit, "collection", JSON, &collection),
            link::to(visit, "xyz", "image/png", format_args!("/xyz/{layer}/{{z}}/{{x}}/{{y}}.png")),
        ],
    }))
}
