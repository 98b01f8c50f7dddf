//! The places that the operator wants the map to offer.

use std::path::{Path, PathBuf};

use axum::response::Response;
use geo::BoundingRect;
use geojson::{Feature, GeoJson};
use serde_json::json;
use terra_grid::Bounds;

use super::geo_json;
use crate::visit::Visit;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FeaturedError {
    path: PathBuf,
    cause: String,
}

#[derive(Default)]
pub struct Featured(Vec<Place>);

struct Place {
    name: String,
    description: Option<String>,
    theme: Option<String>,
    bounds: Bounds,
}

impl Featured {
    /// Reads GeoJSON features that each have a `name`, and may have a `description` and a `theme`.
    pub fn read(path: &Path) -> Result<Self, FeaturedError> {
        let text = std::fs::read_to_string(path).map_err(|cause| cause.to_string());
        text.and_then(|text| Self::parse(&text)).map_err(|cause| FeaturedError { path: path.to_owned(), cause })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let features =
            match text.trim_start_matches('\u{feff}').parse().map_err(|cause| format!("not GeoJSON: {cause}"))? {
                GeoJson::FeatureCollection(collection) => collection.features,
                GeoJson::Feature(feature) => vec![feature],
                GeoJson::Geometry(_) => return Err("expected features, each with a name".to_owned()),
            };
        let place = |(number, feature)| Place::of(feature).map_err(|cause| format!("feature {number} {cause}"));
        (1..).zip(features).map(place).collect::<Result<_, _>>().map(Self)
    }
}

impl Place {
    fn of(feature: Feature) -> Result<Self, &'static str> {
        let text = |name: &str| {
            let (_, value) = feature.properties_iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
            Some(value.as_str()?.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let name = text("name").or_else(|| text("title")).ok_or("has no \"name\" property")?;
        let (description, theme) = (text("description"), text("theme"));
        let shape = feature.geometry.and_then(|geometry| geo::Geometry::<f64>::try_from(geometry).ok());
        let rect = shape.and_then(|shape| shape.bounding_rect()).ok_or("has no geometry")?;
        let bounds = Bounds::new(rect.min().x, rect.min().y, rect.max().x, rect.max().y);
        let bounds = bounds.map_err(|_| "is not in longitude and latitude; save the file in EPSG:4326")?;
        Ok(Self { name, description, theme, bounds })
    }
}

/// The operator's featured places
#[utoipa::path(get, path = "/api/featured", tag = "Catalog",
    responses((status = 200, description = "A FeatureCollection of points", body = Object, content_type = "application/geo+json")))]
pub async fn featured(visit: Visit) -> Response {
    // A place that names a theme is as private as that theme.
    let is_shown = |place: &&Place| place.theme.as_ref().is_none_or(|theme| visit.choose(theme).is_ok());
    let feature = |place: &Place| {
        json!({
            "type": "Feature",
            "bbox": place.bounds,
            "geometry": {"type": "Point", "coordinates": place.bounds.unwrapped().centre()},
            "properties": {"name": place.name, "description": place.description, "theme": place.theme},
        })
    };
    geo_json(visit.app().config.featured.0.iter().filter(is_shown).map(feature).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn feature(properties: &str, coordinates: &str) -> String {
        format!(
            r#"{{"type": "Feature", "properties": {properties}, "geometry": {{"type": "Point", "coordinates": {coordinates}}}}}"#
        )
    }

    #[test]
    fn a_file_from_windows_with_capitals_is_read() {
        let places =
            Featured::parse(&format!("\u{feff}{}\r\n", feature(r#"{"NAME": "Capitol"}"#, "[-111.9, 40.8]"))).unwrap();
        assert_eq!(places.0[0].name, "Capitol");
    }

    #[test]
    fn a_fault_names_the_feature_and_the_cause() {
        for (text, cause) in [
            (feature("{}", "[0, 0]"), "feature 1 has no \"name\""),
            (feature(r#"{"name": "x"}"#, "[424000, 4512000]"), "EPSG:4326"),
            ("name,lon,lat".to_owned(), "not GeoJSON"),
        ] {
            assert!(Featured::parse(&text).err().unwrap().contains(cause), "{text}");
        }
    }
}
