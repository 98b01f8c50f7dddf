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
    window: Window,
    bounds: Option<Bounds>,
    /// Whether each kind is wanted.
    kinds: Option<Vec<bool>>,
    kind_bits: u64,
    imagery: Option<&'a Imagery<'a>>,
}

impl<'a> Sieve<'a> {
    pub fn new(names: &Names, filter: &Filter, imagery: &'a Imagery<'a>) -> Self {
        let wanted: Vec<String> = filter.kinds.iter().map(|kind| kind::from_words(kind)).collect();
        let kinds: Option<Vec<bool>> =
            (!wanted.is_empty()).then(|| names.summary.kinds.iter().map(|kind| wanted.contains(kind)).collect());
        let kind_bits = kinds.as_ref().map_or(u64::MAX, |kinds| {
            kinds
                .iter()
                .zip(0..=u16::MAX)
                .filter(|(wanted, _)| **wanted)
                .fold(0, |bits, (_, kind)| bits | kind_bit(kind))
        });
        let imagery = filter.only_with_imagery.then_some(imagery);
        let window = filter.bounds.or_else(|| imagery?.bounds()).unwrap_or(Bounds::WORLD);
        Self { window: Window::new(window), bounds: filter.bounds, kinds, kind_bits, imagery }
    }

    pub fn admits(&self, spot: &Spot) -> bool {
        self.passes_quick_tests(spot) && self.imagery.is_none_or(|imagery| imagery.covers(spot.position()))
    }

    /// Cheap enough for every posting under a one-letter prefix.
    #[inline]
    pub fn passes_quick_tests(&self, spot: &Spot) -> bool {
        self.window.holds(spot) && self.kinds.as_ref().is_none_or(|kinds| kinds[usize::from(spot.kind)])
    }

    pub fn may_admit(&self, node: &Node) -> bool {
        node.kinds & self.kind_bits != 0
            && self.bounds.is_none_or(|bounds| bounds.intersects(&node.bounds()))
            && self.imagery.is_none_or(|imagery| imagery.may_touch(&node.bounds()))
    }
}

/// A box in a spot's units. Wrapping subtraction tests each axis in one comparison, across 180° too.
struct Window {
    south_west: [i32; 2],
    spans: [u32; 2],
}

impl Window {
    fn new(Bounds { west, south, east, north }: Bounds) -> Self {
        let [south_west, north_east] = [[west, south], [east, north]].map(Spot::units_of);
        let [width, height] = [0, 1].map(|axis| north_east[axis].wrapping_sub(south_west[axis]) as u32);
        // Rounding can bring together the edges of a box that goes nearly all the way round.
        Self { south_west, spans: [if west > east && width == 0 { u32::MAX } else { width }, height] }
    }

    #[inline]
    fn holds(&self, spot: &Spot) -> bool {
        let within = |axis: usize| spot.units[axis].wrapping_sub(self.south_west[axis]) as u32 <= self.spans[axis];
        within(0) & within(1)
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
