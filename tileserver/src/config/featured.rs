//! The operator's GeoJSON file of places for the map to offer.

use std::io;
use std::path::{Path, PathBuf};

use geo::BoundingRect;
use geojson::{Feature, GeoJson};
use terra_grid::Bounds;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FeaturedError {
    path: PathBuf,
    cause: Cause,
}

/// Features are numbered from 1.
#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("not GeoJSON: {0}")]
    NotGeoJson(Box<geojson::Error>),
    #[error("expected features, each with a name")]
    BareGeometry,
    #[error("feature {0} has no \"name\" property")]
    NoName(usize),
    #[error("feature {0} has no geometry")]
    NoGeometry(usize),
    #[error("feature {0} is not in longitude and latitude; save the file in EPSG:4326")]
    NotInDegrees(usize),
}

#[derive(Default)]
pub struct FeaturedPlaces(Vec<FeaturedPlace>);

pub struct FeaturedPlace {
    pub name: String,
    pub description: Option<String>,
    /// The layer to show there.
    pub theme: Option<String>,
    pub bounds: Bounds,
}

impl FeaturedPlaces {
    /// Reads GeoJSON features that each have a `name`, and may have a `description` and a `theme`.
    pub fn read(path: &Path) -> Result<Self, FeaturedError> {
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        read().map_err(|cause| FeaturedError { path: path.to_owned(), cause })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &FeaturedPlace> {
        self.0.iter()
    }

    fn parse(text: &str) -> Result<Self, Cause> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let features = match text.parse().map_err(|cause| Cause::NotGeoJson(Box::new(cause)))? {
            GeoJson::FeatureCollection(collection) => collection.features,
            GeoJson::Feature(feature) => vec![feature],
            GeoJson::Geometry(_) => return Err(Cause::BareGeometry),
        };
        let mut places = Vec::new();
        for (number, feature) in (1..).zip(features) {
            places.push(FeaturedPlace::of(number, feature)?);
        }
        Ok(Self(places))
    }
}

impl FeaturedPlace {
    fn of(number: usize, feature: Feature) -> Result<Self, Cause> {
        let name = property(&feature, "name").or_else(|| property(&feature, "title")).ok_or(Cause::NoName(number))?;
        let description = property(&feature, "description");
        let theme = property(&feature, "theme");

        let shape = feature.geometry.and_then(|geometry| geo::Geometry::<f64>::try_from(geometry).ok());
        let rect = shape.and_then(|shape| shape.bounding_rect()).ok_or(Cause::NoGeometry(number))?;
        let bounds = Bounds::new(rect.min().x, rect.min().y, rect.max().x, rect.max().y);
        let bounds = bounds.map_err(|_| Cause::NotInDegrees(number))?;
        Ok(Self { name, description, theme, bounds })
    }
}

/// The text of a property whose key is in any case. Blank text counts as absent.
fn property(feature: &Feature, name: &str) -> Option<String> {
    let (_, value) = feature.properties_iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    let text = value.as_str()?.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn feature(properties: &str, coordinates: &str) -> String {
        let geometry = format!(r#"{{"type": "Point", "coordinates": {coordinates}}}"#);
        format!(r#"{{"type": "Feature", "properties": {properties}, "geometry": {geometry}}}"#)
    }

    #[test]
    fn a_file_from_windows_with_capitals_is_read() {
        let capitol = feature(r#"{"NAME": "Capitol"}"#, "[-111.9, 40.8]");
        let places = FeaturedPlaces::parse(&format!("{BYTE_ORDER_MARK}{capitol}\r\n")).unwrap();
        assert_eq!(places.0[0].name, "Capitol");
    }

    #[test]
    fn an_error_names_the_feature_and_the_cause() {
        for (text, cause) in [
            (feature("{}", "[0, 0]"), "feature 1 has no \"name\""),
            (feature(r#"{"name": "x"}"#, "[424000, 4512000]"), "EPSG:4326"),
            ("name,lon,lat".to_owned(), "not GeoJSON"),
        ] {
            let error = FeaturedPlaces::parse(&text).err().unwrap();
            assert!(error.to_string().contains(cause), "{text}");
        }
    }
}
