//! The features that a search for places finds. They are given as places are, so any client of that route shows them.

use serde::Serialize;
use terra_gazetteer::{COORDINATES_KIND, Filter, Imagery, Place};
use terra_grid::Bounds;
use terra_overlay::{Closeness, Hit, Rank, Search};
use utoipa::ToSchema;

use crate::access::{OverlayDescription, RequestContext, VisibleOverlay};
use crate::reply::Result;
use crate::reply::schema::Bbox;

/// The `kind` of every such place.
const KIND: &str = "feature";
/// Shows a house with its neighbours.
const MAX_ZOOM: f64 = 19.0;

/// The feature of an overlay that a place is.
#[derive(Serialize, ToSchema)]
pub struct FeatureReference {
    /// The overlay's.
    name: String,
    feature: u64,
    #[schema(value_type = Bbox)]
    bbox: Bounds,
}

/// A result of a search: a place of the gazetteer's, or a feature.
pub struct Found {
    pub place: Place,
    pub feature: Option<FeatureReference>,
}

impl From<Place> for Found {
    fn from(place: Place) -> Self {
        Self { place, feature: None }
    }
}

/// The visible overlays that have searched fields.
pub struct SearchedOverlays(Vec<(VisibleOverlay, OverlayDescription)>);

pub struct FoundFeature {
    found: Found,
    closeness: Closeness,
    rank: Rank,
}

impl SearchedOverlays {
    /// Blocks.
    pub fn of(context: &RequestContext) -> Result<Self> {
        let mut searched = Vec::new();
        for overlay in context.overlays() {
            let description = overlay.description()?;
            if description.summary.fields.iter().any(|field| field.searched) {
                searched.push((overlay, description));
            }
        }
        Ok(Self(searched))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Best first. Their themes are yet to be found. Blocks.
    pub fn search(&self, search: &terra_gazetteer::Search, filter: &Filter) -> Result<Vec<FoundFeature>> {
        let is_wanted =
            filter.kinds.is_empty() || filter.kinds.iter().any(|kind| kind.trim().eq_ignore_ascii_case(KIND));
        // The gazetteer refuses a longer text.
        if !is_wanted || search.text.is_empty() || search.text.chars().count() > terra_gazetteer::MAX_QUERY_CHARS {
            return Ok(Vec::new());
        }
        let search = Search { text: search.text, near: search.near, within: filter.bounds, limit: search.limit };
        let mut features = Vec::new();
        for (overlay, description) in &self.0 {
            let hits = overlay.ask(|file| file.search(&search))?;
            features.extend(hits.into_iter().map(|hit| FoundFeature::new(overlay, description, hit)));
        }
        features.sort_by_key(|feature| feature.rank);
        features.truncate(search.limit);
        Ok(features)
    }
}

impl FoundFeature {
    fn new(overlay: &VisibleOverlay, description: &OverlayDescription, hit: Hit) -> Self {
        let Hit { feature, name, details, closeness, rank } = hit;
        let [lon, lat] = feature.label_point;
        let place = Place {
            id: format!("overlay:{}:{}", overlay.name(), feature.id),
            label: [vec![name.clone()], details, vec![description.title.clone()]].concat().join(", "),
            name,
            kind: KIND.to_owned(),
            lon,
            lat,
            population: None,
            zoom: zoom_to_show(feature.bounds),
            themes: Vec::new(),
            credit: description.credit.clone(),
            distance_m: None,
        };
        let reference = FeatureReference { name: overlay.name().to_owned(), feature: feature.id, bbox: feature.bounds };
        Self { found: Found { place, feature: Some(reference) }, closeness, rank }
    }
}

/// At which the box is up to one tile across.
fn zoom_to_show(bounds: Bounds) -> u8 {
    let extent = bounds.unwrapped();
    let height = extent.height() / extent.centre()[1].to_radians().cos();
    (360.0 / extent.width().max(height)).log2().clamp(0.0, MAX_ZOOM) as u8
}

/// Gives each feature its themes, and drops those that the filter wants imagery of and that have none.
pub fn add_imagery(features: &mut Vec<FoundFeature>, filter: &Filter, imagery: &Imagery) {
    for feature in features.iter_mut() {
        let place = &mut feature.found.place;
        place.themes = imagery.themes_at([place.lon, place.lat]);
    }
    features.retain(|feature| !filter.only_with_imagery || !feature.found.place.themes.is_empty());
}

/// A feature comes before the places if the text is the whole of its name, or looks like an address or a parcel's
/// number. Otherwise it comes after them, so that "Paris" is a city before it is a street. Neither crowds the other out.
pub fn merge(text: &str, places: Vec<Place>, features: Vec<FoundFeature>, limit: usize) -> Vec<Found> {
    let is_coordinates = places.iter().any(|place| place.kind == COORDINATES_KIND);
    let is_numbered = text.contains(|letter: char| letter.is_numeric()) && !is_coordinates;
    let leads = |feature: &FoundFeature| is_numbered || feature.closeness == Closeness::Whole;

    let fair_share = if features.first().is_some_and(leads) { limit.div_ceil(2) } else { limit / 3 };
    let feature_count = features.len().min(fair_share.max(limit.saturating_sub(places.len())));
    let (before, after): (Vec<_>, Vec<_>) = features.into_iter().take(feature_count).partition(leads);
    let mut merged: Vec<Found> = before.into_iter().map(|feature| feature.found).collect();
    merged.extend(places.into_iter().take(limit - feature_count).map(Found::from));
    merged.extend(after.into_iter().map(|feature| feature.found));
    merged
}
