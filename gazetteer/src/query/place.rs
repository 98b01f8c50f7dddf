//! A result as users see it.

use serde::Serialize;
use terra_grid::ThemeName;

use super::{imagery::Imagery, labels};
use crate::{
    database::{Indexes, PlaceDetails},
    error::Error,
    index::Posting,
    kind,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// The dataset and its own id, as in `geonames:4873401`.
    pub id: String,
    pub name: String,
    /// The name, county, region and country, and the nearest town where those are not enough.
    pub label: String,
    pub kind: String,
    pub lon: f64,
    pub lat: f64,
    pub population: Option<u32>,
    /// A Web Mercator zoom level.
    pub zoom: u8,
    /// Those with a scene over the place.
    pub themes: Vec<ThemeName>,
    /// `None` for typed coordinates.
    pub credit: Option<String>,
    /// From the point asked about, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_m: Option<f64>,
}

impl Place {
    pub(super) fn new(
        indexes: &Indexes,
        posting: &Posting,
        details: PlaceDetails,
        imagery: &Imagery,
    ) -> Result<Self, Error> {
        let dataset = &indexes.contents.datasets[details.dataset];
        let kind = &indexes.contents.kinds[usize::from(posting.kind)];
        let [lon, lat] = posting.position();
        Ok(Self {
            id: format!("{}:{}", dataset.id_prefix(), details.id),
            label: labels::label(indexes, posting, &details)?,
            name: details.name,
            kind: kind.clone(),
            lon,
            lat,
            population: if details.population == 0 { None } else { Some(details.population) },
            zoom: kind::zoom(kind, details.population),
            themes: imagery.themes_at([lon, lat]),
            credit: Some(dataset.credit().to_owned()),
            distance_m: None,
        })
    }

    /// A point that was typed. Its name is its coordinates, and its label adds the caption.
    pub(crate) fn at_coordinates(
        [lon, lat]: [f64; 2],
        name: String,
        caption: Option<String>,
        imagery: &Imagery,
    ) -> Self {
        let label = match caption {
            Some(caption) => format!("{name} ({caption})"),
            None => name.clone(),
        };
        Self {
            id: format!("{}:{lon:.7},{lat:.7}", kind::COORDINATES),
            name,
            label,
            kind: kind::COORDINATES.to_owned(),
            lon,
            lat,
            population: None,
            zoom: kind::zoom(kind::COORDINATES, 0),
            themes: imagery.themes_at([lon, lat]),
            credit: None,
            distance_m: None,
        }
    }
}
