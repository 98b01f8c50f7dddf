//! A result as users see it, and the filter that decides which places may be results.

use serde::Serialize;
use terra_grid::{Bounds, ThemeName};

use crate::{
    Error, Imagery,
    database::Details,
    gazetteer::Names,
    index::{
        Spot,
        tree::{Node, kind_bit},
    },
    kind,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// The source and its own id, as in `geonames:4873401`.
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
    pub themes: Vec<ThemeName>,
    pub credit: Option<String>,
    /// From the point asked about, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance_m: Option<f64>,
}

/// The default admits every place.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub bounds: Option<Bounds>,
    /// Empty admits every kind.
    pub kinds: Vec<String>,
    pub only_with_imagery: bool,
}

/// A filter made ready for one gazetteer's spots.
pub(crate) struct Sieve<'a> {
    /// South-west and north-east corners, in a spot's units.
    corners: Option<[[i32; 2]; 2]>,
    bounds: Option<Bounds>,
    kinds: Option<Vec<u16>>,
    imagery: Option<&'a Imagery<'a>>,
}

impl<'a> Sieve<'a> {
    pub fn new(names: &Names, filter: &Filter, imagery: &'a Imagery<'a>) -> Self {
        let wanted: Vec<String> = filter.kinds.iter().map(|kind| kind::from_words(kind)).collect();
        let kinds = names.summary.kinds.iter().zip(0..=u16::MAX).filter(|(kind, _)| wanted.contains(kind));
        Self {
            corners: filter.bounds.map(|box_| [[box_.west, box_.south], [box_.east, box_.north]].map(Spot::units_of)),
            bounds: filter.bounds,
            kinds: (!wanted.is_empty()).then(|| kinds.map(|(_, number)| number).collect()),
            imagery: filter.only_with_imagery.then_some(imagery),
        }
    }

    #[inline]
    pub fn admits(&self, spot: &Spot) -> bool {
        let [x, y] = spot.units;
        let is_inside = |[[west, south], [east, north]]: [[i32; 2]; 2]| {
            (south..=north).contains(&y) && if west <= east { west <= x && x <= east } else { west <= x || x <= east }
        };
        self.corners.is_none_or(is_inside)
            && self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&spot.kind))
            && self.imagery.is_none_or(|imagery| imagery.covers(spot.position()))
    }

    pub fn may_admit(&self, node: &Node) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|&kind| node.kinds & kind_bit(kind) != 0))
            && self.bounds.is_none_or(|bounds| bounds.intersects(&node.bounds()))
            && self.imagery.is_none_or(|imagery| imagery.may_touch(&node.bounds()))
    }
}

impl Names {
    pub fn places(&self, spots: &[Spot], imagery: &Imagery) -> Result<Vec<Place>, Error> {
        let details = self.database.details(spots.iter().map(|spot| spot.place))?;
        spots.iter().zip(details).map(|(spot, details)| self.place(spot, details, imagery)).collect()
    }

    pub fn place(&self, spot: &Spot, details: Details, imagery: &Imagery) -> Result<Place, Error> {
        let (source, kind) = (&self.summary.sources[details.source], &self.summary.kinds[usize::from(spot.kind)]);
        let mut label = self.label(&details.name, spot, 0);
        if let Some(whereabouts) = if details.ambiguous { self.whereabouts(spot)? } else { None } {
            label = format!("{label} ({whereabouts})");
        }
        let [lon, lat] = spot.position();
        Ok(Place {
            id: format!("{}:{}", source.prefix(), details.id),
            name: details.name,
            label,
            kind: kind.clone(),
            lon,
            lat,
            population: Some(details.population).filter(|&population| population > 0),
            zoom: kind::zoom(kind, details.population),
            themes: imagery.themes_at([lon, lat]).cloned().collect(),
            credit: Some(source.credit().to_owned()),
            distance_m: None,
        })
    }

    /// The name, then the divisions from `first_level` up: 0 starts at the county, 1 at the region.
    pub fn label(&self, name: &str, spot: &Spot, first_level: usize) -> String {
        let [county, region, country] =
            self.geography.areas[spot.area as usize].map(|at| &self.geography.names[at as usize]);
        let mut label = name.to_owned();
        let county = if county == name || county == region { "" } else { county };
        let region = if region == country { "" } else { region };
        for division in [county, region, country][first_level..].iter().filter(|division| !division.is_empty()) {
            label = label + ", " + division;
        }
        label
    }
}
