//! The features of GeoJSON, which may be one feature or a bare geometry.

use geo::Geometry;
use geojson::GeoJson;
use geojson::feature::Id;
use serde_json::Value;
use terra_grid::Crs;

use super::{FeatureLayer, name_among};
use crate::{Error, Result};

pub fn read(text: &str) -> Result<FeatureLayer> {
    let not_geojson = |cause: &dyn ToString| Error::NotGeoJson(cause.to_string());
    let json: Value = serde_json::from_str(text).map_err(|cause| not_geojson(&cause))?;
    // QGIS and ogr2ogr write a projected layer as it is, and name its system in this member.
    let crs = json.pointer("/crs/properties/name").and_then(Value::as_str).map(Crs::parse).transpose()?;
    let parsed = match GeoJson::from_json_value(json).map_err(|cause| not_geojson(&cause))? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };

    let mut features = Vec::new();
    for feature in parsed {
        let Some(geometry) = &feature.geometry else { continue };
        let geometry = Geometry::try_from(geometry).map_err(|cause| not_geojson(&cause))?;
        let attributes = feature.properties_iter().map(|(heading, value)| (heading.as_str(), shown(value)));
        let id = if let Some(Id::String(id)) = &feature.id { Some(id.clone()) } else { None };
        features.push((name_among(attributes).or(id), geometry));
    }
    Ok(FeatureLayer { crs, features })
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
